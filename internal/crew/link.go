package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// stampAt is a time on the elapsed scale whose zero value is "never".
type stampAt time.Duration

func stamp(now time.Duration) stampAt { return stampAt(now + 1) }

// within reports whether the time was less than d ago.
func (s stampAt) within(d, now time.Duration) bool { return s != 0 && now-time.Duration(s) < d }

// link is what the member keeps for each transport.
type link struct {
	beacons.Schedule
	id    mvds.LinkID
	radio bool
	up    bool // it has pulled, so the Schedule knows its medium
	upAt  time.Duration

	heardAt   stampAt       // any frame
	contactAt stampAt       // a neighbour appeared
	viewOwed  bool          // and is to be told the whole view,
	viewAt    time.Duration // though not before this
	enquireAt time.Duration
	reviewAt  time.Duration
	spent     float64 // repairs told and not yet earned back, as of spentAt
	spentAt   time.Duration
}

func (l *link) via() Via {
	if l.radio {
		return ViaRadio
	}
	return ViaIP
}

// lately is how long a source counts as sharing the link after it was on it.
func (l *link) lately() time.Duration { return max(3*l.Every(), 10*time.Minute) }

// start begins beaconing on a link. A whole crew may be switched on at once, so
// the first beacons are scattered over the time that the crew needs.
func (m *Member) start(l *link) {
	l.up, l.upAt = true, m.clock.elapsed
	m.measure(l)
	for _, b := range m.own {
		if b.slot == 0 && l.radio {
			b.turns[l.id].notBefore = m.clock.elapsed + m.jitter(l.Least())
		}
	}
	l.reviewAt, l.enquireAt, m.tickAt = m.clock.elapsed+l.Least(), m.clock.elapsed+3*l.Every(), 0
}

// measure counts the sources that share a link.
func (m *Member) measure(l *link) {
	// A crowded channel loses beacons. Counting only those heard lately would
	// shorten the interval just when it should not.
	const crewMemory = time.Hour
	now := m.clock.elapsed
	l.Sources = len(m.own)
	for _, s := range m.sightings {
		if s.links[l.id].news.within(crewMemory, now) {
			l.Sources++
		}
	}
	// Until we have listened for a while, the roster is the better guess.
	guess := l.Schedule
	if guess.Sources = max(l.Sources, len(m.sources)); now < l.upAt+guess.Least()+guess.Every() {
		l.Schedule = guess
	}
	m.SetBeat(l.id, l.Every())
}

// tick makes the beacons that are due, and reviews the view for each link.
func (m *Member) tick() {
	m.tickAt = mvds.Never
	for _, l := range m.links {
		if l.viewOwed {
			m.tellView(l)
		}
		if !l.up {
			continue
		}
		if m.clock.elapsed >= l.reviewAt {
			m.measure(l)
			m.review(l)
			l.reviewAt = m.clock.elapsed + l.Every()/4 + m.jitter(l.Every()/4)
		}
		m.tickAt = min(m.tickAt, l.reviewAt)
	}
	for _, b := range m.own {
		m.tickAt = min(m.tickAt, m.beacon(b))
	}
}

func (m *Member) jitter(d time.Duration) time.Duration {
	return time.Duration(m.cfg.Rand.Float64() * float64(d))
}

// Interval returns the usual time between beacons on a link, and whether a
// shortage of airtime has stretched it.
func (m *Member) Interval(id mvds.LinkID) (every time.Duration, stretched bool) {
	return m.links[id].Every(), m.links[id].Stretched()
}

// telling is how a beacon is sent.
type telling struct {
	flood  bool // to the whole crew, rather than to our neighbours
	within time.Duration
}

// detailEvery is how often a source's detail is worth its bytes on a radio.
const detailEvery = 5 * time.Minute

// tell queues a beacon on a link, in place of any other of its source. detailAt
// is when that source's detail was last on the link.
func (m *Member) tell(l *link, b beacons.Beacon, how telling, detailAt *stampAt) {
	if b.Fix != nil && b.Fix.Detail != (beacons.Detail{}) && l.radio {
		if !how.flood || l.Load > 1 || detailAt.within(max(detailEvery, 5*l.Least()), m.clock.elapsed) {
			b = b.Plain()
		} else {
			*detailAt = stamp(m.clock.elapsed)
		}
	}
	m.Tell(l.id, mvds.Message{Group: m.group, Body: b.Bytes()},
		mvds.Telling{Key: string(peerName(b.Source)), Brief: how.flood, Within: how.within})
}
