package tracks

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// The gap rule's tuning.
const (
	maxSilence  = 5 * time.Minute
	missedFixes = 4 // in a row, make a gap in a sparse track
	minJumpM    = 1000
	minJumpMPS  = 150 // beyond any helicopter
)

// Rule says where a track's line ends. The zero value is for a person's track.
type Rule struct{ silence time.Duration }

// Gap reports whether nothing is known of the way from a to the next point, b,
// so that no line may join them: b begins a segment, or either is a poor fix, or
// too long a silence lies between them, or b is too far away to have been reached.
func (r Rule) Gap(a, b Point) bool {
	if b.Break || a.poor() || b.poor() {
		return true
	}
	if a.Time.IsZero() || b.Time.IsZero() {
		return false
	}
	elapsed := b.Time.Sub(a.Time)
	return elapsed > max(maxSilence, r.silence) || a.DistanceM(b.Position) > max(minJumpM, minJumpMPS*elapsed.Seconds())
}

func (p Point) poor() bool { return p.AccuracyM != nil && *p.AccuracyM > beacons.PoorAccuracyM }

// Pace learns how often an imported track has a point. A satellite messenger
// logs one every ten minutes, and that is no silence.
type Pace struct {
	last      time.Time
	intervals []time.Duration
}

// Add takes the track's next point.
func (p *Pace) Add(next Point) {
	if !next.Break && !p.last.IsZero() && next.Time.After(p.last) {
		p.intervals = append(p.intervals, next.Time.Sub(p.last))
	}
	p.last = next.Time
}

// Rule returns the rule that suits the points so far.
func (p *Pace) Rule() Rule {
	if len(p.intervals) == 0 {
		return Rule{}
	}
	slices.Sort(p.intervals)
	return Rule{missedFixes * p.intervals[(len(p.intervals)-1)/2]}
}
