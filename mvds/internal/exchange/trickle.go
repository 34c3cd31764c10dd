package exchange

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// trickle tells neighbours what we hold, and who else does. Its digests
// stand for offers and acks, and their holder sets for relayed acks.
//
// It follows Trickle (RFC 6206): speak after a random wait, and not at all if a
// neighbour says the same first. Unlike Trickle, it falls silent once there is no
// news and everyone is known to hold everything.
//
// Where neighbours can be addressed, it speaks only of whole sets. Those whom it asks
// answer the asker alone, who then names them to all.
type trickle struct {
	scope
	gate         *gate
	congestion   *congestion
	digests      *digests
	backlogPulls *pulls
	topics       []*topic
}

// maxTopics caps the topics that neighbours' horizons can add. Further ones are left to [offers].
const maxTopics = 128

// ack tells the neighbours that we hold e, which has just come.
func (t *trickle) ack(e *catalog.Entry) {
	o, at := t.confirm(e, false), t.ackTime()
	if e.Prompt {
		at = t.now + t.stagger()
	}
	o.dueAt(toAck, at) // One digest acks a run of messages, once that ends.
	if !o.whole() {    // Once its flood has ended, one holder shows it to any who missed it.
		const floodFrames = 12
		o.dueBy(toOffer, t.now+t.frames(floodFrames)+t.jitter(t.frames(floodFrames))+t.stagger())
	}
	t.wakeBy(o.next())
}

// confirm finds out whether the neighbours hold e and, if it is ours, whether
// everyone present does.
func (t *trickle) confirm(e *catalog.Entry, ours bool) *topic {
	o := t.topic(e.Set, wire.Instant(e.Timestamp))
	o.asks, o.ours = 0, o.ours || ours
	o.dueAt(toConfirm, t.confirmTime(o))
	t.wakeBy(o.next())
	return o
}

// chase finds out whether the neighbours hold e, whose acks are overdue. If nobody is known
// to, its push may have been lost, and no other member can put that right.
func (t *trickle) chase(e *catalog.Entry) {
	o := t.topic(e.Set, wire.AllTime)
	if !o.pending(toConfirm) {
		o.asks = 0
		o.dueAt(toConfirm, t.confirmTime(o))
	}
	if !t.catalog.AnySettled(e) {
		o.dueBy(toOffer, t.now)
	}
	t.wakeBy(o.next())
}

// greet finds out whether a neighbour that has appeared holds a set.
func (t *trickle) greet(set *catalog.Set) {
	o := t.topic(set, wire.AllTime)
	if t.multihop {
		o.dueBy(toConfirm, t.now+t.jitter(t.ackTimeout()))
	} else { // It has been sent our digest, and will speak once it has pulled.
		o.asks = 0
		o.dueBy(toConfirm, t.confirmTime(o))
	}
	t.wakeBy(o.next())
}

// hasAsked reports whether we have asked all the neighbours who holds a set.
func (t *trickle) hasAsked(set *catalog.Set) bool {
	o := t.find(set, wire.AllTime)
	return o != nil && o.asked
}

// noteNews ends the backoff of our questions about a span, because they get somewhere.
func (t *trickle) noteNews(set *catalog.Set, span wire.Span) {
	if o := t.find(set, span); t.addressed && o != nil && o.asks > 0 && o.pending(toConfirm) {
		o.asks = 0
		o.dueBy(toConfirm, t.confirmTime(o))
	}
}

// relay passes on the news that a peer holds a span.
func (t *trickle) relay(set *catalog.Set, span wire.Span, holder transport.PeerID) {
	o := t.topic(set, span)
	if !slices.Contains(o.news, holder) {
		o.news = append(o.news, holder)
	}
	if !o.pending(toRelay) { // It waits longer than acks, which may carry it for free.
		o.dueAt(toRelay, t.now+pacing.Backoff(t.ackDelay()/2+t.jitter(t.ackDelay()), 4*o.relays))
		t.wakeBy(o.next())
	}
}

// heardLess answers a neighbour that holds less of a span than we do.
func (t *trickle) heardLess(set *catalog.Set, span wire.Span) {
	if t.isTopic(set, span) {
		t.topic(set, span).dueBy(toOffer, t.answerTime())
	}
}

// heardBeyondHorizon answers a neighbour who asks about a span that we have pruned.
func (t *trickle) heardBeyondHorizon(from *contact, set *catalog.Set, d wire.Digest) {
	if from.addressable && d.Holders != nil && d.Holders.Asks {
		t.digests.answer(from, set, d.Span, from.route())
	}
}

// heardAsMuch records that a neighbour has offered as much of a span as we could.
func (t *trickle) heardAsMuch(set *catalog.Set, span wire.Span) {
	if o := t.find(set, span); o != nil {
		o.cancel(toOffer)
		o.putOff(toConfirm, t.confirmTime(o))
	}
}

// heardHolders takes a neighbour's word on who holds a span. What it has said, we
// need not say. If it asks, we say what it has left out.
func (t *trickle) heardHolders(from *contact, set *catalog.Set, span wire.Span, named map[transport.PeerID]bool, asks bool) {
	if !t.isTopic(set, span) {
		return
	}
	o := t.topic(set, span)
	o.holdersAt = t.now
	switch {
	case named[t.catalog.Self().Name]:
		o.cancel(toAck)
	case asks && from.addressable:
		o.cancel(toAck)
		t.digests.answer(from, set, span, from.route())
	case asks:
		o.dueBy(toAck, t.ackTime())
	}
	if asks && from.addressable {
		o.asks++ // Everyone has heard it, so it counts as ours.
	} else if asks {
		o.news = t.catalog.HoldersOfSpan(set, span)
	}
	o.news = slices.DeleteFunc(o.news, func(name transport.PeerID) bool { return named[name] })
	switch {
	case len(o.news) == 0:
		o.cancel(toRelay)
	case asks:
		o.dueBy(toRelay, t.answerTime())
	default:
		o.putOff(toRelay, t.now+t.holdersGap()+t.jitter(t.holdersGap()))
	}
}

// isTopic reports whether a span is one that we keep a topic for.
func (t *trickle) isTopic(set *catalog.Set, span wire.Span) bool {
	return span.IsWhole() || span.Last >= set.Group.Horizon() && t.isNew(set, span)
}

func (t *trickle) find(set *catalog.Set, span wire.Span) *topic {
	horizon := set.Group.Horizon()
	same := func(o *topic) bool { return o.set == set && o.span.From(horizon) == span.From(horizon) }
	if i := slices.IndexFunc(t.topics, same); i >= 0 {
		return t.topics[i]
	}
	return nil
}

// topic returns the topic of a span that is one, and otherwise that of the whole
// set. It adds the topic if need be.
func (t *trickle) topic(set *catalog.Set, span wire.Span) *topic {
	if !t.isTopic(set, span) || span.IsWhole() && len(t.topics) >= maxTopics {
		span = wire.AllTime
	}
	o := t.find(set, span)
	if o == nil {
		o = newTopic(set, span)
		t.topics = append(t.topics, o)
	}
	return o
}
