package crew

import (
	"cmp"
	"slices"

	"github.com/posse-mesh/posse/beacons"
)

// dueRepair is a beacon to tell the neighbours.
type dueRepair struct {
	beacons.Beacon
	// lacked means that someone is known to lack it, and not only that someone may.
	lacked bool
	last   instant // when we ourselves last sent one for its source
	sent   func()
}

// review sends the beacons that a link has not carried lately, and asks for those that we lack, as
// far as the budget allows. What is known to be lacked goes first. Otherwise sources take turns.
func (p *positions) review(l *link) {
	for _, source := range p.order {
		if p.history(source, l).behind {
			p.forward(l, p.latest(source))
		}
	}
	if !l.hasListeners() {
		return
	}
	due := slices.Concat(p.dueRequests(l), p.own.dueRepairs(l), p.dueRepairs(l))
	slices.SortStableFunc(due, func(a, b dueRepair) int {
		return cmp.Or(cmp.Compare(flag(b.lacked), flag(a.lacked)), cmp.Compare(a.last, b.last))
	})
	for _, d := range due {
		if !l.radio { // Reviews come at random times already, and one frame costs less than many.
			l.repairFor("", d.Beacon)
			d.sent()
		} else if l.repair(d.Beacon) {
			d.sent()
		}
	}
}

// dueRepairs lists the beacons of the view that a neighbour has asked for, or may have missed.
func (p *positions) dueRepairs(l *link) (due []dueRepair) {
	for _, source := range p.order {
		if h := p.history(source, l); h.asked || p.needsRepair(source, l) {
			due = append(due, dueRepair{p.latest(source), h.asked, h.repairedByUs, func() {
				h.repaired, h.repairedByUs, h.asked = p.clock.instant(), p.clock.instant(), false
			}})
		}
	}
	return due
}

// needsRepair reports whether a source that the roster names has fallen silent on
// a link, and has had no recent repair there. A new neighbour shortens the wait.
func (p *positions) needsRepair(source beacons.Source, l *link) bool {
	h, wait := p.history(source, l), l.repairPeriod()
	if h.repaired < p.timers[l.id].contactAt {
		wait = l.Every()
	}
	return !p.clock.within(wait, h.repaired) && !l.carriedLately(h.flooded) && p.roster.identify(source) != nil
}

// beaconRequests is how often we have asked a link for a source's beacon, and when last.
type beaconRequests struct {
	count int
	last  instant
}

// dueRequests lists the requests for the sources of which we have no beacon. Each is a
// beacon with [beacons.FirstTS]. Such a source may be beyond the hop limit, and our
// neighbours cannot tell that we do not hear it. It may also be a tracker that has never
// reported, so the wait doubles each time, which leaves the budget to other repairs.
func (p *positions) dueRequests(l *link) (due []dueRepair) {
	const maxDoublings = 6
	t := &p.timers[l.id]
	if p.clock.elapsed < t.requestAt {
		return nil
	}
	for _, s := range p.roster.sources {
		r := t.requested[s]
		if !p.roster.ours(s) && p.sightings[s.short] == nil && !p.clock.within(l.repairPeriod()<<min(r.count, maxDoublings)/2, r.last) {
			request := beacons.Beacon{Source: s.short, TS: beacons.FirstTS}
			due = append(due, dueRepair{request, true, r.last, func() { t.requested[s] = beaconRequests{r.count + 1, p.clock.instant()} }})
		}
	}
	return due
}
