package mvds

import (
	"slices"
	"time"
)

// flight holds messages whose acks are on their way. While they are in it, no
// repair is tried for them. Its load is what counts against the send window.
type flight struct {
	fifo[passenger]
	load int
}

type passenger struct {
	*entry
	until time.Duration
	cost  int
}

func (l *lane) cost(e *entry) int {
	if l.Radio {
		return (window + radioWindow - 1) / radioWindow
	}
	return int(e.size) + overhead
}

func (l *lane) launch(f *flight, e *entry, cost int) {
	until := l.c.now + l.timeout()
	l.flying.add(e.seq)
	f.push(passenger{e, until, cost})
	f.load += cost
	l.touch(until)
}

// land ends the flights that are acked or have waited long enough.
func (l *lane) land() {
	for _, f := range [...]*flight{&l.pushed, &l.offered, &l.watched} {
		acked := false
		for p := f.first(); p != nil; p = f.first() {
			if !p.stored || !l.owed(p.entry) {
				acked = true
			} else if l.due(p.until) {
				l.pursue(p.entry)
			} else {
				break
			}
			l.flying.remove(p.seq)
			f.load -= p.cost
			f.pop()
		}
		if acked && f == &l.offered && f.load < window/2 {
			l.resume()
		}
	}
}

// wanted reports whether anyone present on the lane may lack e.
func (l *lane) wanted(e *entry) bool {
	return slices.ContainsFunc(l.contacts, func(k *contact) bool { return k.lacks(e) && k.present(l.c.now) })
}

// owed reports whether there is anyone whom we must get to hold e.
func (l *lane) owed(e *entry) bool {
	return slices.ContainsFunc(l.contacts, func(k *contact) bool { return l.owes(k, e) })
}

// owes reports whether we must find out that a peer holds e. That goes for every
// neighbour. Distant peers are chased by e's author, and by whoever took up
// its question, on whichever lane reaches them best.
func (l *lane) owes(k *contact, e *entry) bool {
	if !k.lacks(e) {
		return false
	}
	d := k.distance(l.c.now)
	if d == Neighbour || d == absent {
		return d == Neighbour
	}
	return (e.author == l.c.self || e.chased) && !slices.ContainsFunc(l.c.lanes, func(other *lane) bool { return other.distance(k.peer) < d })
}

// chase takes up a question about a peer that the asker cannot reach: one on
// another lane or, if it keeps asking far, one beyond its hop limit on this.
func (l *lane) chase(e *entry, p *peer, far bool) {
	const patientCalls = 3
	for _, other := range l.c.lanes {
		d := other.distance(p)
		if d == absent || d > l.distance(p) || !other.carries(e.shelf) {
			continue
		}
		if other != l || far && e.calls >= patientCalls && l.volunteers(l.neighbours()) {
			e.chased = true
			other.heat(e)
			other.arm(other.byPeer[p], other.patience())
		}
	}
}
