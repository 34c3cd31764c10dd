package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// features streams a GeoJSON FeatureCollection, a feature a line.
type features struct {
	w     *bufio.Writer
	begun bool
}

func beginFeatures(w *bufio.Writer) *features {
	fmt.Fprint(w, `{"type":"FeatureCollection","features":[`)
	return &features{w: w}
}

// begin writes a feature up to the type of its geometry.
func (f *features) begin() {
	if f.begun {
		fmt.Fprint(f.w, ",")
	}
	f.begun = true
	fmt.Fprint(f.w, "\n"+`{"type":"Feature","geometry":{"type":`)
}

// beginShape writes a feature up to its properties. It does not cut the shape at longitude 180.
func (f *features) beginShape(s Shape) {
	var positions []string
	for _, p := range s.outline() {
		positions = append(positions, coordinates(p))
	}
	geometry := `"LineString","coordinates":[%s]},"properties":`
	if s.Kind == api.Area {
		geometry = `"Polygon","coordinates":[[%s]]},"properties":`
	}
	f.begin()
	fmt.Fprintf(f.w, geometry, strings.Join(positions, ","))
}

func (f *features) end() error {
	_, err := fmt.Fprint(f.w, "\n]}\n")
	return err
}

func coordinates(p beacons.Position) string { return "[" + decimal(p.Lon) + "," + decimal(p.Lat) + "]" }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}

func quoteOrNull(text string) string {
	if text == "" {
		return "null"
	}
	return quote(text)
}

func quoteAll(texts []string) string {
	quoted, _ := json.Marshal(append([]string{}, texts...)) // nor can a list of them
	return string(quoted)
}
