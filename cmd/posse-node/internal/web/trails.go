package web

import (
	"cmp"
	"math"
	"net/http"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// What the map draws of each track. An import is drawn whatever its age.
const (
	trailSpan   = 24 * time.Hour
	trailPoints = 500
)

func (s *server) getTrails(w http.ResponseWriter, r *http.Request) error {
	now := cmp.Or(s.Node.Status().Date, time.Now())
	since := func(t node.Track) time.Time {
		if t.Imported {
			return time.Time{}
		}
		return now.Add(-trailSpan)
	}
	trails, err := s.Node.TrailsFunc(r.Context(), since, trailPoints)
	if err != nil {
		return err
	}
	// Six decimals are a tenth of a metre. More would only lengthen the answer.
	point := func(f beacons.Fix) [3]float64 {
		return [3]float64{math.Round(f.Lat*1e6) / 1e6, math.Round(f.Lon*1e6) / 1e6, ageOf(f, now)}
	}
	segment := func(fixes []beacons.Fix) [][3]float64 { return each(fixes, point) }
	return reply(w, each(trails, func(t node.Trail) api.Trail {
		return api.Trail{ID: t.ID, Name: t.Name, Imported: t.Imported, Segments: each(t.Segments, segment)}
	}))
}

// ageOf is in whole seconds, or -1 if the fix has no time.
func ageOf(f beacons.Fix, now time.Time) float64 {
	if f.Time.IsZero() {
		return -1
	}
	return math.Round(max(0, now.Sub(f.Time).Seconds()))
}
