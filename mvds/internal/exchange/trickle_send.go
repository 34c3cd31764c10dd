package exchange

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

const (
	// maxAsks is how often a topic asks who holds it. After that, those who are
	// still not known to are left to [offers].
	maxAsks = 5
	// nearAsks is how many of those always go to the neighbours alone.
	nearAsks = 2
)

// review drops what has become needless, before a frame is packed.
func (t *trickle) review() {
	for _, o := range slices.Clone(t.topics) {
		if o.isDue(toConfirm, t.now) && (o.asks >= maxAsks || !t.unconfirmed(o)) {
			o.cancel(toConfirm)
		}
		if o.isDue(toConfirm, t.now) {
			o.putOff(toConfirm, t.congestion.retryAt())
		}
		if !t.isTopic(o.set, o.span) {
			t.topic(o.set, wire.AllTime).absorb(o)
			o.cancel(toOffer, toAck, toRelay, toConfirm)
		}
	}
	t.topics = slices.DeleteFunc(t.topics, func(o *topic) bool { return o.next() == pacing.Never || o.set.Group.Left })
}

// unconfirmed reports whether anyone is not known to hold a topic: a neighbour or,
// if the topic is ours, anyone present.
func (t *trickle) unconfirmed(o *topic) bool {
	return slices.ContainsFunc(t.neighbours.contacts, func(c *contact) bool {
		return (c.near(t.now) || o.ours && c.present(t.now)) && c.LacksIn(o.set, o.span)
	})
}

// pack adds the digests of the packer's level that are due and, if early, those
// that wait only to save a packet.
func (t *trickle) pack(p *wire.Packer, early bool) {
	for _, o := range t.topics {
		priority, rank := transport.Normal, pacing.Announce
		if o.whole() {
			priority = transport.History
		} else if o.isDue(toOffer, t.now) || o.isDue(toConfirm, t.now) {
			rank = pacing.AnnounceNew
		}
		mayRelay := o.pending(toRelay) && t.now >= o.holdersAt+t.holdersGap()
		ready := t.reached(o.next()) || early && (o.pending(toAck) || mayRelay)
		if priority == p.Level && ready && t.gate.admits(priority, rank) && !t.waitsForPulls(o) {
			t.send(p, o, mayRelay || o.isDue(toRelay, t.now))
		}
	}
}

// waitsForPulls puts off all but the offer of a set that we are still filling, and
// reports whether it did. Nobody could match its digest.
func (t *trickle) waitsForPulls(o *topic) bool {
	if !o.whole() || o.isDue(toOffer, t.now) || !t.backlogPulls.behind(o.set) {
		return false
	}
	until := t.ackTime()
	for _, r := range [...]reason{toAck, toRelay, toConfirm} {
		o.putOff(r, until)
	}
	t.wakeBy(o.next())
	return true
}

func (t *trickle) send(p *wire.Packer, o *topic, relays bool) {
	d, asks := t.digest(o.set, o.span), o.isDue(toConfirm, t.now)
	if !t.multihop && o.isDue(toAck, t.now) { // We could not overhear who else has pulled.
		asks = t.unconfirmed(o)
	}
	if relays || asks {
		t.addHolders(&d, o, asks)
	}
	if !p.AddDigest(d, wire.Route{Far: asks && t.asksFar(o)}) {
		return
	}
	if g := o.set.Group; o.whole() && d.First == g.Horizon() && d.First != catalog.NoHorizon {
		p.AddHorizon(wire.Horizon{Group: g.ID, First: d.First}, wire.Route{}) // If it fits, it saves the offers that would draw it.
	}
	o.cancel(toOffer, toAck)
	if d.Holders != nil {
		o.cancel(toRelay)
		o.news, o.holdersAt = nil, t.now
	}
	if asks {
		o.asks, o.asked, o.relays = o.asks+1, true, 0
	} else if d.Holders != nil && t.addressed {
		o.relays++
	}
	o.putOff(toConfirm, t.confirmTime(o))
	t.wakeBy(o.next())
}

// asksFar reports whether to flood the question of who holds a new message of ours.
// Those whom our neighbours cannot name may be beyond a one-way link.
func (t *trickle) asksFar(o *topic) bool {
	return o.ours && !o.whole() && o.asks >= nearAsks && t.gate.floods()
}

// addHolders names a topic's holders in its digest. If those that are not on the
// roster overfill a frame, chance picks which of them go.
func (t *trickle) addHolders(d *wire.Digest, o *topic, asks bool) {
	h := t.roster(o.set.Group).Encode(t.catalog.HoldersOfSpan(o.set, o.span))
	h.Asks, d.Holders = asks, &h
	for len(h.Names) > 0 && (len(h.Names) > t.maxFrame/transport.RadioNameLen || t.codec.DigestSize(*d) > t.maxFrame) {
		drop := t.rand.IntN(len(h.Names))
		h.Names = slices.Delete(h.Names, drop, drop+1)
	}
}
