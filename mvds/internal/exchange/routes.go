package exchange

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
)

// routes compares how well the sessions of all links reach a peer.
type routes struct{ tables []*neighbours }

func (r *routes) add(n *neighbours) { r.tables = append(r.tables, n) }

func (r *routes) remove(n *neighbours) {
	r.tables = slices.DeleteFunc(r.tables, func(other *neighbours) bool { return other == n })
}

// closerThan reports whether some session has p at less than a distance.
func (r *routes) closerThan(p *catalog.Peer, d Distance) bool {
	return slices.ContainsFunc(r.tables, func(n *neighbours) bool { return n.distance(p) < d })
}

// wired reports whether p is a neighbour on some link that is not a radio.
func (r *routes) wired(p *catalog.Peer) bool {
	return slices.ContainsFunc(r.tables, func(n *neighbours) bool { return n.rules != pacing.Radio && n.isNear(p) })
}
