package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// MaxDigests is how many digests a session queues for all to hear. Further ones are dropped.
const MaxDigests = 256

// digests compares a backlog before it is offered. A digest that matches ours
// acks everything in its span, and one that differs is split. Comparing only
// saves offers: when it fails or goes unanswered, the whole backlog is offered.
type digests struct {
	scope
	gate        *gate
	queue       []queuedDigest
	comparisons perContact[comparison]
	declared    bool
}

// comparison is the progress of comparing with one peer.
type comparison struct {
	unanswered int           // rounds of digests that we have sent it
	compared   int           // how much of its backlog has been compared
	lastCount  uint64        // how many messages it last said that it held, if it is distant
	splitUntil time.Duration // when the answers about a split span are overdue
}

// queuedDigest is a digest to be sent. Its summary is computed when it leaves.
type queuedDigest struct {
	set    *catalog.Set
	span   wire.Span
	to     transport.PeerID
	due    time.Duration
	answer bool
	route  wire.Route
}

// compare asks c for its digests, and reports whether it did. It does not once
// c's backlog has been compared.
func (d *digests) compare(c *contact) bool {
	d.noteBacklog(c)
	state, backlog := d.comparisons.of(c), d.backlog(c.Peer)
	// A gateway cannot sum what a peer beyond it holds.
	if state.unanswered >= d.rules.DigestTries() || c.distance(d.now) == Beyond {
		state.unanswered, state.compared = 0, backlog
	}
	if backlog <= state.compared+pacing.FewMessages {
		return false
	}
	state.unanswered++
	far := d.neighbours.reconciles(c) && (!c.near(d.now) || state.unanswered >= distantFarTry)
	for _, set := range d.catalog.Sets() {
		if d.carries(set) && c.Lacking(set) > 0 {
			d.ask(c, set, wire.Route{Far: far})
		}
	}
	return true
}

// ask sends c our digest of all of a set that it wants, and asks for its own.
func (d *digests) ask(c *contact, set *catalog.Set, route wire.Route) {
	d.enqueue(queuedDigest{set: set, span: wire.AllTime.From(set.Group.HorizonOf(c.Peer)), to: c.Name, route: route})
}

// answer sends our digest of a span to a peer that asked for it.
func (d *digests) answer(c *contact, set *catalog.Set, span wire.Span, route wire.Route) {
	d.enqueue(queuedDigest{set: set, span: span, to: c.Name, answer: true, route: route})
}

// declare tells a neighbour met for the first time since we started how much we hold of
// each open group, which begins the [audit] of both. All hear it, so where digests are
// used we say it once.
func (d *digests) declare(c *contact) {
	if !d.shared || d.neighbours.reconciles(c) && d.declared {
		return
	}
	d.declared = true
	for _, set := range d.catalog.Sets() {
		if d.carries(set) && set.Group.Open {
			d.announce(set, wire.Route{})
		}
	}
}

// declareTo tells one neighbour how much we hold of each group that it is in.
func (d *digests) declareTo(c *contact) {
	for _, set := range d.catalog.Sets() {
		if set.Group.Allows(c.Name) {
			d.announce(set, c.route())
		}
	}
}

// announce sends our digest of a whole set, unasked.
func (d *digests) announce(set *catalog.Set, route wire.Route) {
	d.enqueue(queuedDigest{set: set, span: wire.AllTime, to: d.catalog.Self().Name, answer: true, route: route})
}

// split asks c about the parts of a span that differs, unless offers are cheaper.
func (d *digests) split(c *contact, set *catalog.Set, theirs wire.Digest, ours wire.Summary) {
	var times []int64
	set.Each(theirs.Span, func(e *catalog.Entry) {
		if !c.Holds(e) {
			times = append(times, e.Timestamp)
		}
	})
	trulyLacksHalf := theirs.Count+uint64(len(times))/2 <= ours.Count
	if len(times) <= pacing.FewMessages || trulyLacksHalf || times[0] == times[len(times)-1] {
		return
	}
	times = slices.Compact(times)
	ways := d.rules.SplitWays()
	for part := range slices.Chunk(times, (len(times)+ways-1)/ways) {
		d.enqueue(queuedDigest{set: set, span: wire.Span{First: part[0], Last: part[len(part)-1]}, to: c.Name})
	}
	d.comparisons.of(c).splitUntil = d.now + d.replyTimeout()
}

// catchUpTime records how many messages a distant peer holds. It reports whether
// the peer is gaining on us and, if so, about how long the rest will take.
func (d *digests) catchUpTime(c *contact, theirs, ours uint64) (wait time.Duration, gaining bool) {
	const mostAwaited, framesEach = 256, 4
	state := d.comparisons.of(c)
	gaining = theirs > state.lastCount && theirs < ours
	state.lastCount = theirs
	if !gaining {
		return 0, false
	}
	state.unanswered = 0
	return time.Duration(min(ours-theirs, mostAwaited)) * framesEach * d.frameAirtime, true
}

// noteAnswer records that c answered, but leaves its backlog to be compared.
func (d *digests) noteAnswer(c *contact) { d.comparisons.of(c).unanswered = 0 }

// finish records that c's backlog is compared, and returns when to offer what is left.
func (d *digests) finish(c *contact) (offerAt time.Duration) {
	state := d.comparisons.of(c)
	state.unanswered, state.compared = 0, d.backlog(c.Peer)
	return max(d.now, state.splitUntil)
}

// noteBacklog records that c's backlog may have shrunk, so that what it grows by
// later does not pass for compared.
func (d *digests) noteBacklog(c *contact) {
	state := d.comparisons.of(c)
	state.compared = min(state.compared, d.backlog(c.Peer))
}

// compareAgain counts none of c's backlog as compared.
func (d *digests) compareAgain(c *contact) { d.comparisons.of(c).compared = 0 }

func (d *digests) reset(c *contact) { *d.comparisons.of(c) = comparison{} }

func (d *digests) enqueue(q queuedDigest) {
	if q.route.To == "" && len(d.queue) >= MaxDigests || len(d.queue) >= d.rules.MaxQueued() {
		d.drops.Overflow++
		return
	}
	if slices.ContainsFunc(d.queue, q.repeats) {
		return
	}
	q.due = d.now + d.frameAirtime/4
	switch {
	case len(d.queue) > 0:
		q.due = d.queue[0].due
	case q.answer && d.rules.SavesAirtime():
		q.due += d.stagger() // Others may have been asked too.
	}
	d.queue = append(d.queue, q)
	d.wakeBy(q.due)
}

// repeats reports whether q adds nothing to old. One answer serves all who hear it.
func (q queuedDigest) repeats(old queuedDigest) bool {
	return old.set == q.set && old.span == q.span && old.answer == q.answer && old.route == q.route && (q.answer || old.to == q.to)
}

// pack adds the digests that are due.
func (d *digests) pack(p *wire.Packer) {
	d.queue = slices.DeleteFunc(d.queue, func(q queuedDigest) bool {
		if q.set.Group.Left || !d.neighbours.mayHear(q.set.Group) {
			return true
		}
		if !d.reached(q.due) || !p.Takes(q.route) || p.Empty() && !d.gate.admits(p.Level, pacing.AskBacklog) {
			return false
		}
		digest := d.digest(q.set, q.span)
		digest.Answer, digest.To = q.answer, q.to
		return p.AddDigest(digest, q.route)
	})
}
