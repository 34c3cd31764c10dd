package sim

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/rival"
)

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
	r, err := newRun(s)
	if err != nil {
		return Result{}, err
	}
	done := func() bool { return r.settle(r.clock.Now()) && r.sosHeld() && r.clock.Now() >= r.window.End }
	if err := r.until(ctx, done, progress); err != nil {
		return Result{}, err
	}
	result := r.workResult()
	r.clock.RunUntil(r.window.Stop) // The hour's last beacons are still on their way.
	result.Score, result.Airtime, result.WorstHour = r.tally.Score(), r.Airtime(r.window.Start, r.window.End), r.worstHour()
	return result, nil
}

// TimeSOS returns the [Result.SOS] of a scenario with an SOS. It costs less than
// [Run], since it stops as soon as everyone holds the call.
func TimeSOS(ctx context.Context, s Scenario) (time.Duration, error) {
	s.SOS = true
	r, err := newRun(s)
	if err != nil {
		return 0, err
	}
	err = r.until(ctx, r.sosHeld, nil)
	return r.sos.took(), err
}

func newRun(s Scenario) (*run, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	r := &run{Scenario: s, world: s.world(), window: s.window(), rand: channel.Rand(s.Seed, "work", 0)}
	r.tally = channel.NewTally(r.clock, s.Members, r.window)
	return r, r.begin()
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
	case Plan:
		return r.plan(p)
	case Removal, NewOperation:
		return r.handOver(p)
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

// until runs the clock to its limit, or until it is done, looking each scaled second.
func (r *run) until(ctx context.Context, done func() bool, progress func(float64)) error {
	second, limit := r.Scaled(time.Second), r.limit()
	for !done() && r.clock.Now()-r.window.Start < limit {
		if err := cmp.Or(r.err, ctx.Err()); err != nil {
			return err
		}
		if r.clock.RunUntil(r.clock.Now() + second); progress != nil && r.clock.Now()%(60*second) == 0 {
			progress(min(float64(r.clock.Now())/(float64(r.window.Start)+float64(limit)), 1))
		}
	}
	return r.err
}

func (r *run) sosHeld() bool { return r.sos == nil || r.sos.took() != Never }
