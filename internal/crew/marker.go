package crew

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// Marker is a named place that the whole crew shares.
type Marker struct {
	Name string
	beacons.Position
	// By is who last set it, and Time when, or zero.
	By   string
	Time time.Time
}

// marker is one version of a Marker. Anyone may make the next. The version is
// the time, or one more than the last if that is higher: so an edit beats all
// that its author had seen, and of two made apart the later wins.
type marker struct {
	Marker
	version uint64
	deleted bool
	author  *member
}

const markerSteps = 1e7 // in a degree

func parseMarker(r *reader) (marker, error) {
	degrees := func() float64 { return float64(int32(binary.BigEndian.Uint32(r.bytes(4)))) / markerSteps }
	k := marker{version: r.uvarint(), deleted: r.byte() != 0}
	k.Lat, k.Lon, k.Name = degrees(), degrees(), string(r.rest())
	if err := k.Validate(); err != nil {
		return k, err
	}
	return k, checkName(k.Name)
}

func (k marker) verdict(*Member, *member, uint64) mvds.Verdict {
	return mvds.Verdict{Key: keyOf(kindMarker, []byte(fold(k.Name))), Version: k.version}
}

func (k marker) apply(m *Member, author *member, _ uint64, r mvds.Record) {
	k.author, k.Time = author, timeOf(r.Timestamp)
	m.markers[fold(k.Name)] = k
}

// Mark sets or moves a marker. Names that differ only in case are one marker.
func (m *Member) Mark(name string, at beacons.Position) error {
	name, err := CleanName(name)
	if err != nil {
		return err
	}
	if err := at.Validate(); err != nil {
		return err
	}
	return m.postMarker(Marker{Name: name, Position: at}, false)
}

// Unmark deletes a marker.
func (m *Member) Unmark(name string) error {
	k, ok := m.markers[fold(name)]
	if !ok || k.deleted {
		return fmt.Errorf("there is no marker called %q", name)
	}
	return m.postMarker(k.Marker, true)
}

func (m *Member) postMarker(k Marker, deleted bool) error {
	if m.markers[fold(k.Name)].version == math.MaxUint64 {
		return fmt.Errorf("marker %q has run out of versions; use another name", k.Name)
	}
	version := max(m.markers[fold(k.Name)].version+1, uint64(timestamp(m.clock.date())))
	content := append(binary.AppendUvarint(nil, version), flag(deleted))
	for _, degrees := range []float64{k.Lat, k.Lon} {
		content = binary.BigEndian.AppendUint32(content, uint32(int32(math.Round(degrees*markerSteps))))
	}
	_, err := m.post(kindMarker, append(content, k.Name...))
	return err
}

// Markers lists the markers by name.
func (m *Member) Markers() []Marker {
	var all []Marker
	for _, name := range slices.Sorted(maps.Keys(m.markers)) {
		if k := m.markers[name]; !k.deleted {
			k.By = m.name(k.author)
			all = append(all, k.Marker)
		}
	}
	return all
}
