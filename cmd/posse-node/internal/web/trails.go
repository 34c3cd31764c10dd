package web

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// What the map draws of each track. Unless a span is asked for, an import is drawn whatever its age.
const (
	trailSpan   = 24 * time.Hour
	trailPoints = 500
)

func (s *server) getTrails(w http.ResponseWriter, r *http.Request) error {
	span, err := spanOf(r)
	if err != nil {
		return err
	}
	now := cmp.Or(s.Node.Status().Date, time.Now())
	trails, err := s.trails(r.Context(), span, now)
	if err != nil {
		return err
	}
	point := func(f beacons.Fix) [3]float64 { return [3]float64{drawn(f.Lat), drawn(f.Lon), ageOf(f, now)} }
	segment := func(fixes []beacons.Fix) [][3]float64 { return each(fixes, point) }
	return reply(w, each(trails, func(t node.Trail) api.Trail {
		return api.Trail{ID: t.ID, Name: t.Name, Imported: t.Imported, Segments: each(t.Segments, segment)}
	}))
}

func (s *server) trails(ctx context.Context, span api.Span, now time.Time) ([]node.Trail, error) {
	return s.Node.TrailsFunc(ctx, func(t node.Track) (from, to time.Time) {
		if span.All() && !t.Imported {
			return now.Add(-trailSpan), time.Time{}
		}
		return span.From, span.To
	}, trailPoints)
}

// drawn rounds degrees to six decimals, a tenth of a metre. More would only lengthen an answer.
func drawn(degrees float64) float64 { return math.Round(degrees*1e6) / 1e6 }

// ageOf is in whole seconds, or -1 if the fix has no time.
func ageOf(f beacons.Fix, now time.Time) float64 {
	if f.Time.IsZero() {
		return -1
	}
	return math.Round(max(0, now.Sub(f.Time).Seconds()))
}
