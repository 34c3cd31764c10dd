package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// reconcile takes a digest to the pulls and the trickle. It reports whether the sender
// holds more than at its last, and still less than we do.
func (r *reception) reconcile(set *catalog.Set, d wire.Digest) (gaining bool) {
	ours, takesPulls := set.Summarize(d.Span), !r.frame.Relayed && !r.legacy.is(r.sender.Peer)
	if d.IsWhole() && d.First <= set.Group.HorizonOf(r.sender.Peer) {
		gaining = r.legacy.noteCount(r.sender, set, d.Count) && d.Count < ours.Count
	}
	if takesPulls {
		r.pullsFor(set, d.Span).noteDigest(r.sender, set, d, ours)
	}
	switch {
	case d.Count > ours.Count && d.First < set.Group.Horizon(): // It counts what we have pruned.
		r.trickle.heardBeyondHorizon(r.sender, set, d)
	case d.Count >= ours.Count:
		r.trickle.heardAsMuch(set, d.Span)
	case r.pulling: // It is being served already.
	case r.addressed():
		r.digests.answer(r.sender, set, d.Span, r.reply())
	case takesPulls && r.multihop: // Elsewhere it was sent our digest as it appeared.
		r.trickle.heardLess(set, d.Span)
	}
	if d.Summary == ours && ours.Count > 0 {
		r.onEqualDigest(set, d)
	}
	return gaining
}

// onEqualDigest takes a digest as an ack of its whole span, by its sender and by
// the holders that it names.
func (r *reception) onEqualDigest(set *catalog.Set, d wire.Digest) {
	holders := []transport.PeerID{r.sender.Name}
	if others, ok := r.roster(set.Group).Decode(d.Holders); ok {
		holders = append(holders, others...)
		named := make(map[transport.PeerID]bool, len(holders))
		for _, name := range holders {
			named[name] = true
		}
		r.trickle.heardHolders(r.sender, set, d.Span, named, d.Holders.Asks)
	}
	for _, name := range holders {
		p := r.catalog.Admit(name, catalog.MaxHearsay)
		if p == nil || !p.LacksIn(set, d.Span) {
			continue
		}
		lacking := p.Lacking(set)
		set.Each(d.Span, func(e *catalog.Entry) { r.learn(p, e) })
		if p.Lacking(set) < lacking && !r.legacy.is(r.sender.Peer) {
			r.legacy.noteProgress()
			r.trickle.noteNews(set, d.Span)
		}
		if c := r.neighbours.find(p); c != nil && c.addressable && c.near(r.now) && p.LacksIn(set, d.Span) {
			r.digests.ask(c, set, c.route()) // We doubt what others say of it.
			continue
		}
		if d.IsWhole() && r.passesOn(set, d, p.Lacking(set) == 0) { // Any member may be the author of something in it.
			r.trickle.relay(set, d.Span, name)
		}
	}
}

// passesOn reports whether we must tell others of a holder that a digest names, because they
// cannot have heard it. On a radio that is worth it only for one who holds everything,
// and elsewhere for those whom we asked on everyone's behalf.
func (r *reception) passesOn(set *catalog.Set, d wire.Digest, holdsAll bool) bool {
	return r.multihop && holdsAll || r.addressed() && r.trickle.hasAsked(set) && r.neighbours.count() > 1
}

func (r *reception) onPull(pull wire.Pull) {
	g := r.group(pull.Group)
	if g == nil || !r.neighbours.reconciles(r.sender) {
		return
	}
	set, to := g.Set(pull.Heavy), r.catalog.Peer(pull.To)
	if to == r.catalog.Self() {
		r.noteAskedByName()
		r.pullAnswers.answer(r.sender, set, pull)
		return
	}
	r.pullAnswers.withdraw(r.sender, r.spanPriority(set, pull.Span))
	if r.multihop && r.neighbours.isNear(to) {
		r.pullsFor(set, pull.Span).notePull(r.neighbours.find(to), set, pull.Span)
	}
}
