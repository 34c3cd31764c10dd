package gpx

import (
	"cmp"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// maxWaypoints returns the most that become markers. A handheld receiver writes out
// every waypoint that it has ever held, and each would go to the whole crew by radio.
func (f *file) maxWaypoints() int {
	if f.ours {
		return content.MaxItems
	}
	return 100
}

// settle decides, once the whole file is read, what its routes and waypoints become.
func (f *file) settle() {
	tooMany := f.waypoints.Len() > f.maxWaypoints()
	if tooMany {
		f.Markers = nil
	}
	f.countRings()
	f.settleRoutes()
	switch reason := fmt.Sprintf("since at most %d in a file become markers", f.maxWaypoints()); {
	case !tooMany:
	case f.Tracks == nil:
		f.Tracks = []*content.Track{&f.waypoints}
		f.Notes.Count("Waypoints taken as unjoined points without names, "+reason, f.waypoints.Len())
	default:
		f.Notes.Count("Waypoints left out, "+reason, f.waypoints.Len())
	}
}

// settleRoutes makes a shape of each route whose type says which. The others are lines too, or the track of a file that has none.
func (f *file) settleRoutes() {
	hasTrack := f.Tracks != nil
	var shapes []content.Shape
	for _, route := range f.routes.Tracks {
		l := f.routeLabels[route]
		if !hasTrack && l.kind != "area" && l.kind != "line" {
			f.Tracks = append(f.Tracks, route)
			f.Notes.Count("Routes taken as the track, since the file has no other", 1)
			continue
		}
		s := content.Shape{Name: route.Name, Note: l.desc, Area: l.kind == "area"}
		for p := range route.Points {
			s.Points = append(s.Points, p.Position)
		}
		shapes = append(shapes, s)
	}
	if err := f.AddShapes(shapes...); err != nil {
		f.Notes.Count("Routes left out, since they are more than a plan can take from one file", len(shapes))
	}
}

// countRings tells of the tracks that may be areas, which is how CalTopo writes those in GPX.
func (f *file) countRings() {
	for _, track := range f.Tracks {
		var first, last beacons.Position
		timed := false
		for p := range track.Points {
			first, last, timed = cmp.Or(first, p.Position), p.Position, timed || !p.Time.IsZero()
		}
		if !timed && first == last && track.Len() > 3 {
			f.Notes.Count("Closed tracks with no times, which stay tracks; if they are areas, export them as GeoJSON or KML", 1)
		}
	}
}
