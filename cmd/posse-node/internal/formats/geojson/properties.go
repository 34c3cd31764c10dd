package geojson

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// properties gathers those of a feature.
type properties struct {
	content.Properties
	title, description string
	// CalTopo gives every feature a class, and an assignment a letter and a number.
	class, letter, number string
	// These have a value for each position, if they have any.
	times     []time.Time
	altitudes []float64
}

func (p *properties) read(s *scanner, key string) (err error) {
	switch key = strings.ToLower(key); key {
	case "coordinateproperties": // as togeojson writes
		return s.object(func(key string) error { return p.read(s, key) })
	case "times", "coordtimes":
		p.times = nil
		return s.array(func() error { return s.scalars(p.addTime) })
	case "altitudes_m":
		return s.array(func() error { return s.scalars(p.addAltitude) })
	}
	text, err := s.text()
	switch key {
	case "title":
		p.title = text
	case "label":
		p.title = cmp.Or(p.title, text)
	case "description", "desc":
		p.description = text
	case "class":
		p.class = text
	case "letter":
		p.letter = text
	case "number":
		p.number = text
	case "marker-symbol", "sym":
		if p.Symbol = text; text == "c:target1" { // CalTopo's target, which our export gives a start.
			p.Symbol = "start"
		}
	default:
		p.Set(key, text)
	}
	return err
}

func (p *properties) addTime(token json.Token) (err error) {
	if len(p.times) == content.MaxVertices {
		return content.ErrTooManyPoints
	}
	var t time.Time
	if ms, ok := token.(float64); ok && ms >= earliestMS {
		t = time.UnixMilli(int64(ms)).UTC()
	} else if token != nil {
		t, err = content.ParseTime(fmt.Sprint(token))
	}
	p.times = append(p.times, t)
	return err
}

func (p *properties) addAltitude(token json.Token) error {
	if len(p.altitudes) == content.MaxVertices {
		return content.ErrTooManyPoints
	}
	metres, known := token.(float64)
	if !known {
		metres = math.NaN()
	}
	p.altitudes = append(p.altitudes, metres)
	return nil
}

// isGrouping reports whether the feature is one by which CalTopo only sorts the others.
func (p *properties) isGrouping() bool { return p.class == "Folder" || p.class == "OperationalPeriod" }

// feature puts the properties together with the geometry.
func (p *properties) feature(parts []content.Part) (content.Feature, error) {
	f := content.Feature{Properties: p.Properties, Parts: parts}
	f.Name = cmp.Or(p.Name, p.title, p.letter+" "+p.number)
	if p.class == "" {
		p.description = content.PlainText(p.description) // CalTopo's are plain already, but one that came from KML is HTML.
	}
	f.Note = cmp.Or(p.Note, p.description)
	switch p.class {
	case "Clue":
		f.MarkerKind = "clue"
	case "AppTrack", "LiveTrack":
		f.Kind = "track"
	}
	if err := p.spread(parts); err != nil {
		return f, err
	}
	for i := range parts {
		part := &parts[i]
		if part.Form == content.Line && p.class != "Assignment" && slices.ContainsFunc(part.Vertices, isTimed) {
			part.Form = content.Trace
		}
		if p.Kind == "track" && len(part.Vertices) > 0 {
			part.Continues = isCut(part.Vertices[0])
			part.Vertices = slices.DeleteFunc(part.Vertices, isCut)
		}
	}
	return f, nil
}

// spread gives each position its time and altitude.
func (p *properties) spread(parts []content.Part) error {
	n := 0
	for _, part := range parts {
		for i := range part.Vertices {
			if n < len(p.times) {
				part.Vertices[i].Time = p.times[n]
			}
			if n < len(p.altitudes) {
				part.Vertices[i].AltitudeM = p.altitudes[n]
			}
			n++
		}
	}
	if p.times != nil && len(p.times) != n {
		return fmt.Errorf("it has %d times for %d positions", len(p.times), n)
	}
	return nil
}

func isTimed(v content.Vertex) bool { return !v.Time.IsZero() }

// isCut reports whether v is where our export cut a track at longitude 180, and no fix.
func isCut(v content.Vertex) bool { return math.Abs(v.Lon) == 180 && !isTimed(v) }
