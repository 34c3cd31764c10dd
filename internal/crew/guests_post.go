package crew

import (
	"cmp"
	"slices"
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// A guest is a tracker of each member that has bridged for it, with a marked name such as
// "Ann (TAK guest)". Its tag's top four bits are 2 for meshcore, 3 for meshtastic and 4 for tak. The
// rest are the low 28 bits of the first four bytes of an HMAC-SHA-256, under the crew's first group, of
// "posse/1 guest id " and its network's ID for it. If it has none, the HMAC is of "posse/1 guest name "
// and its folded, marked name. A position with no fix time has none in its beacon, whose ts is when it
// was reported.
//
// A guest's text is of kind 3 or 4. It is dated when it was heard, and begins with the marked name and
// ": ". Its count has bit 63, the tag's low 28 bits from bit 35, and the tag's top four from bit 29.
// Below them are the low 29 bits of the first 8 bytes of the SHA-256 of [heardGuest.key]. Of texts with
// the same bits 0 to 32 and the same words, a reader shows the first.
//
// A text to all guests is of kind 3. It has bit 33 of the count, and "To guests: " after any phone's
// name. A text to one guest is as to a phone, through the member that [bridges.nearest] picks.
//
// Kind 23 has a tag (4) for each of its author's bridges: that of its own radio, which is then no guest,
// or else only the top four bits. The highest count stands.
//
// Kind 24 is the guest's tag (4), the tag that it is shown under (4), a decision (1), the edits that it
// replaces as in encoding.go, and its name without the mark. A removed member's count for nothing.
//
//	0  ignores the guest, and wins among decisions that were made apart
//	1  admits it, and pairs it with the author
//	2  only pairs it, and comes from a bridge that the guest has turned to
//
// The key of the guests' channel is the HMAC-SHA-256, under the crew's secret, of
// "posse/1 guests' channel " and the network; MeshCore takes its first 16 bytes. The seed of a bridge's
// own identity is that, under its member's Ed25519 seed, of "posse/1 bridge " and the network.
//
// Bridges take turns, as bridges.go describes. One knows another's text on the guests' network by
// its start, "NAME (posse): ", and never imports it.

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
		if !s.tag.isGuest() || !in.list.excludes(s.tag) {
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
