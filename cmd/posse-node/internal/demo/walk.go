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
	paceMPS  = 25  // some twenty times a real one
	stride   = 250 * time.Millisecond
)

// hut is where the gateway stands, at the origin of the air's flat map.
var hut = beacons.Position{Lat: 46.585, Lon: 7.961}

func position(p air.Place) beacons.Position {
	const degreeM = 111_195
	return beacons.Position{Lat: hut.Lat + p.NorthM/degreeM, Lon: hut.Lon + p.EastM/degreeM/math.Cos(hut.Lat*math.Pi/180)}
}

// walk moves the walkers until ctx ends.
func (c *Crew) walk(ctx context.Context) error {
	ticker := time.NewTicker(stride)
	defer ticker.Stop()
	for walkedM, strayedM := 0.0, 0.0; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		step := paceMPS * stride.Seconds()
		walkedM += step
		if c.straying.Load() {
			strayedM = min(strayedM+step, strayM)
		} else {
			strayedM = max(strayedM-step, 0)
		}
		if err := c.place(walkedM, strayedM); err != nil {
			return err
		}
	}
}

// place has the walkers sweep north and south in line abreast, with the first
// always in range of the hut.
func (c *Crew) place(walkedM, strayedM float64) error {
	err := errors.Join(c.gateway.stand(air.Place{}), c.base.stand(air.Place{EastM: -300, NorthM: -420}))
	first := air.Place{EastM: 220 + 90*math.Sin(walkedM/370), NorthM: -280 * math.Cos(walkedM/280)}
	for i, w := range c.walkers {
		at := air.Place{EastM: first.EastM + float64(i)*spacingM, NorthM: first.NorthM + 30*math.Sin(walkedM/90+2*float64(i))}
		if i == len(c.walkers)-1 {
			at.EastM += strayedM
		}
		err = errors.Join(err, w.stand(at))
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
		at := air.Place{EastM: 11 * along, NorthM: 420*math.Sin(along/55) + 45*math.Sin(along/4)}
		track = append(track, node.Point{Fix: beacons.Fix{Position: position(at), Time: began.Add(time.Duration(i) * 15 * time.Second)}})
	}
	_, err := c.base.Import(ctx, "Dog team", track)
	return errors.Join(err,
		c.base.Mark(ctx, "Last seen", position(air.Place{EastM: 760, NorthM: -400})),
		c.walkers[0].Mark(ctx, "Red glove", position(air.Place{EastM: 430, NorthM: 130})))
}
