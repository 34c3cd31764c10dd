package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

func (r *reception) onDigest(d wire.Digest) {
	g := r.group(d.Group)
	if g == nil {
		return
	}
	set := g.Set(d.Heavy)
	toUs := !r.shared || d.To == r.catalog.Self().Name
	if !d.Answer {
		if toUs {
			r.digests.answer(r.sender, set, d.Span, r.answerRoute())
		}
		if toUs && d.First < g.Horizon() {
			r.horizons.send(g, r.far())
		}
		if asked := r.catalog.Peer(d.To); asked != nil {
			r.offers.yield(asked)
		}
	}
	if d.First < g.HorizonOf(r.sender.Peer) { // It has dropped the group, or lost its store.
		r.exchange.learnHorizon(r.sender.Peer, g, d.First)
	}
	if d.IsWhole() {
		r.onWholeDigest(set, d, toUs)
	}
	gaining := r.neighbours.reconciles(r.sender) && r.reconcile(set, d)
	switch {
	case gaining && r.sender.addressable: // We cannot overhear its pulls, and would offer it the same.
		r.digests.compareAgain(r.sender)
	case r.sender.Lacking(set) > 0 && (r.legacy.is(r.sender.Peer) || r.offers.tries(r.sender) > 0):
		r.compareDigest(set, d, toUs)
	}
}

// answerRoute returns the route for our answer to a digest. The question goes far once
// several have had none.
func (r *reception) answerRoute() wire.Route {
	if r.frame.Far {
		return wire.Route{Far: r.multihop}
	}
	return r.sender.route()
}

// onWholeDigest acts on what a digest shows of the sender's store as a whole.
func (r *reception) onWholeDigest(set *catalog.Set, d wire.Digest, toUs bool) {
	r.audit.noteDigest(r.sender, set, d)
	declared := d.Answer && d.To == r.sender.Name
	lost := r.hasLost(set, d)
	if r.sender.addressable && !r.frame.Far {
		lost = r.audit.checkLoss(r.sender, set, d, lost)
	}
	switch {
	case lost:
		r.exchange.unlearnWithin(r.sender.Peer, set, d.Span)
		r.restart(r.sender, true)
	case (declared || toUs && !d.Answer) && !r.neighbours.reconciles(r.sender) && r.sender.Lacking(set) > 0:
		r.offers.endBackoff(r.sender) // It may have only now joined the group, or listed us.
	}
}

// hasLost reports whether a whole digest shows that the sender lacks something that
// we take it to hold: it has fewer, or as many and one is another version. Where
// there are pulls, they find the latter.
func (r *reception) hasLost(set *catalog.Set, d wire.Digest) bool {
	ours := set.Summarize(d.Span)
	otherVersion := r.sender.Lacking(set) == 0 && d.Count == ours.Count && d.Summary != ours
	return d.Count < uint64(r.sender.HeldIn(set, d.Span)) || otherVersion && !r.neighbours.reconciles(r.sender)
}

// compareDigest compares the sender's digest with ours, and decides when to offer
// it what is left.
func (r *reception) compareDigest(set *catalog.Set, d wire.Digest, toUs bool) {
	const roundsYielded = 4 // for which a peer that holds more than we do goes first
	c, ours := r.sender, set.Summarize(d.Span)
	switch {
	case ours == d.Summary:
		set.Each(d.Span, func(e *catalog.Entry) { r.catalog.Learn(c.Peer, e) })
		r.offers.endBackoff(c)
	case !d.Answer || d.To == c.Name: // It is a question, or a declaration.
		return
	case !c.near(r.now):
		// Its own neighbours are serving it. Leave it to them while it gains.
		if wait, gaining := r.digests.catchUpTime(c, d.Count, ours.Count); gaining {
			r.offers.postpone(c, wait)
		}
		r.offers.yield(c.Peer)
		return
	case !toUs:
		r.offers.yield(c.Peer)
	case d.Count > ours.Count+pacing.FewMessages && r.offers.tries(c) < roundsYielded:
		// It holds more. Once we have that too, the digests may well match.
		r.digests.noteAnswer(c)
		return
	default:
		r.digests.split(c, set, d, ours)
	}
	if d.Answer && toUs && r.offers.isScheduled(c) {
		r.offers.reschedule(c, r.digests.finish(c))
	}
}
