package catalog

import (
	"math"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// A peer that has pruned a group has a horizon: the earliest timestamp that it still
// takes. An older message is never owed to it, and it does not hold one by that.

// NoHorizon is the horizon of a peer that takes everything.
const NoHorizon = math.MinInt64

// Horizon returns our own horizon.
func (g *Group) Horizon() int64 { return g.horizon }

// HorizonOf returns what we know of another peer's.
func (g *Group) HorizonOf(p *Peer) int64 {
	if horizon, ok := g.horizons[p]; ok {
		return horizon
	}
	return NoHorizon
}

// Prune moves our horizon on, if it is earlier, and forgets the stored entries
// before it. It returns their Seqs.
func (c *Catalog) Prune(g *Group, horizon int64) (removed []Seq) {
	if g.horizon = max(g.horizon, horizon); g.horizon == NoHorizon {
		return nil
	}
	if removed = c.removeWithin(g, wire.Span{First: wire.AllTime.First, Last: g.horizon - 1}); len(removed) > 0 {
		g.forgetRemovedVersions()
	}
	return removed
}

// SetHorizonOf records a peer's horizon, and reports whether that is a change.
func (g *Group) SetHorizonOf(p *Peer, horizon int64) bool {
	old := g.HorizonOf(p)
	if horizon == old {
		return false
	}
	g.horizons[p] = horizon
	between, by := wire.Span{First: old, Last: horizon - 1}, 1
	if horizon < old {
		between, by = wire.Span{First: horizon, Last: old - 1}, -1
	}
	for _, set := range g.Sets() {
		state := set.of(p)
		state.frontier = nil
		set.Each(between, func(e *Entry) {
			if !p.Holds(e) {
				state.settled += by
			}
		})
	}
	return true
}

// Wants reports whether e is within p's horizon.
func (p *Peer) Wants(e *Entry) bool {
	g := e.Set.Group
	return len(g.horizons) == 0 || e.Timestamp >= g.HorizonOf(p)
}
