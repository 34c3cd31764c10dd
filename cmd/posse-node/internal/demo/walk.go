package demo

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
)

const (
	rangeM   = 520
	spacingM = 410 // between walkers, and the width of a sector
	strayM   = 200 // how far the last one may leave the line
	strayMPS = 35
	stride   = 250 * time.Millisecond

	passesPerSector = 12
	// The walkers take this long to cross a sector, which is three times as fast as in the morning.
	passTime = 100 * time.Second
)

// morningPasses is how often each walker has crossed their sector when the demo begins. They differ
// by two or not at all, so that all walk the same way and each stays in range of the next.
var morningPasses = [...]float64{2.45, 4.45, 4.45, 2.45}

func sectorOf(walker int) sector { return belowRoad(float64(walker - 2)) }

// sweep returns where someone is after some passes to and fro. They work north in some
// number of passes, and then south again.
func (s sector) sweep(passes, toFinish float64) air.Place {
	toAndFro := func(x float64) float64 { return math.Abs(math.Remainder(x, 2)) }
	whole, part := math.Modf(passes)
	across := toAndFro(whole + smoothstep(0, 1, part))
	up := toAndFro((whole + smoothstep(0, 0.12, part)/2 + smoothstep(0.88, 1, part)/2) / toFinish)
	// Nobody walks straight.
	return s.at(between(0.06, 0.94, across), between(0.02, 0.98, up)+0.012*noise(6*passes, 7*s.west))
}

// walk moves the walkers until ctx ends.
func (c *Crew) walk(ctx context.Context) error {
	ticker := time.NewTicker(stride)
	defer ticker.Stop()
	for began, strayedM := time.Now(), 0.0; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		step := strayMPS * stride.Seconds()
		if c.straying.Load() {
			strayedM = min(strayedM+step, strayM)
		} else {
			strayedM = max(strayedM-step, 0)
		}
		if err := c.place(time.Since(began), strayedM); err != nil {
			return err
		}
	}
}

// place has everyone with a radio sweep their own sector.
func (c *Crew) place(elapsed time.Duration, strayedM float64) error {
	err := c.base.stand(air.Place{EastM: -60, NorthM: -90}) // apart from the hut's marker
	for i, m := range c.line {
		at := walkerAt(i, elapsed)
		if m == c.stray() {
			at.EastM += strayedM
		}
		err = errors.Join(err, m.stand(at))
	}
	return err
}

func walkerAt(i int, elapsed time.Duration) air.Place {
	return sectorOf(i).sweep(morningPasses[i]+elapsed.Seconds()/passTime.Seconds(), passesPerSector)
}

// stand moves a member's radio, and gives its node the fix, as a receiver would.
func (m *member) stand(at air.Place) error {
	if m.radio != nil {
		m.radio.Move(at)
	}
	return m.Report(beacons.Fix{Position: position(at)})
}
