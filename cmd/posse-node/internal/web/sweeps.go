package web

import (
	"context"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// Sweeps returns what was swept in a span of time, for each of some shapes and in their order.
// The node need not be running.
func Sweeps(_ context.Context, _ *node.Node, shapes []node.Shape, _ api.Span) ([]api.Sweep, error) {
	return each(shapes, func(s node.Shape) api.Sweep { return api.Sweep{ID: s.ID, SweepM: s.SweepM} }), nil
}

func (s *server) getSweeps(w http.ResponseWriter, r *http.Request) error { return unknownRoute(w, r) }
