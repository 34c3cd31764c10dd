package exchange

import (
	"math"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// gap is a span in which a neighbour may hold messages that we lack.
type gap struct {
	sizes  *pullSizes
	from   *contact
	set    *catalog.Set
	span   wire.Span
	theirs wire.Summary
	due    time.Duration // no pull before then
}

// pullSizes bound a pull and its answer.
type pullSizes struct {
	filterBytes int // the most in a filter
	bytesEach   int // of a filter for each ID, while there is room
	filtered    int // the most messages in a filter, but for those of one instant
	answers     int // the most messages in an answer,
	answerBytes int // which ends early once their bodies come to this
	waiting     int // the most that wait to answer all pullers
	endings     int // the most digests that wait to end answers; the oldest goes
}

const minFilterBytes = 4

var (
	// With the pull around it and our digest, the largest filter about fills a frame. It
	// leaves each message six bits, so that one in 18 that are missing is passed over, until
	// the next pull. More answers would be out of date by the time they left.
	radioPullSizes = pullSizes{filterBytes: 80, bytesEach: 1, filtered: 80 * 8 / 6, answers: 12, answerBytes: math.MaxInt, waiting: 12, endings: MaxEndings}
	// An answer takes five seconds at 100 kbit/s.
	wiredPullSizes = pullSizes{filterBytes: 64 << 10, bytesEach: 2, filtered: 4096, answers: 1024, answerBytes: 64 << 10, waiting: 16384, endings: 4096}
)

func (l *link) pullSizes() *pullSizes {
	if l.rules.SavesAirtime() {
		return &radioPullSizes
	}
	return &wiredPullSizes
}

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
	worth := float64(min(g.size(ours), uint64(g.sizes.answers)))
	if ours.Count > uint64(g.sizes.filtered) { // They may be older than any in the filter.
		worth /= 10
	}
	return worth
}

// wait returns for how many frames no message must have arrived before a gap is
// pulled. A long filter for a few messages is not worth sending while others'
// pulls may bring them anyway, or the gap may grow.
func (g gap) wait(ours wire.Summary) float64 {
	if size := g.size(ours); size < uint64(g.sizes.answers/2) {
		return float64(min(ours.Count, uint64(g.sizes.filtered))) / float64(size+1)
	}
	return 0
}

// pull returns the pull for a gap, and the IDs for its filter: those of the newest
// messages that we hold there.
func (g gap) pull() (pull wire.Pull, held []wire.ShortID) {
	pull = wire.Pull{Group: g.set.Group.ID, Heavy: g.set.Heavy(), To: g.from.Name, Span: g.span, From: g.span.First}
	var oldest int64
	for e := range g.set.Newest(g.span) {
		if len(held) >= g.sizes.filtered && e.Timestamp < oldest {
			pull.From = oldest
			break
		}
		held, oldest = append(held, e.ID.Short()), e.Timestamp
	}
	return pull, held
}

// filterSize returns the bytes for a filter of some IDs.
func (s *pullSizes) filterSize(ids, room int) int {
	if ids == 0 {
		return 0
	}
	return max(min(ids*s.bytesEach, room, s.filterBytes), minFilterBytes)
}
