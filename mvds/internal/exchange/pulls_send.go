package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// pack adds a pull, if one of the packer's level is due.
func (p *pulls) pack(packer *wire.Packer) {
	if packer.Level != p.priority || len(p.gaps) == 0 || !p.reached(max(p.nextAt, p.deferredTo)) || p.committing() || !p.gate.admits(p.priority, p.rank) {
		return
	}
	g, ok := p.choose()
	if !ok {
		return
	}
	s := p.sources.of(g.from)
	own, route := p.digest(g.set, wire.AllTime), g.from.route()
	if p.multihop {
		route.Far = p.goesFar(s)
	}
	pull, held := g.pull()
	pull.Filter = wire.NewFilter(held, g.sizes.filterSize(len(held), packer.FilterRoom(pull, own)), uint8(p.rand.Uint32()))
	if !packer.AddPull(pull, own, route) {
		return
	}
	s.unanswered, s.fruitless, s.brought = s.unanswered+1, s.fruitless+1, false
	s.nextAt = p.now + pacing.Backoff(p.turns(p.timeout), s.tries()) + p.stagger()
	p.asked, p.askedFar, p.nextAt = g, route.Far, p.now+p.timeoutNow()+p.jitter(p.frameAirtime)
	p.silences++
	if s.unanswered >= maxPulls {
		p.drop(func(other gap) bool { return other.from == g.from })
	}
}

// timeoutNow returns how long a pull is given before another neighbour is asked. Off the
// radio, silence from several suggests that our own link is slow, and that their answers
// are on the way.
func (p *pulls) timeoutNow() time.Duration {
	if p.multihop {
		return p.turns(p.timeout)
	}
	return pacing.Backoff(p.turns(p.timeout), min(p.silences+1, maxPulls))
}

// goesFar reports whether to flood a pull, in case the link to its source works in
// one direction only. In a crowd more pulls are simply lost, and a source that has
// heard us before gets more tries near.
func (p *pulls) goesFar(s *source) bool {
	overdue := s.unanswered >= nearPulls+p.neighbours.count()/4 && (!s.hearsUs || s.unanswered >= maxPulls-1)
	return overdue && p.gate.floods()
}

// choose returns the gap that is most worth a pull now. It drops those that have closed.
func (p *pulls) choose() (best gap, ok bool) {
	var bestWorth float64
	p.drop(func(g gap) bool {
		s := p.sources.of(g.from)
		if !p.reached(max(g.due, s.nextAt, s.busyUntil)) {
			return false
		}
		ours := g.set.Summarize(g.span)
		if !g.isOpen(ours) || !g.from.near(p.now) || p.priority > p.spanPriority(g.set, g.span) {
			return true
		}
		if p.reached(p.arrival + p.frames(p.patience*g.wait(ours))) {
			// Chance breaks ties, and keeps any gap from starving the others.
			if worth := g.worth(ours) * s.odds() * p.rand.ExpFloat64(); worth >= bestWorth {
				best, bestWorth, ok = g, worth, true
			}
		}
		return false
	})
	return best, ok
}

// tries returns how far the backoff has gone. The silence of a neighbour that hears
// us counts double, because it is more likely short of airtime than unlucky.
func (s *source) tries() int {
	if s.hearsUs {
		return s.fruitless + s.unanswered
	}
	return s.fruitless
}

// odds weighs how likely the neighbour is to answer.
func (s *source) odds() float64 {
	odds := 1.0
	if s.hearsUs {
		odds = 2
	}
	for range s.unanswered {
		odds /= 4
	}
	return odds
}
