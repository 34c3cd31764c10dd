package crew

import (
	"cmp"
	"slices"
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// isDone reports whether the crew has an item already, from any bridge, or has no use for it.
func (in *inbound) isDone(g *heardGuest, person Tag, sources []*source, it *item) bool {
	switch it.kind {
	case itemName:
		return slices.ContainsFunc(sources, func(s *source) bool { return !g.renames(s) && in.bridges.active(s.owner, g.Network) })
	case itemFix:
		return slices.ContainsFunc(sources, func(s *source) bool { return in.hasFix(s, it) })
	case itemText:
		return in.texts.hasFromGuest(person, g.key(it), it.Text)
	case itemMarker:
		return len(in.markers.fromGuest(person.network(), *it.Marker)) == 0
	case itemCall:
	}
	if it.Call == bridge.Cancel {
		return !slices.ContainsFunc(sources, func(s *source) bool { return in.roster.ours(s) && in.sos.raised(s) })
	}
	return slices.ContainsFunc(sources, func(s *source) bool { // One that was answered before it came again wants a new answer.
		c := in.sos.calls[s]
		return in.sos.raised(s) && c.text == it.Text && (len(in.sos.answeredBy(s)) == 0 || c.time.After(it.Time.Add(-time.Second)))
	})
}

// redirectCancel makes a text of the cancel of a call that another bridge has raised, and that only it can end.
func (in *inbound) redirectCancel(sources []*source, it *item) {
	if it.kind != itemCall || it.Call != bridge.Cancel {
		return
	}
	raised := slices.DeleteFunc(slices.Clone(sources), func(s *source) bool { return !in.sos.raised(s) })
	if len(raised) > 0 && !slices.ContainsFunc(raised, in.roster.ours) {
		it.kind, it.Event = itemText, bridge.Event{Key: in.sos.calls[raised[0]].id.String(), Time: it.Time, Text: "I have cancelled my SOS."}
	}
}

// renames reports whether a guest has another name than a source of its own.
func (g *heardGuest) renames(s *source) bool {
	return g.Guest.ID != "" && g.Guest.Name != "" && g.Guest.Name != s.name
}

// key names one of a guest's events at every bridge.
func (g *heardGuest) key(it *item) string { return cmp.Or(g.Guest.ID, g.folded) + " " + it.Key }

// hasFix reports whether a source has a later fix than an item's, or has had the same one for under a minute.
func (in *inbound) hasFix(s *source, it *item) bool {
	const roundingM = 3
	w := in.positions.of(s)
	if w.fix == nil {
		return false
	}
	held := in.clock.dateOf(w.placed())
	return held.Sub(it.placed()) > time.Second || w.fix.DistanceM(it.Fix.Position) < roundingM && !held.IsZero() && it.placed().Sub(held) < clockSlack
}

// post posts an item or, first, the tracker that it needs. One that the crew refuses is dropped.
func (in *inbound) post(g *heardGuest, person Tag, it *item) {
	s := in.own.withTag(person)
	if s != nil && it.Direct {
		in.pair(g, s.source)
	}
	var err error
	switch {
	case s == nil:
		if _, err = in.roster.claimSlot(in.list.name(g), person); err == nil {
			in.spend(g, &item{kind: itemName})
			in.list.save(g)
			in.await(g, nil)
			return
		}
	case it.kind == itemFix:
		in.report(s, it)
		in.spend(g, it)
		g.drop(it)
		return
	case it.kind == itemName:
		d := s.description
		d.name = g.Guest.Name
		err = in.roster.postTracker(d)
	case it.kind == itemText:
		err = in.postText(g, s.source, it)
	case it.kind == itemMarker:
		err = in.roster.publisher.postAll(writtenBy(s.ref(), in.markers.fromGuest(person.network(), *it.Marker)))
	case it.Call == bridge.Cancel:
		err = in.sos.cancel(s.slot)
	default:
		if g.lastFix != nil && !in.hasFix(s.source, g.lastFix) {
			in.report(s, g.lastFix)
		}
		err = in.sos.raise(s.slot, it.Text)
	}
	if err != nil {
		g.drop(it)
		return
	}
	if it.Call != bridge.Cancel {
		in.spend(g, it)
	}
	in.await(g, it)
}

func (in *inbound) report(s *ownSource, it *item) {
	fix := *it.Fix
	if fix.Time = it.placed(); in.clock.isFuture(fix.Time) {
		fix.Time = in.clock.date()
	}
	in.own.reportGuest(s, fix, it.Fix.Time.IsZero())
	in.positions.addToTrack(s.source, fix, fix.Time)
}

func (in *inbound) postText(g *heardGuest, guest *source, it *item) error {
	text := fromGuest{guest: guest, key: g.key(it), time: it.Time, words: it.Text}
	if it.To != "" {
		to := in.roster.withSourceID(it.To)
		switch {
		case to == nil:
			return errUnknown(it.To)
		case to.tag.isGuest():
			to = in.bridges.nearest(to.tag)
		case to.tag.role() == roleVoice || !to.owner.canFollow(): // Its member reads it instead.
			to = to.owner.primary()
		}
		text.to = writer{to.owner, to.ref()}
	}
	return in.texts.postFromGuest(text)
}

// pair tells the crew of a guest who has turned from another bridge to ours, so that answers come this way.
func (in *inbound) pair(g *heardGuest, s *source) {
	if paired := in.list.admissions.pairedWith(s.tag); paired != nil && paired != in.roster.self {
		_ = in.list.admissions.post(admission{guest: g.tag, person: s.tag, decision: pairGuest}) // Its next item tries again.
		in.spend(g, &item{kind: itemName})
	}
}

// dismiss removes our trackers of guests who are ignored, having first cancelled any call.
func (in *inbound) dismiss() {
	if in.posted.dismissals || in.committing.dismissals {
		return
	}
	for s := range in.own.sources() {
		if !s.tag.isGuest() || !in.list.shuts(s.tag) {
			continue
		}
		var err error
		if in.sos.calls[s].raised {
			err = in.sos.ask(s, call{slot: s.slot})
		} else {
			err = in.roster.removeTracker(s)
		}
		in.posted.dismissals = in.posted.dismissals || err == nil
	}
}
