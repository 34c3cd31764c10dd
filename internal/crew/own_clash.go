package crew

import (
	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// onBeacon handles a beacon heard in the name of one of our sources. It never
// changes our fix, of which a beacon has at best a rounded copy.
func (o *ownSources) onBeacon(s *ownSource, id mvds.LinkID, heard beacons.Beacon, f transport.Frame) {
	if heard.TS.After(s.last.TS) || !s.mayHaveMade(heard) {
		o.onClash(s, heard)
	}
	// A neighbour that repairs with an old beacon of ours lacks the last.
	if isRepair(heard, f) && s.last.TS.After(heard.TS) && s.sendable() {
		o.links[id].repair(s.last)
	}
}

// onClash counts a beacon that we never made. If its ts is ahead of ours we jump
// past it, because whoever accepted it would ignore our beacons until we did. A tracker
// also jumps past an equal one, since it may have no next beacon.
func (o *ownSources) onClash(s *ownSource, heard beacons.Beacon) {
	o.clashes++
	o.lastClash = o.clock.now()
	s.remember(heard)
	if heard.TS.After(s.last.TS) || heard.TS == s.last.TS && s.slot != 0 {
		s.last.TS = heard.TS
		s.fixVersion++ // Every link then sends again, even for a tracker.
		o.issue(s)
		o.tickAt = 0
	}
}

// remember keeps a beacon, so that hearing it again is not counted as a clash.
func (s *ownSource) remember(b beacons.Beacon) {
	const maxRecent = 16
	s.recent = appendCapped(s.recent, b, maxRecent)
}

// mayHaveMade is true of a beacon that we remember, and of one older than all of
// those. It compares positions too, because a clone's clock agrees with ours and
// so gives the same ts.
func (s *ownSource) mayHaveMade(heard beacons.Beacon) bool {
	const roundingM = 5
	older := true
	for _, b := range s.recent {
		if b.TS == heard.TS && (b.Fix == nil || heard.Fix != nil && b.Fix.DistanceM(heard.Fix.Position) < roundingM) {
			return true
		}
		older = older && b.TS.After(heard.TS)
	}
	return older
}
