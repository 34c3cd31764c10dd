package crew

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// maxStrangers caps the sources in the view that the roster does not name.
// Past it, the one first heard goes.
const maxStrangers = 512

// lookout is the view, and what else we know of each source in it.
type lookout struct {
	view      beacons.View
	sightings map[beacons.Source]*sighting
	order     []beacons.Source // as first heard
	clashes   int
	clashed   moment
}

func newLookout() lookout { return lookout{sightings: map[beacons.Source]*sighting{}} }

type sighting struct {
	heard, fixed moment
	via          Via
	advanced     stampAt
	// A radio leaves detail out of most beacons, so the last is kept.
	detail   beacons.Detail
	detailAt stampAt
	links    []passage
}

// passage is what one link has carried of one source.
type passage struct {
	ts        beacons.TS // of the last first-hand beacon
	firstHand stampAt
	news      stampAt // a beacon went to the whole link
	told      stampAt // a beacon went to the neighbours, as a repair
	detailAt  stampAt
	behind    bool // the view has a beacon that the link has not carried
}

// fix returns a beacon's fix with the detail that still holds.
func (s *sighting) fix(b beacons.Beacon, now time.Duration) *beacons.Fix {
	if b.Fix == nil {
		return nil
	}
	fix := *b.Fix
	if fix.Detail == (beacons.Detail{}) {
		if fix.BatteryPct = s.detail.BatteryPct; s.detailAt.within(2*detailEvery, now) {
			fix.Detail = s.detail
		}
	}
	return &fix
}

// onBeacon is the one way into the view, for every link and every kind of frame.
func (m *Member) onBeacon(id mvds.LinkID, msg mvds.Message, f transport.Frame) {
	b, err := beacons.Parse(msg.Body)
	if err != nil {
		return
	}
	l, now := m.links[id], m.clock.elapsed
	repair := b.Carried && !f.Brief
	if i := slices.IndexFunc(m.own, func(own *beaconer) bool { return own.short == b.Source }); i >= 0 {
		own := m.own[i]
		if m.hearOwn(own, b); repair && own.last.TS.After(b.TS) && own.durable() {
			m.repair(l, own.last)
		}
		return
	}

	if b.TS == beacons.FirstTS { // No beacon has it: the sender is asking for any.
		if held, ok := m.view.Get(b.Source); ok {
			m.repair(l, held)
		}
		return
	}

	advanced := m.accept(b, l.via())
	s := m.sightings[b.Source]
	p, held := &s.links[id], m.latest(b.Source)
	if held.TS != b.TS {
		// A source's own stale beacon means that it has lost its count.
		if repair || !b.Carried && !f.Relayed && held.TS.After(b.TS) && !s.advanced.within(time.Minute, now) {
			m.repair(l, held)
		}
	} else {
		m.Hush(id, string(peerName(b.Source)))
		p.behind = false
	}
	switch {
	case repair && l.radio && advanced:
		p.told = 0 // Those beyond the teller's reach need it too.
	case repair && l.radio:
		p.told = stamp(now)
	case advanced || held.TS == b.TS:
		p.news = stamp(now)
	}

	// The same beacon may have come by a faster link just before.
	if !b.Carried && (advanced || b.TS.After(p.ts) && s.advanced.within(time.Minute, now)) {
		m.hearFirstHand(l, s, b, f.Relayed)
	}
	if !advanced {
		return
	}
	if source := m.identify(b.Source); b.Carried && source != nil && source.slot == 0 {
		m.Hear(id, peerName(b.Source), mvds.Beyond)
	}
	m.saveSighting(s, b.Source)
	m.bridge(l, s, held)
}

func (m *Member) hearFirstHand(l *link, s *sighting, b beacons.Beacon, relayed bool) {
	p, distance := &s.links[l.id], mvds.Neighbour
	if relayed {
		distance = mvds.Relayed
	} else if b.Fix != nil && b.Fix.Time.Equal(b.TS.Time()) {
		m.clock.hint(b.Fix.Time)
	}
	p.ts, p.firstHand, s.heard = b.TS, stamp(m.clock.elapsed), m.clock.now()
	m.Hear(l.id, peerName(b.Source), distance)
}

func (m *Member) latest(s beacons.Source) beacons.Beacon {
	b, _ := m.view.Get(s)
	return b
}

// accept puts a beacon to the guard, and reports whether it advanced the view.
func (m *Member) accept(b beacons.Beacon, via Via) bool {
	old := m.latest(b.Source)
	if b.Fix == nil {
		b.Fix = old.Fix // Its source may have lost it, but we have not.
	}
	if !m.view.Accept(b) {
		return false
	}
	s := m.sighting(b.Source)
	if s.advanced = stamp(m.clock.elapsed); via != "" {
		s.via = via
	}
	// A carried beacon may be days old, but its source was alive when it made it.
	if made := b.TS.Time(); b.Carried && beacons.Plausible(made) && made.After(m.clock.dateOf(s.heard)) {
		s.heard = m.clock.moment(made)
	}
	if b.Fix == nil {
		return true
	}
	if b.Fix.Detail != (beacons.Detail{}) {
		s.detail, s.detailAt = b.Fix.Detail, stamp(m.clock.elapsed)
	}
	if old.Fix == nil || old.Fix.Position != b.Fix.Position || !old.Fix.Time.Equal(b.Fix.Time) {
		s.fixed = m.clock.moment(b.Fix.Time)
		m.reportFix(b)
	}
	return true
}

func (m *Member) reportFix(b beacons.Beacon) {
	if source := m.identify(b.Source); source != nil && b.Fix != nil && m.cfg.OnFix != nil {
		m.cfg.OnFix(source.id(), *b.Fix)
	}
}

func (m *Member) sighting(source beacons.Source) *sighting {
	if m.sightings[source] == nil {
		if len(m.order) >= len(m.byShort)+maxStrangers {
			m.forget(m.order[slices.IndexFunc(m.order, func(s beacons.Source) bool { return m.byShort[s] == nil })])
		}
		m.sightings[source], m.order = &sighting{links: make([]passage, len(m.links))}, append(m.order, source)
		for i := range m.links {
			m.sightings[source].links[i].ts = m.latest(source).TS - 1
		}
	}
	return m.sightings[source]
}

func (m *Member) forget(source beacons.Source) {
	m.view.Forget(source)
	delete(m.sightings, source)
	m.order = slices.DeleteFunc(m.order, func(s beacons.Source) bool { return s == source })
	m.Put(viewKey(source), nil)
}
