package crew

import (
	"encoding/binary"
	"fmt"
	"math"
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
	// ID never changes.
	ID         string
	Kind, Note string
}

// markers keeps the newest edit of each marker, deletions included.
type markers struct {
	clock     *clock
	publisher *publisher
	roster    *roster

	byName map[string]storedMarker // by folded name
	// revisions are the edits of markers whose versions have run out.
	revisions map[string]editHistory[storedMarker]
}

func newMarkers(clock *clock, publisher *publisher, roster *roster) *markers {
	return &markers{
		clock: clock, publisher: publisher, roster: roster,
		byName: map[string]storedMarker{}, revisions: map[string]editHistory[storedMarker]{},
	}
}

// markerEdit is the content of a message that sets or deletes a marker. Any
// member may make one.
type markerEdit struct {
	// version is the time, or one more than the last version if that is higher. So
	// an edit beats all that its author had seen, and of two concurrent edits the
	// later wins.
	version uint64
	deleted bool
	at      beacons.Position
	name    string
}

type storedMarker struct {
	markerEdit
	author *member
	time   time.Time
}

// stepsPerDegree is the precision of a marker's position. The protocol fixes it.
const stepsPerDegree = 1e7

func (e markerEdit) bytes() []byte {
	b := append(binary.AppendUvarint(nil, e.version), flag(e.deleted))
	for _, degrees := range []float64{e.at.Lat, e.at.Lon} {
		b = binary.BigEndian.AppendUint32(b, uint32(int32(math.Round(degrees*stepsPerDegree))))
	}
	return append(b, e.name...)
}

func parseMarker(r *reader) (markerEdit, error) {
	degrees := func() float64 { return float64(int32(binary.BigEndian.Uint32(r.bytes(4)))) / stepsPerDegree }
	e := markerEdit{version: r.uvarint(), deleted: r.byte() != 0}
	e.at.Lat, e.at.Lon, e.name = degrees(), degrees(), string(r.rest())
	if err := e.at.Validate(); err != nil {
		return e, err
	}
	return e, checkName(e.name)
}

// markerVerdict keeps the highest version of each marker, whoever wrote it.
func markerVerdict(_ message, e markerEdit) (mvds.Verdict, error) {
	return mvds.Verdict{Key: verdictKey(kindMarker, []byte(fold(e.name))), Version: e.version}, nil
}

func (ms *markers) apply(msg message, e markerEdit) {
	ms.byName[fold(e.name)] = storedMarker{e, msg.author, msg.time()}
}

func (ms *markers) set(name string, at beacons.Position) error {
	name, err := CleanName(name)
	if err != nil {
		return err
	}
	if err := at.Validate(); err != nil {
		return err
	}
	return ms.post(markerEdit{name: name, at: at})
}

func (ms *markers) remove(name string) error {
	held, ok := ms.current(fold(name))
	if !ok || held.deleted {
		return fmt.Errorf("there is no marker called %q", name)
	}
	return ms.post(markerEdit{name: held.name, at: held.at, deleted: true})
}

// post gives an edit its version, and posts it.
func (ms *markers) post(e markerEdit) error {
	last := ms.byName[fold(e.name)].version
	if last == math.MaxUint64 {
		return ms.postRevision(e)
	}
	e.version = max(last+1, uint64(timestamp(ms.clock.date())))
	_, err := ms.publisher.post(kindMarker, e.bytes())
	return err
}

func (ms *markers) list() []Marker {
	var all []Marker
	for _, name := range sortedKeys(ms.byName) {
		if held, _ := ms.current(name); !held.deleted {
			all = append(all, Marker{Name: held.name, Position: held.at, By: ms.roster.name(held.author), Time: held.time})
		}
	}
	return all
}
