package gps

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/posse-mesh/posse/internal/tracks"
)

const (
	// MaxWaypoints is the most of one file that become markers. Each goes to the
	// whole crew by radio too, where a hundred take about an hour.
	MaxWaypoints = 100
	// maxLogs is the most tracks and routes in one file.
	maxLogs = 10_000
)

// gpx gathers what a GPX file holds.
type gpx struct {
	Track
	routes    []*tracks.Log
	places    tracks.Log // every waypoint, unjoined
	points    int
	described int // waypoints with remarks
	// The next point begins a track or route, or a segment.
	newLog, newSegment bool
}

// readGPX goes by local names alone, as real files get namespaces and versions wrong.
func readGPX(r io.Reader) (Track, error) {
	var g gpx
	for t := newTokens(r); ; {
		token, err := t.next()
		if element, ok := token.(xml.StartElement); ok {
			err = g.begin(t, element)
		}
		if g.CutOff = errors.Is(err, errCutOff); g.CutOff || errors.Is(err, io.EOF) {
			return g.finish()
		} else if err != nil {
			return Track{}, err
		}
	}
}

func (g *gpx) begin(t *tokens, element xml.StartElement) error {
	switch kind := element.Name.Local; {
	case t.depth == 1 && kind != "gpx":
		return fmt.Errorf("this is <%.40s>, not GPX: save it as GPX first", kind)
	case kind == "trk" || kind == "rte":
		g.newLog, g.newSegment = true, true
	case kind == "trkseg":
		g.newSegment = true
	case kind == "trkpt" || kind == "rtept" || kind == "wpt":
		line := t.line()
		raw, err := readPoint(t, element)
		if err != nil {
			return err
		}
		if err := g.add(kind, raw); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	return nil
}

func (g *gpx) add(kind string, raw gpxPoint) error {
	fix, err := raw.fix()
	if errors.Is(err, errNoFix) {
		g.Skipped++
		return nil
	} else if err != nil {
		return err
	}
	if kind == "wpt" {
		if strings.TrimSpace(raw.Remarks) != "" {
			g.described++
		}
		if len(g.Waypoints) < MaxWaypoints {
			name := fmt.Sprintf("%.256s", strings.TrimSpace(raw.Name)) // Beyond what a marker keeps.
			g.Waypoints = append(g.Waypoints, Waypoint{name, fix})
		}
		return g.places.Add(tracks.Point{Fix: fix, Break: true})
	}
	logs := &g.routes
	if kind == "trkpt" {
		logs = &g.Logs
		if g.points++; g.points > tracks.MaxImportPoints {
			return errTooManyPoints
		}
	}
	if g.newLog || len(*logs) == 0 {
		if len(*logs) == maxLogs {
			return fmt.Errorf("over the limit of %d tracks or routes", maxLogs)
		}
		*logs = append(*logs, new(tracks.Log))
	}
	p := tracks.Point{Fix: fix, Break: g.newSegment}
	g.newLog, g.newSegment = false, false
	return (*logs)[len(*logs)-1].Add(p)
}

func (g *gpx) finish() (Track, error) {
	if g.CutOff {
		g.Notes = append(g.Notes, "The file is cut off. Every whole point before the cut was read.")
	}
	g.note("Points at 0,0, left out", g.Skipped)
	if g.Logs == nil {
		g.Logs = g.routes
		g.note("Routes taken as the track, since the file has no other", len(g.routes))
	} else {
		g.note("Routes left out, since the file has a track", len(g.routes))
	}
	switch tooMany := fmt.Sprintf("since at most %d in a file become markers", MaxWaypoints); {
	case g.places.Len() <= MaxWaypoints:
		g.note("Waypoints whose descriptions were left out", g.described)
	case g.Logs == nil:
		g.Logs, g.Waypoints = []*tracks.Log{&g.places}, nil
		g.note("Waypoints taken as unjoined points without names, "+tooMany, g.places.Len())
	default:
		g.Waypoints = nil
		g.note("Waypoints left out, "+tooMany, g.places.Len())
	}
	switch {
	case g.Logs != nil || g.Waypoints != nil:
		return g.Track, nil
	case g.CutOff:
		return Track{}, errors.New("it is cut off before its first whole point")
	}
	return Track{}, errors.New("it has no track, route or waypoint with a position")
}
