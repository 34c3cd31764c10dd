package crew

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Assignment changes who searches a shape, and how. What is nil stays as it is.
type Assignment struct {
	// People are [Track.Key]s, as [Member.Searchers] gives them.
	People *[]string
	Status *Status
	SweepM *float64
}

// Status is how far the search of a shape has come.
type Status string

// statuses are in the order of their numbers, which the protocol fixes.
var statuses = []Status{"planned", "searching", "done"}

// The protocol fixes these.
const (
	defaultSweepM        = 20
	minSweepM, maxSweepM = 1, 1000
	sweepStepsPerM       = 10
	maxPeopleBytes       = 1200 // 133 members, or 57 phones
)

// assignmentValues returns what an assignment changes. With other people, a status that is given counts as a
// change even if it is the same, or a "done" that the last people have yet to bring in would become theirs.
func (ss *shapes) assignmentValues(id itemID, a Assignment) (fieldValues, error) {
	values := fieldValues{}
	if a.People != nil {
		if values[fieldPeople] = peopleBytes(*a.People); len(values[fieldPeople]) > maxPeopleBytes {
			return nil, fmt.Errorf("%d people are too many for one area or line", len(*a.People))
		}
	}
	values = ss.plan.changes(id, values)
	if a.Status != nil && (len(values) > 0 || *a.Status != parseStatus(ss.plan.value(id, fieldStatus).data)) {
		i := slices.Index(statuses, *a.Status)
		if i < 0 {
			return nil, fmt.Errorf("the status is planned, searching or done, not %.40q", *a.Status)
		}
		values[fieldStatus] = []byte{byte(i)}
	}
	if a.SweepM != nil && *a.SweepM != parseSweep(ss.plan.value(id, fieldSweep).data) {
		if err := checkSweep(*a.SweepM); err != nil {
			return nil, err
		}
		values[fieldSweep] = binary.AppendUvarint(nil, uint64(math.Round(*a.SweepM*sweepStepsPerM)))
	}
	return values, nil
}

func parseStatus(data []byte) Status { return statuses[(&reader{data: data}).byte()] }

func parseSweep(data []byte) float64 {
	if data == nil {
		return defaultSweepM
	}
	return float64((&reader{data: data}).uvarint()) / sweepStepsPerM
}

func checkSweep(widthM float64) error {
	if !(widthM >= minSweepM && widthM <= maxSweepM) {
		return fmt.Errorf("a sweep width is from %d to %d metres, not %v", minSweepM, maxSweepM, widthM)
	}
	return nil
}

// ownerIDBytes is the length of the [member.id] that starts a track's key, before it is spelt in hex.
const ownerIDBytes = 8

func peopleBytes(keys []string) []byte {
	b := []byte{}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		owner, _ := hex.DecodeString(key[:2*ownerIDBytes])
		b = appendField(append(b, owner...), []byte(key[2*ownerIDBytes:]))
	}
	return b
}

var sourceSuffix = regexp.MustCompile(`^(-[1-9][0-9]{0,2}(-[0-9a-f]{8})?)?$`)

func parsePeople(data []byte) (keys []string, _ error) {
	for r := (&reader{data: data, failed: len(data) > maxPeopleBytes}); len(r.data) > 0; {
		owner, suffix := r.bytes(ownerIDBytes), string(r.field())
		name, imported := strings.CutPrefix(suffix, importPrefix)
		if r.failed || imported && checkName(name) != nil || !imported && !sourceSuffix.MatchString(suffix) {
			return nil, errMalformed
		}
		keys = append(keys, hex.EncodeToString(owner)+suffix)
	}
	return keys, nil
}

// assigned describes, by name, the people in a value that has been checked. It leaves out a track that has been removed.
func (ss *shapes) assigned(people []byte) (all []Track) {
	keys, _ := parsePeople(people)
	for _, key := range keys {
		if t := ss.tracks.describe(ss.roster.shownID(key)); !t.Removed {
			all = append(all, t)
		}
	}
	sortByName(all, func(t Track) string { return t.Name })
	return all
}

// Searchers returns the keys of the tracks that some names or IDs stand for. Each is a person's, or else
// one that has a shape already, or else one of some others, such as those that were handed in.
func (m *Member) Searchers(names, others []string) (keys []string, _ error) {
	others = slices.Clone(others)
	for id := range m.plan.items {
		assigned, _ := parsePeople(m.plan.value(id, fieldPeople).data)
		others = append(others, assigned...)
	}
	others = slices.Compact(slices.Sorted(slices.Values(others)))
	for _, name := range names {
		s, err := m.roster.lookUp(name, m.lastActive)
		if err == nil {
			keys = append(keys, m.roster.shown(s).id())
			continue
		}
		i := slices.IndexFunc(others, func(key string) bool {
			t := m.Track(key)
			return key == name || t.Imported && !t.Removed && fold(t.Name) == fold(name)
		})
		if i < 0 {
			return nil, err
		}
		keys = append(keys, others[i])
	}
	return keys, nil
}
