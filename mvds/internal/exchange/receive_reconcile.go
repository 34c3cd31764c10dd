package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// reconcile takes a digest that was heard on a radio to the pulls and the trickle.
func (r *reception) reconcile(set *catalog.Set, d wire.Digest) {
	ours, takesPulls := set.Summarize(d.Span), !r.frame.Relayed && !r.legacy.is(r.sender.Peer)
	if d.IsWhole() && d.First <= set.Group.HorizonOf(r.sender.Peer) {
		r.legacy.noteCount(r.sender, set, d.Count)
	}
	if takesPulls {
		r.pullsFor(set, d.Span).noteDigest(r.sender, set, d, ours)
	}
	switch {
	case d.Count > ours.Count && d.First < set.Group.Horizon(): // It counts what we have pruned.
	case d.Count >= ours.Count:
		r.trickle.heardAsMuch(set, d.Span)
	case takesPulls && !r.pulling: // One that is pulling is being served already.
		r.trickle.heardLess(set, d.Span)
	}
	if d.Summary == ours && ours.Count > 0 {
		r.onEqualDigest(set, d)
	}
}

// onEqualDigest takes a digest as an ack of its whole span, by its sender and by
// the holders that it names.
func (r *reception) onEqualDigest(set *catalog.Set, d wire.Digest) {
	holders := []transport.PeerID{r.sender.Name}
	if others, ok := set.Group.Roster().Decode(d.Holders); ok {
		holders = append(holders, others...)
		named := make(map[transport.PeerID]bool, len(holders))
		for _, name := range holders {
			named[name] = true
		}
		r.trickle.heardHolders(set, d.Span, named, d.Holders.Asks)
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
		}
		if d.IsWhole() && p.Lacking(set) == 0 { // Any member may be the author of something in it.
			r.trickle.relay(set, d.Span, name)
		}
	}
}

func (r *reception) onPull(pull wire.Pull) {
	g := r.group(pull.Group)
	if g == nil {
		return
	}
	to := r.catalog.Peer(pull.To)
	if to == r.catalog.Self() {
		r.noteAskedByName()
		r.pullAnswers.answer(r.sender.Name, g.Light, pull)
		return
	}
	r.pullAnswers.withdraw(r.sender.Name, r.spanPriority(g.Light, pull.Span))
	if r.neighbours.isNear(to) {
		r.pullsFor(g.Light, pull.Span).notePull(r.neighbours.find(to), g.Light, pull.Span)
	}
}
