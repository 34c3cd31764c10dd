package beacons

import (
	"iter"
	"maps"
	"slices"
)

// View holds each source's freshest beacon. The zero value is empty. It is not
// safe for concurrent use, and it grows with every new source, so a caller
// that hears strangers must [View.Forget] them.
type View struct {
	latest map[Source]Beacon
}

// Accept takes b if it is strictly newer than what is held for its source, and
// reports whether it did.
func (v *View) Accept(b Beacon) bool {
	// A slow route can deliver an old fix after a new one. Taking it would walk
	// someone backwards on the map.
	if held, ok := v.latest[b.Source]; ok && !b.TS.After(held.TS) {
		return false
	}
	if v.latest == nil {
		v.latest = map[Source]Beacon{}
	}
	v.latest[b.Source] = b
	return true
}

// Get returns a source's freshest beacon.
func (v *View) Get(s Source) (Beacon, bool) {
	b, ok := v.latest[s]
	return b, ok
}

// All yields every source's freshest beacon, in order of source.
func (v *View) All() iter.Seq[Beacon] {
	return func(yield func(Beacon) bool) {
		for _, s := range slices.Sorted(maps.Keys(v.latest)) {
			if b, ok := v.latest[s]; ok && !yield(b) {
				return
			}
		}
	}
}

// Forget drops a source. Its next beacon is taken, however old.
func (v *View) Forget(s Source) { delete(v.latest, s) }
