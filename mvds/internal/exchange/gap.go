package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// gap is a span in which a neighbour may hold messages that we lack.
type gap struct {
	from   *contact
	set    *catalog.Set
	span   wire.Span
	theirs wire.Summary
	due    time.Duration // no pull before then
}

// The size of a filter. With the pull around it and our digest, the largest about fills a frame.
const (
	minFilterBytes = 4
	maxFilterBytes = 80
	// maxFiltered is the most messages in a filter. It leaves each six bits, so that
	// one missing message in 18 is passed over, until the next pull.
	maxFiltered = maxFilterBytes * 8 / 6
)

func (g gap) sameAs(other gap) bool {
	return g.from == other.from && g.set == other.set && g.span == other.span
}

// isOpen reports whether it is our turn to pull, given what we hold in the span. One that
// reaches back beyond our horizon never is: what we lack there may be what we have pruned.
func (g gap) isOpen(ours wire.Summary) bool {
	return g.theirs != ours && g.theirs.Count >= ours.Count && g.span.First >= g.set.Group.Horizon()
}

// size returns the fewest messages that we lack in an open gap.
func (g gap) size(ours wire.Summary) uint64 { return max(g.theirs.Count-ours.Count, 1) }

// worth weighs a gap by the messages that one pull would bring.
func (g gap) worth(ours wire.Summary) float64 {
	worth := float64(min(g.size(ours), maxAnswers))
	if ours.Count > maxFiltered { // They may be older than any in the filter.
		worth /= 10
	}
	return worth
}

// wait returns for how many frames no message must have arrived before a gap is
// pulled. A long filter for a few messages is not worth sending while others'
// pulls may bring them anyway, or the gap may grow.
func (g gap) wait(ours wire.Summary) float64 {
	if size := g.size(ours); size < maxAnswers/2 {
		return float64(min(ours.Count, maxFiltered)) / float64(size+1)
	}
	return 0
}

// pull returns the pull for a gap, and the IDs for its filter: those of the newest
// messages that we hold there.
func (g gap) pull() (pull wire.Pull, held []wire.ShortID) {
	pull = wire.Pull{Group: g.set.Group.ID, To: g.from.Name, Span: g.span, From: g.span.First}
	var oldest int64
	for e := range g.set.Newest(g.span) {
		if len(held) >= maxFiltered && e.Timestamp < oldest {
			pull.From = oldest
			break
		}
		held, oldest = append(held, e.ID.Short()), e.Timestamp
	}
	return pull, held
}

// filterSize returns the bytes for a filter of some IDs: one each, if there is room.
func filterSize(ids, room int) int {
	if ids == 0 {
		return 0
	}
	return max(min(ids, room, maxFilterBytes), minFilterBytes)
}
