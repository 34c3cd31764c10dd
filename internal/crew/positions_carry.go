package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// We carry other people's beacons in two ways: onto our other links as they
// arrive, and later, as repairs (positions_repair.go), to the neighbours who missed them.

// linkTimers says when each job of carrying is next due on one link.
type linkTimers struct {
	reviewAt  time.Duration
	requestAt time.Duration // no request for a beacon that we lack goes before then
	requested map[*source]beaconRequests

	contactAt   instant // when a neighbour last appeared
	pendingView viewUpdate
	viewAt      time.Duration // it is not sent before this
}

// onPull starts the beacons and reviews on a link when its transport first pulls.
func (p *positions) onPull(id mvds.LinkID, room transport.Room) {
	l, t := p.links[id], &p.timers[id]
	if !l.onPull(room) {
		return
	}
	p.countSources(l)
	p.own.onLinkUp(l)
	t.requested = map[*source]beaconRequests{}
	t.reviewAt, t.requestAt, p.tickAt = p.clock.elapsed+l.Least(), p.clock.elapsed+3*l.Every(), 0
}

// tick does the jobs that are due on each link.
func (p *positions) tick() {
	const viewGap = 200 * time.Millisecond // Neighbours that appear together share one sending.
	now := p.clock.elapsed
	p.tickAt = mvds.Never
	for _, l := range p.links {
		t := &p.timers[l.id]
		if t.pendingView != noView && now >= t.viewAt {
			p.sendView(l, t.pendingView)
			t.pendingView, t.viewAt = noView, now+viewGap
		} else if t.pendingView != noView {
			p.tickAt = min(p.tickAt, t.viewAt)
		}
		if !l.up {
			continue
		}
		if now >= t.reviewAt {
			p.countSources(l)
			p.review(l)
			t.reviewAt = now + l.Every()/4 + jitter(p.rand, l.Every()/4)
		}
		p.tickAt = min(p.tickAt, t.reviewAt)
	}
}

// countSources tells a link how many sources share it.
func (p *positions) countSources(l *link) {
	// A crowded channel loses beacons. With a short memory we would count fewer
	// sources, and so send more often, just when we should not.
	const memory = time.Hour
	heard := len(p.own.all)
	for _, s := range p.sightings {
		if p.clock.within(memory, s.links[l.id].flooded) {
			heard++
		}
	}
	l.setSources(heard, len(p.roster.sources))
}

// bridge passes a beacon that advanced the view to the other links.
func (p *positions) bridge(from *link, b beacons.Beacon) {
	for _, l := range p.links {
		if l != from {
			p.history(b.Source, l).behind = true
			p.forward(l, b)
		}
	}
}

// forward floods a beacon on a link that is behind, if that is worth doing now.
// If not, the link stays behind, and each review tries again.
func (p *positions) forward(l *link, b beacons.Beacon) {
	h := p.history(b.Source, l)
	switch {
	case !l.hasListeners():
	case p.clock.within(2*l.Every(), h.firstHand): // The source is on the link itself.
	case l.radio && !l.queued(b.Source) && p.clock.within(l.Every(), h.flooded): // One an interval is enough.
	default:
		b.Carried, h.behind, h.flooded = true, false, p.clock.instant()
		h.detailAt = l.flood(b, min(l.suppressionWindow(), 2*l.Turn+100*time.Millisecond), h.detailAt)
	}
}
