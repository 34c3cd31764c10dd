package crew

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// beaconer makes the beacons of one of our own sources. A beacon is issued,
// then saved, and only then told, so that no crash can make us reuse a ts.
type beaconer struct {
	*source
	fix      *beacons.Fix // at full precision
	fixed    moment
	reported moment
	// fixes is how many have been reported, and savedFixes how many had been when
	// one was last stored.
	fixes, savedFixes int

	last      beacons.Beacon // issued most recently
	lastFixes int
	known     []beacons.Beacon // the latest in its name, as hearOwn needs them
	// These count beacons: those issued, those in the commit that is running,
	// and those that are durable.
	issued, saving, saved int

	turns []turn // by link
	asked *request
}

// turn is a source's schedule on one link.
type turn struct {
	sent      stampAt
	fixes     int               // the beaconer's count, when we last sent
	from      *beacons.Position // where it was then
	luck      float64           // scales the wait, so that sources drift apart
	eager     bool              // send as soon as airtime allows
	owed      bool              // the last beacon awaits its commit
	notBefore time.Duration
	detailAt  stampAt
}

func (m *Member) beaconer(slot Slot) *beaconer {
	if i := slices.IndexFunc(m.own, func(b *beaconer) bool { return b.slot == slot }); i >= 0 {
		return m.own[i]
	}
	return nil
}

// adopt follows a change to one of our own sources.
func (m *Member) adopt(s *source) {
	switch {
	case s.removed:
		m.own = slices.DeleteFunc(m.own, func(b *beaconer) bool { return b.source == s })
	case m.beaconer(s.slot) == nil:
		m.own = append(m.own, &beaconer{source: s, last: beacons.Beacon{TS: beacons.FirstTS}, turns: make([]turn, len(m.links))})
	}
	if s.slot == 0 {
		m.Rename(peerName(s.short))
	}
}

// beacon issues a beacon if one is due on any link, and returns when to look again.
func (m *Member) beacon(b *beaconer) (next time.Duration) {
	next = mvds.Never
	now, issue := m.clock.elapsed, false
	for _, l := range m.links {
		t := &b.turns[l.id]
		// A tracker that has gone quiet is not made to look alive.
		if !l.up || t.owed || b.slot != 0 && t.fixes == b.fixes {
			continue
		}
		if due := b.due(l); due > now {
			next = min(next, due)
			continue
		}
		// A link that has not taken the last beacon needs no repeat of it.
		t.owed = t.fixes != b.fixes || !m.Queued(l.id, string(peerName(b.short)))
		issue = issue || t.owed
		*t = turn{sent: stamp(now), fixes: b.fixes, luck: 0.95 + 0.1*m.cfg.Rand.Float64(), owed: t.owed, detailAt: t.detailAt}
		if b.fix != nil {
			t.from = &b.fix.Position
		}
		next = min(next, b.due(l))
	}
	if issue {
		m.issue(b)
	}
	return next
}

func (b *beaconer) due(l *link) time.Duration {
	t := &b.turns[l.id]
	switch {
	case t.sent == 0:
		return t.notBefore
	case t.eager:
		return time.Duration(t.sent) + l.Least()
	}
	wait := l.Every()
	if b.fix != nil && t.from != nil {
		wait = l.Wait(b.fix.DistanceM(*t.from))
	}
	return time.Duration(t.sent) + time.Duration(t.luck*float64(wait))
}

// issue makes the next beacon. A new fix takes its own time as its ts, which
// makes the beacon plain. Any other is stamped about now, because others take a
// carried ts for a sign of life, and a little before, leaving room for a fix
// that is about to be reported.
func (m *Member) issue(b *beaconer) {
	const room, recent = 2 * time.Second, 5 * time.Minute
	fix, at := b.currentFix(&m.clock), m.clock.date().Add(-room)
	isNew := fix != nil && b.fixes != b.lastFixes && beacons.Plausible(fix.Time) && at.Sub(fix.Time) < recent
	if isNew && beacons.TS(fix.Time.Unix()).After(b.last.TS) {
		at = fix.Time
	}
	b.last = beacons.Beacon{Source: b.short, TS: b.last.TS.Next(at), Carried: b.slot != 0, Fix: fix}
	b.issued, b.lastFixes = b.issued+1, b.fixes
	b.know(b.last)
	m.saveOwn(b)
}

// announce tells the last beacon on the links that await it, once it is durable.
func (m *Member) announce(b *beaconer) {
	if b.saved = b.saving; !b.durable() {
		return
	}
	for _, l := range m.links {
		if t := &b.turns[l.id]; t.owed {
			t.owed, m.tickAt = false, 0
			m.tell(l, b.last, telling{flood: true}, &t.detailAt)
		}
	}
}

// LastBeacon returns the beacon that we last made for ourselves.
func (m *Member) LastBeacon() beacons.Beacon { return m.own[0].last }

// Name returns what our links call us.
func (m *Member) Name() transport.PeerID { return peerName(m.own[0].short) }

// durable reports whether we have a beacon that may be told.
func (b *beaconer) durable() bool { return b.issued > 0 && b.saved == b.issued }
