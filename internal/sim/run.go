package sim

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/rival"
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

// run is a scenario in progress.
type run struct {
	Scenario
	world
	ledger
	window channel.Window
	tally  *channel.Tally
	rand   *rand.Rand // for the workload, and the same for every protocol

	sos, newText *message
	err          error
}

// Run simulates a crew that sends beacons and does a workload. It goes on for an
// hour, and then until the work is confirmed or [Scenario.For] has passed.
// progress, if not nil, is given the share done of the longest that the run may
// take, after each scaled minute.
func Run(ctx context.Context, s Scenario, progress func(done float64)) (Result, error) {
	if err := s.validate(); err != nil {
		return Result{}, err
	}
	r := &run{Scenario: s, world: s.world(), window: s.window(), rand: channel.Rand(s.Seed, "work", 0)}
	r.tally = channel.NewTally(r.clock, s.Members, r.window)
	if err := r.begin(); err != nil {
		return Result{}, err
	}

	second, limit := s.Scaled(time.Second), r.limit()
	for !r.over(limit) {
		if err := cmp.Or(r.err, ctx.Err()); err != nil {
			return Result{}, err
		}
		if r.clock.RunUntil(r.clock.Now() + second); progress != nil && r.clock.Now()%(60*second) == 0 {
			progress(min(float64(r.clock.Now())/(float64(r.window.Start)+float64(limit)), 1))
		}
	}
	result := r.workResult()
	r.clock.RunUntil(r.window.Stop) // The hour's last beacons are still on their way.
	result.Score, result.Airtime, result.WorstHour = r.tally.Score(), r.Airtime(r.window.Start, r.window.End), r.worstHour()
	return result, nil
}

// begin starts the crew and plans its work.
func (r *run) begin() error {
	beacons := rival.Beacons{
		Interval: cmp.Or(r.Interval, r.Scaled(time.Minute)), FreshFor: r.window.FreshFor,
		Made: r.tally.Made, Delivered: r.tally.Delivered,
	}
	switch r.Protocol {
	case Meshtastic:
		m := rival.NewMeshtastic(r.Channel, r.members)
		m.Trackers = r.Trackers
		m.Beacon(beacons)
		r.talk(func(text *message, words string) error {
			m.Broadcast(text.author, words, func(member int) { text.hold(member, r.clock.Now()) })
			return nil
		})
	case Flood:
		rival.Flood(r.Channel, r.members, beacons)
	case Posse:
		return r.beginPosse()
	}
	return nil
}

func (r *run) beginPosse() error {
	interval := r.Interval
	if minute := r.Scaled(time.Minute); minute != time.Minute {
		interval = cmp.Or(interval, minute)
	}
	p := r.posse(interval)
	p.score(r.tally)
	p.noteHolders()
	if r.SOS {
		r.raiseSOS(p)
	}
	switch r.Workload {
	case Strangers:
		r.strangers(p)
		return nil
	case Backlog:
		return r.backlog(p)
	default:
		r.talk(p.send)
		return p.startAcquainted()
	}
}

// limit returns the longest that the run may go on after the start. A rival
// repairs nothing, so it has nothing to wait for.
func (r *run) limit() time.Duration {
	hour := r.window.End - r.window.Start
	if r.Protocol != Posse || len(r.messages) == 0 && !r.SOS {
		return hour
	}
	return max(cmp.Or(r.For, 3*hour), hour)
}

func (r *run) over(limit time.Duration) bool {
	now := r.clock.Now()
	done := r.settle(now) && (!r.SOS || r.sos.took() != Never)
	return done && now >= r.window.End || now-r.window.Start >= limit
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
