package crew

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// What a member stores beside its messages: its own sources, and the view.

func ownKey(slot Slot) string { return fmt.Sprintf("crew/own/%d", slot) }

// SaveFixes stores the fixes that have been reported and not yet sent. Report
// leaves that to its caller, to spare the disk a write every second.
func (m *Member) SaveFixes() {
	for _, b := range m.own {
		if b.savedFixes != b.fixes {
			m.saveOwn(b)
		}
	}
}

// saveOwn stores the last ts and the fix, as a beacon followed by the position
// at full precision.
func (m *Member) saveOwn(b *beaconer) {
	fix := b.currentFix(&m.clock)
	value := appendField(nil, beacons.Beacon{TS: b.last.TS, Fix: fix}.Bytes())
	if fix != nil {
		value = binary.BigEndian.AppendUint64(value, math.Float64bits(fix.Lat))
		value = binary.BigEndian.AppendUint64(value, math.Float64bits(fix.Lon))
	}
	m.Put(ownKey(b.slot), value)
	b.savedFixes = b.fixes
}

func (m *Member) restoreOwn(state map[string][]byte) {
	for _, b := range m.own {
		r := reader{data: state[ownKey(b.slot)]}
		saved, err := beacons.Parse(r.field())
		if err != nil {
			continue
		}
		if b.last.TS, b.fix = saved.TS, saved.Fix; b.fix == nil {
			continue
		}
		if exact := (beacons.Position{Lat: math.Float64frombits(r.uint64()), Lon: math.Float64frombits(r.uint64())}); exact.Validate() == nil {
			b.fix.Position = exact
		}
		b.fixed, b.fixes, b.savedFixes = m.clock.moment(b.fix.Time), 1, 1
		b.reported = b.fixed
		// A new beacon would make a phone look alive. Tell its last one again.
		if b.slot != 0 && !b.fix.Time.After(saved.TS.Time()) {
			b.last = beacons.Beacon{Source: b.short, TS: saved.TS, Carried: true, Fix: b.fix}
			b.lastFixes, b.issued, b.saving, b.saved = 1, 1, 1, 1
			for i := range b.turns {
				b.turns[i].fixes = 1
			}
		}
	}
}

const viewPrefix = "crew/view/"

func viewKey(s beacons.Source) string { return fmt.Sprintf("%s%06x", viewPrefix, uint32(s)) }

// saveSighting stores a beacon, when its source was last heard, and how.
func (m *Member) saveSighting(s *sighting, source beacons.Source) {
	b := m.latest(source)
	value := binary.AppendUvarint(appendField(nil, b.Bytes()), uint64(timestamp(m.clock.dateOf(s.heard))))
	m.Put(viewKey(b.Source), append(value, s.via...))
}

func (m *Member) restoreView(state map[string][]byte) {
	for _, key := range slices.Sorted(maps.Keys(state)) {
		r := reader{data: state[key]}
		b, err := beacons.Parse(r.field())
		if !strings.HasPrefix(key, viewPrefix) || err != nil {
			continue
		}
		if m.accept(b, ""); m.latest(b.Source).TS == b.TS {
			s := m.sightings[b.Source]
			s.heard, s.via, s.advanced = m.clock.moment(timeOf(int64(r.uvarint()))), Via(r.rest()), 0
		}
	}
}
