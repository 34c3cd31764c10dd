package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// A backlog is compared before it is offered. A digest that matches ours acks
// everything in its span; one that does not is split. Comparing only saves
// offers, so when it fails or goes unanswered, the sweep offers the lot.

// comparison is the state of that for one peer.
type comparison struct {
	asked   int    // digests sent and not answered
	settled int    // how much of its backlog has been compared
	count   uint64 // what a distant peer last said that it held
	// splitUntil is when the answers about a split span are overdue.
	splitUntil time.Duration
}

// query is a digest to be sent. It is summed when it leaves.
type query struct {
	shelf  *shelf
	span   span
	to     transport.PeerID
	due    time.Duration
	answer bool
	far    bool
}

// waitTries is for how many sweeps a peer that holds more than we do goes first.
const waitTries = 4

// compare asks a peer for its digests, unless its backlog has been compared.
func (l *lane) compare(k *contact) bool {
	backlog, near := l.backlog(k.peer), k.near(l.c.now)
	k.settled = min(k.settled, backlog)
	limit := 1 // The peer may speak only the RFC.
	if l.Shared {
		limit = 2 * distantFarTry
	}
	// A gateway cannot sum what a peer beyond it holds.
	if k.asked >= limit || k.distance(l.c.now) == Beyond {
		k.asked, k.settled = 0, backlog
	}
	if backlog <= k.settled+fewMessages {
		return false
	}
	k.asked++
	for _, s := range l.c.shelves {
		if l.carries(s) && k.lacking(s) > 0 {
			l.query(query{shelf: s, span: always, to: k.name, far: l.Radio && (!near || k.asked >= distantFarTry)})
		}
	}
	return true
}

// declare tells a neighbour met for the first time since we started how much we
// hold of each open group. If our store came from a backup, it believes that we
// hold more. On a radio we say it once, for all who hear.
func (l *lane) declare() {
	if !l.Shared || l.Radio && l.declared {
		return
	}
	l.declared = true
	for _, s := range l.c.shelves {
		if l.carries(s) && s.group.Open {
			l.query(query{shelf: s, span: always, to: l.c.self.name, answer: true})
		}
	}
}

func (l *lane) query(q query) {
	if len(l.queries) >= maxDigests {
		l.c.stats.Overflow++
		return
	}
	// One answer serves all who hear it.
	if slices.ContainsFunc(l.queries, func(old query) bool {
		return old.shelf == q.shelf && old.span == q.span && old.answer == q.answer && old.far == q.far && (q.answer || old.to == q.to)
	}) {
		return
	}
	switch q.due = l.c.now + l.turn/4; {
	case len(l.queries) > 0:
		q.due = l.queries[0].due
	case q.answer && l.Radio:
		q.due += l.c.jitter(l.spread()) // Others may have been asked too.
	}
	l.queries = append(l.queries, q)
	l.touch(q.due)
}

func (l *lane) packQueries(p *packer) {
	if p.level != transport.Normal {
		return
	}
	l.queries = slices.DeleteFunc(l.queries, func(q query) bool {
		if !l.due(q.due) {
			return false
		}
		d := digest{q.shelf.group.ID, q.shelf.heavy(), q.answer, q.to, q.span, q.shelf.summarize(q.span)}
		return p.digest(d, q.far) || l.codec.digestSize(d) > l.MaxFrame
	})
}

func (r reception) digest(d digest) {
	g := r.group(d.group)
	if g == nil {
		return
	}
	s, k := g.light, r.sender
	if d.heavy {
		s = g.heavy
	}
	toUs := !r.Shared || d.to == r.c.self.name
	if toUs && !d.answer {
		r.query(query{shelf: s, span: d.span, to: k.name, answer: true, far: r.far()})
	}
	if p := r.c.byName[d.to]; p != nil && !d.answer {
		r.yield(p)
	}
	if d.span == always && d.count < uint64(k.held[s.number]) {
		s.each(always, func(e *entry) { r.c.unlearn(k.peer, e) })
		r.restart(k)
	}
	if k.lacking(s) > 0 {
		r.match(s, d, toUs)
	}
}

// match compares the sender's digest with ours, and decides what comes next.
func (r reception) match(s *shelf, d digest, toUs bool) {
	k, ours := r.sender, s.summarize(d.span)
	switch {
	case ours == d.summary:
		s.each(d.span, func(e *entry) { r.c.learn(k.peer, e) })
		r.progressed(k)
	case !d.answer || d.to == k.name: // A question, or a declaration.
		return
	case !k.near(r.c.now):
		// Its neighbours are filling it in. Leave it be while it gains, for
		// about as long as the rest will take.
		const mostAwaited, turnsEach = 256, 4
		if d.count > k.count && d.count < ours.count {
			k.asked, k.due = 0, max(k.due, r.c.now+time.Duration(min(ours.count-d.count, mostAwaited))*turnsEach*r.turn)
		}
		k.count = d.count
		r.yield(k.peer)
		return
	case !toUs:
		r.yield(k.peer)
	case d.count > ours.count+fewMessages && k.tries < waitTries:
		// It holds more. Once we have that too, the digests may well match.
		k.asked = 0
		return
	default:
		r.split(s, d, ours)
	}
	if d.answer && toUs && k.armed {
		k.asked, k.settled, k.tries, k.due = 0, r.backlog(k.peer), 0, max(r.c.now, k.splitUntil)
		r.arm(k, 0)
	}
}

// split asks about parts of a span that differs, unless offers are cheaper.
func (r reception) split(s *shelf, theirs digest, ours summary) {
	var times []int64
	s.each(theirs.span, func(e *entry) {
		if !r.sender.holds.has(e.seq) {
			times = append(times, e.timestamp)
		}
	})
	trulyLacksHalf := theirs.count+uint64(len(times))/2 <= ours.count
	if len(times) <= fewMessages || trulyLacksHalf || times[0] == times[len(times)-1] {
		return
	}
	ways := 16
	if r.Radio {
		ways = 4
	}
	times = slices.Compact(times)
	for part := range slices.Chunk(times, (len(times)+ways-1)/ways) {
		r.query(query{shelf: s, span: span{part[0], part[len(part)-1]}, to: r.sender.name})
	}
	r.sender.splitUntil = r.c.now + r.patience()
}
