package web

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// sweepLimit is how long one request may take to work out what was swept. A long range of time over a large plan
// could otherwise keep every other such request waiting. What it has done by then is kept for the next.
const sweepLimit = 30 * time.Second

// sweeping gives up on a route that works out what was swept, if it takes longer than limit.
func sweeping(limit time.Duration, next route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.URL.Query().Get("operation") != "" { // Only the owner may ask, and a past one keeps nothing for a second try.
			return next(w, r)
		}
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		err := next(w, r.WithContext(ctx))
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return refuse(http.StatusServiceUnavailable, "what was swept takes over %v to work out: ask again, or for a shorter range of time", limit)
		}
		return err
	}
}

// Sweeps returns what was swept in a span of time, for each of some shapes and in their order.
// The node need not be running.
func Sweeps(ctx context.Context, n *node.Node, shapes []node.Shape, span api.Span) ([]api.Sweep, error) {
	swept, err := n.Sweeps(ctx, shapes, span.From, span.To)
	if err != nil {
		return nil, err
	}
	point := func(p beacons.Position) [2]float64 { return [2]float64{drawn(p.Lat), drawn(p.Lon)} }
	strip := func(line []beacons.Position) [][2]float64 { return each(line, point) }
	all := make([]api.Sweep, len(shapes))
	for i, s := range shapes {
		if all[i] = (api.Sweep{ID: s.ID, SweepM: s.SweepM, Strips: each(swept[i].Strips, strip)}); s.Area {
			all[i].Swept = new(math.Round(swept[i].Share*1e6) / 1e6)
		}
	}
	return all, nil
}

func getSweeps(n *node.Node, w http.ResponseWriter, r *http.Request) error {
	span, err := spanOf(r)
	if err != nil {
		return err
	}
	assigned := slices.DeleteFunc(n.Plan(), func(s node.Shape) bool { return len(s.Assigned) == 0 })
	sweeps, err := Sweeps(r.Context(), n, assigned, span)
	if err != nil {
		return err
	}
	return reply(w, sweeps)
}
