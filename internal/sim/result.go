package sim

import (
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// Result is what a run measured. Its times are those of the simulated clock,
// whatever the radio.
type Result struct {
	// Score and Airtime are for the hour that follows the start.
	channel.Score
	// Airtime is that of all stations together, repeaters included.
	Airtime time.Duration
	// WorstHour is the most airtime that one member used in any rolling hour.
	WorstHour time.Duration

	// Minutes has the freshness of each scaled minute, from the start to the end
	// of the run, and WorstFreshness that of the worst five in a row. For
	// [Strangers] those are from minute 5.
	Minutes        []float64
	WorstFreshness float64

	// Spread is the time from the start until every member held all of the work's
	// texts or profiles, and Confirmed until every author also knew that. Like
	// the times below, they may be [Never].
	Spread, Confirmed time.Duration
	// SOS and NewText are the times from the sending until every member held it.
	SOS, NewText time.Duration
	// Took has the same for each of the work's texts or profiles.
	Took []time.Duration
	// Held is the share of (text or profile, other member) held at the end. It is
	// nil if there are none.
	Held *float64
	// Timely is the share held within five scaled minutes. It is nil except in [Chat].
	Timely *float64
}

// workResult returns the figures that cover the whole run.
func (r *run) workResult() Result {
	series, fromMinute := r.tally.Series(), 0
	if r.Workload == Strangers {
		fromMinute = 5
	}
	result := Result{
		Minutes: series.Minutes(), WorstFreshness: series.Worst(fromMinute),
		Spread: Never, Confirmed: Never, SOS: r.sos.took(), NewText: r.newText.took(),
	}
	if len(r.messages) == 0 {
		return result
	}
	result.Spread, result.Held = since(r.window.Start, r.spreadAt()), new(r.heldWithin(Never))
	if r.settled == len(r.messages) {
		result.Confirmed = r.confirmedAt - r.window.Start
	}
	if r.Workload == Chat {
		result.Timely = new(r.heldWithin(r.Scaled(5 * time.Minute)))
	}
	for _, m := range r.messages {
		result.Took = append(result.Took, m.took())
	}
	return result
}
