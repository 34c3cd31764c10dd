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

func (l *lane) owes(k *contact, e *entry) bool {
	return k.lacks(e) && (k.near(l.c.now) || k.present(l.c.now) && l.chases(e) && !l.c.adjoins(k.peer))
}

func (c *Core) adjoins(p *peer) bool {
	return slices.ContainsFunc(c.lanes, func(l *lane) bool { return l.adjoins(p) })
}

// chases reports whether we find out which distant peers on this lane hold e:
// as its author, or as a gateway for an author who cannot ask here.
func (l *lane) chases(e *entry) bool {
	if e.author == nil || e.author == l.c.self {
		return e.author != nil
	}
	if k := l.byPeer[e.author]; k != nil && l.c.now < max(k.until[Neighbour], k.until[Relayed]) {
		return false
	}
	return slices.ContainsFunc(l.c.lanes, func(other *lane) bool { return other != l && other.reaches(e.author) })
}
