package crew

import (
	"cmp"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Carrying other people's beacons: from one link to another as they come, and
// later to those who missed them.

const (
	// repairShare is the share of a radio's time that a whole crew may spend on
	// repairs of the view, and repairBurst how many beacons it may save up for.
	repairShare = 0.01
	repairBurst = 200
	// repairRest is how many intervals pass before a beacon is told again to
	// the same neighbours.
	repairRest = 10
)

// scatter is the time over which members with the same news spread out, so that
// the first to tell it hushes the rest.
func (l *link) scatter() time.Duration {
	if l.radio {
		return l.Every()
	}
	return time.Duration(max(l.Sources-2, 0)) * 5 * time.Millisecond
}

// bridge passes a beacon that advanced the view to the other links.
func (m *Member) bridge(from *link, s *sighting, b beacons.Beacon) {
	for _, l := range m.links {
		if l != from {
			s.links[l.id].behind = true
			m.catchUp(l, &s.links[l.id], b)
		}
	}
}

// catchUp carries a beacon onto a link that lacks it, if the link can afford it.
func (m *Member) catchUp(l *link, p *passage, b beacons.Beacon) {
	now := m.clock.elapsed
	queued := m.Queued(l.id, string(peerName(b.Source)))
	switch {
	case !l.heardAt.within(l.lately(), now): // Nobody is there.
	case p.firstHand.within(2*l.Every(), now): // The source speaks for itself.
	case l.radio && !queued && p.news.within(l.Every(), now):
	default:
		b.Carried, p.behind, p.news = true, false, stamp(now)
		m.tell(l, b, telling{flood: true, within: min(l.scatter(), 2*l.Turn+100*time.Millisecond)}, &p.detailAt)
	}
}

// repair tells our neighbours a beacon that they may lack, if we can afford to.
func (m *Member) repair(l *link, b beacons.Beacon) bool {
	if b.Carried = true; l.afford(m.clock.elapsed) {
		m.tell(l, b, telling{within: l.scatter()}, nil)
		return true
	}
	return false
}

// onContact has the view told to a neighbour who has appeared: all of it at once
// over IP, and on a radio what the next review finds wanting.
func (m *Member) onContact(id mvds.LinkID, _ transport.PeerID) {
	l := m.links[id]
	if l.contactAt = stamp(m.clock.elapsed); !l.radio {
		l.viewOwed, m.tickAt = true, 0
	}
}

// tellView tells the whole view on a link. Neighbours that appear together share
// one telling.
func (m *Member) tellView(l *link) {
	const gap = 200 * time.Millisecond
	if m.clock.elapsed < l.viewAt {
		m.tickAt = min(m.tickAt, l.viewAt)
		return
	}
	l.viewOwed, l.viewAt = false, m.clock.elapsed+gap
	for _, b := range m.own {
		if b.durable() {
			m.tell(l, b.last, telling{}, nil)
		}
	}
	for _, source := range m.order {
		m.repair(l, m.latest(source))
	}
}

// review finds the beacons that a link has not carried lately.
func (m *Member) review(l *link) {
	now, every := m.clock.elapsed, l.Every()
	var quiet []beacons.Source
	for _, source := range m.order {
		p := &m.sightings[source].links[l.id]
		if p.behind {
			m.catchUp(l, p, m.latest(source))
		}
		rested := !p.told.within(repairRest*every, now) || p.told < l.contactAt && !p.told.within(every, now)
		if rested && !p.news.within(5*every/2, now) && m.identify(source) != nil {
			quiet = append(quiet, source)
		}
	}
	for _, b := range m.own {
		if t := &b.turns[l.id]; b.slot != 0 && b.durable() && !t.sent.within(repairRest*every, now) {
			t.sent = stamp(now)
			m.repair(l, b.last)
		}
	}
	if !l.heardAt.within(l.lately(), now) {
		return
	}
	m.enquire(l)
	slices.SortStableFunc(quiet, func(a, b beacons.Source) int {
		return cmp.Compare(m.sightings[a].links[l.id].told, m.sightings[b].links[l.id].told)
	})
	for _, source := range quiet {
		if m.repair(l, m.latest(source)) {
			m.sightings[source].links[l.id].told = stamp(now)
		}
	}
}

// enquire asks after the people of whom we have no beacon at all. They may be
// beyond the hop limit, and our neighbours cannot tell that we do not hear them.
func (m *Member) enquire(l *link) {
	now := m.clock.elapsed
	if now < l.enquireAt {
		return
	}
	l.enquireAt = now + repairRest*l.Every()
	// The order varies, so that a short budget does not always end at one place.
	for _, i := range m.cfg.Rand.Perm(len(m.sources)) {
		if s := m.sources[i]; s.owner != m.self && !s.removed && m.sightings[s.short] == nil {
			m.repair(l, beacons.Beacon{Source: s.short, TS: beacons.FirstTS})
		}
	}
}

// afford reports whether a repair fits our share of the airtime, and charges it.
func (l *link) afford(now time.Duration) bool {
	if !l.radio {
		return true
	}
	const turnsEach = 0.2 // a beacon's share of a frame, with some of its header
	sources := float64(max(l.Sources, 1))
	earned := repairShare / sources * float64(now-l.spentAt) / (turnsEach * float64(max(l.Turn, 1)))
	l.spent, l.spentAt = max(l.spent-earned, 0), now
	if l.spent >= repairBurst/sources {
		return false
	}
	l.spent++
	return true
}
