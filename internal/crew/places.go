package crew

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// namedPlaces keeps the newest place of each name, deletions included. Every release shows these as markers.
type namedPlaces struct {
	clock *clock

	byName map[string]storedPlace // by folded name
	// revisions are the edits of names whose versions have run out.
	revisions map[string]editHistory[storedPlace]
}

func newNamedPlaces(clock *clock) *namedPlaces {
	return &namedPlaces{clock: clock, byName: map[string]storedPlace{}, revisions: map[string]editHistory[storedPlace]{}}
}

// placeEdit is the content of a message that sets or deletes a name's place. Any member may make one.
type placeEdit struct {
	// version goes by the time, and is above the last. So an edit beats all that its
	// author had seen, and of two concurrent edits the later wins.
	version uint64
	deleted bool
	at      beacons.Position
	name    string
}

type storedPlace struct {
	placeEdit
	author writer
	time   time.Time
}

// stepsPerDegree is the precision of a marker's position. The protocol fixes it.
const stepsPerDegree = 1e7

func (e placeEdit) bytes() []byte {
	b := append(binary.AppendUvarint(nil, e.version), flag(e.deleted))
	for _, degrees := range []float64{e.at.Lat, e.at.Lon} {
		b = binary.BigEndian.AppendUint32(b, uint32(int32(math.Round(degrees*stepsPerDegree))))
	}
	return append(b, e.name...)
}

func parsePlace(r *reader) (placeEdit, error) {
	degrees := func() float64 { return float64(int32(binary.BigEndian.Uint32(r.bytes(4)))) / stepsPerDegree }
	e := placeEdit{version: r.uvarint(), deleted: r.byte() != 0}
	e.at.Lat, e.at.Lon, e.name = degrees(), degrees(), string(r.rest())
	if err := e.at.Validate(); err != nil {
		return e, err
	}
	return e, checkName(e.name)
}

// placeVerdict keeps the highest version of each name, whoever wrote it.
func placeVerdict(_ message, e placeEdit) (mvds.Verdict, error) {
	return mvds.Verdict{Key: verdictKey(kindMarker, []byte(fold(e.name))), Version: e.version}, nil
}

func (ps *namedPlaces) apply(msg message, e placeEdit) {
	ps.byName[fold(e.name)] = storedPlace{e, msg.writer(), msg.time()}
}

func (ps *namedPlaces) all() (all []storedPlace) {
	for _, name := range sortedKeys(ps.byName) {
		p, _ := ps.current(ps.byName[name].name)
		all = append(all, p)
	}
	return all
}

// placeTag tells apart the markers that have had one name. It lies in the middle of a version, below
// the time. A release that knows no tags makes an edit by adding 1, and so keeps it. A version
// that is only a time has the tag 0.
type placeTag uint32

// The protocol fixes where a version's parts begin.
const (
	tagShift  = 12
	timeShift = 32
	maxTag    = 1<<(timeShift-tagShift) - 1
)

// newPlaceTag makes a tag other than 0 of any number.
func newPlaceTag(n uint64) placeTag { return placeTag(1 + n%maxTag) }

// placeRef is what a place says of the marker that it belongs to.
type placeRef struct {
	name string // folded
	tag  placeTag
}

func (e placeEdit) ref() placeRef {
	if e.version>>timeShift == 0 {
		return placeRef{name: fold(e.name)}
	}
	return placeRef{fold(e.name), placeTag(e.version >> tagShift & maxTag)}
}

// id returns the ID of the marker that was made with this name and tag.
func (ref placeRef) id() itemID {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint32(nil, uint32(ref.tag)), ref.name...))
	return itemID(sum[:])
}

// nextVersion returns a version that has a tag, and beats both a given one and the name's current one.
// Only a person's edit goes by the time, so that the others yield to it.
func (ps *namedPlaces) nextVersion(name string, tag placeTag, above uint64, from editOrigin) uint64 {
	last, now := max(above, ps.byName[fold(name)].version), uint64(0)
	if from == fromPerson {
		now = min(uint64(timestamp(ps.clock.date())), math.MaxUint32)
	}
	switch {
	case tag == 0 && last < math.MaxUint32:
		return max(last+1, now)
	case last>>timeShift < math.MaxUint32:
		return max(last>>timeShift+1, now)<<timeShift | uint64(tag)<<tagShift
	}
	return min(last, math.MaxUint64-1) + 1
}

// usable returns the tag that a name's next version will have. It is the one wanted, unless the
// name's versions are too high to leave a choice.
func (ps *namedPlaces) usable(name string, tag placeTag) placeTag {
	return placeEdit{version: ps.nextVersion(name, tag, 0, fromPerson)}.ref().tag
}
