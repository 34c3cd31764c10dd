package crew

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// What is handed in never takes the place of something else with its name: it
// gets a number instead.

// maxNamesakes is the most numbers that imported tracks of one name can take.
const maxNamesakes = 100

// numbered returns the nth form of a name, cut to fit: "Clue", "Clue (2)" and so on.
func numbered(name string, n int) string {
	number := ""
	if n > 1 {
		number = fmt.Sprintf(" (%d)", n)
	}
	if room := MaxName - len(number); len(name) > room {
		name = strings.TrimSpace(strings.ToValidUTF8(name[:room], ""))
	}
	return name + number
}

// ImportTargets lists the tracks that may take what is handed in under a name,
// best first, given the keys that are in use. Each has that name or a numbered
// form of it, and is an import of ours or is new. A key is never used twice, so
// a new track may need [Member.RenameTrack] to get the name listed.
func (m *Member) ImportTargets(name string, inUse []string) ([]Track, error) {
	name, err := CleanName(name)
	if err != nil {
		return nil, err
	}
	taken, byName := map[string]bool{}, map[string][]Track{}
	for _, key := range inUse {
		taken[key] = true
		if t := m.Track(key); t.Imported && t.Ours && !t.Removed {
			byName[t.Name] = append(byName[t.Name], t)
		}
	}
	for key := range m.tracks.edits {
		taken[key] = true
	}
	var targets []Track
	for n := 1; n <= maxNamesakes; n++ {
		t := Track{Name: numbered(name, n), Imported: true, Ours: true}
		if held := byName[t.Name]; held != nil {
			targets = append(targets, held...)
			continue
		}
		for k := n; t.Key == "" || taken[t.Key]; k++ {
			t.Key = m.tracks.importKey(numbered(name, k))
		}
		targets, taken[t.Key] = append(targets, t), true
	}
	return targets, nil
}

// samePlaceM allows for the rounding of a marker that has been through other programs.
const samePlaceM = 1

// AddMarkers sets markers, and moves none. One whose name is taken by a marker
// elsewhere is numbered, and one that is there already is passed over. Names are
// cut to fit. It returns the name that each new marker got, and "" for the others.
func (m *Member) AddMarkers(markers []Marker) (names []string, err error) {
	held := places{}
	for _, marker := range m.Markers() {
		held[fold(marker.Name)] = marker
	}
	for _, marker := range markers {
		marker.Name = oneLine(marker.Name)
		if err := cmp.Or(marker.Validate(), checkName(numbered(marker.Name, 1))); err != nil {
			return nil, err
		}
		names = append(names, held.add(marker))
	}
	for i, name := range names {
		if name == "" {
			continue
		}
		if err := m.Mark(name, markers[i].Position); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func oneLine(name string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return norm.NFC.String(strings.Join(strings.FieldsFunc(name, blank), " "))
}

// places holds markers by folded name.
type places map[string]Marker

// add returns the name that it gave a marker, or "" if it has the marker already.
func (held places) add(marker Marker) string {
	for folded, other := range held {
		if other.DistanceM(marker.Position) < samePlaceM &&
			(folded == fold(numbered(marker.Name, 1)) || folded == fold(numbered(marker.Name, numberOf(other.Name)))) {
			return ""
		}
	}
	for n := 1; ; n++ {
		name := numbered(marker.Name, n)
		if _, taken := held[fold(name)]; !taken {
			held[fold(name)] = Marker{Name: name, Position: marker.Position}
			return name
		}
	}
}

// numberOf returns the number that [numbered] put at the end of a name, or 0.
func numberOf(name string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(name[strings.LastIndex(name, "(")+1:], ")"))
	return n
}
