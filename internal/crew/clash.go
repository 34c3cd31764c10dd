package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// hearOwn handles a beacon in the name of one of our sources. It never touches
// our fix: at best it is a coarse echo.
func (m *Member) hearOwn(b *beaconer, heard beacons.Beacon) {
	ahead := heard.TS.After(b.last.TS)
	if !ahead && b.mayHaveMade(heard) {
		return
	}
	m.clashes++
	m.clashed = m.clock.now()
	b.know(heard)
	if ahead {
		// Whoever took it would ignore us until we passed it.
		b.last.TS = heard.TS
		b.fixes++
		m.issue(b)
		m.tickAt = 0
	}
}

// know remembers a beacon, so that its echo is no clash.
func (b *beaconer) know(beacon beacons.Beacon) {
	const most = 16
	b.known = append(b.known[max(len(b.known)+1-most, 0):], beacon)
}

// mayHaveMade is true of a beacon that we know, and of any older than those. A
// clone's clock agrees with ours, so its ts alone may never give it away.
func (b *beaconer) mayHaveMade(heard beacons.Beacon) bool {
	const roundingM = 5
	older := true
	for _, k := range b.known {
		if k.TS == heard.TS && (k.Fix == nil || heard.Fix != nil && k.Fix.DistanceM(heard.Fix.Position) < roundingM) {
			return true
		}
		older = older && k.TS.After(heard.TS)
	}
	return older
}

// Clashes returns how many beacons we have heard in our name, or a tracker's,
// that we never made, and the age of the last. A cloned disk, a restored backup
// or a forger explains them.
func (m *Member) Clashes() (count int, age *time.Duration) { return m.clashes, m.clock.age(m.clashed) }
