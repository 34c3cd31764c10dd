package demo

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/node"
)

const (
	rangeM   = 450
	spacingM = 410 // between walkers
	strayM   = 120 // how much further the last one may go
	strayMPS = 25
	stride   = 250 * time.Millisecond
)

// hut is where the base stands, at the origin of the air's flat map.
var hut = beacons.Position{Lat: 46.585, Lon: 7.961}

func position(p air.Place) beacons.Position {
	const degreeM = 111_195
	return beacons.Position{Lat: hut.Lat + p.NorthM/degreeM, Lon: hut.Lon + p.EastM/degreeM/math.Cos(hut.Lat*math.Pi/180)}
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
		if err := c.place(walkedM(time.Since(began)), strayedM); err != nil {
			return err
		}
	}
}

// walkedM is how far the line has come. It sets off fast, so that there are soon
// trails to see, and eases to a walk, so that it stays near the hut.
func walkedM(elapsed time.Duration) float64 {
	const dashM, easeS, walkMPS = 800, 30, 1.4
	return dashM*(1-math.Exp(-elapsed.Seconds()/easeS)) + walkMPS*elapsed.Seconds()
}

// place has everyone with a radio sweep north, in line abreast.
func (c *Crew) place(walkedM, strayedM float64) error {
	err := c.base.stand(air.Place{})
	for i, m := range c.line {
		at := air.Place{
			EastM:  float64(i)*spacingM + 60*math.Sin(walkedM/170),
			NorthM: 120 + walkedM + 30*math.Sin(walkedM/90+2*float64(i)),
		}
		if m == c.stray() {
			at.EastM += strayedM
		}
		err = errors.Join(err, m.stand(at))
	}
	return err
}

// stand moves a member's radio, and gives its node the fix, as a receiver would.
func (m *member) stand(at air.Place) error {
	if m.radio != nil {
		m.radio.Move(at)
	}
	return m.Report(beacons.Fix{Position: position(at)})
}

// furnish gives the map what a morning's search would have left on it.
func (c *Crew) furnish(ctx context.Context) error {
	var track []node.Point
	began := time.Now().Add(-time.Hour)
	for i := range 100 {
		along := float64(i)
		at := air.Place{EastM: 14 * along, NorthM: 620*math.Sin(along/55) + 45*math.Sin(along/4)}
		track = append(track, node.Point{Fix: beacons.Fix{Position: position(at), Time: began.Add(time.Duration(i) * 15 * time.Second)}})
	}
	_, err := c.base.Import(ctx, "Dog team", track)
	return errors.Join(err,
		c.base.Mark(ctx, "Last seen", position(air.Place{EastM: 1020, NorthM: 60})),
		c.line[1].Mark(ctx, "Red glove", position(air.Place{EastM: 590, NorthM: 330})))
}
