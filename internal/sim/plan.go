package sim

import (
	"cmp"
	"fmt"
	"math"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// plan has a random member draw all the areas at the start.
func (r *run) plan(p posse) error {
	author := r.rand.IntN(r.Members)
	h := p.hosts[author]
	var unsent []*message
	for n := range cmp.Or(r.Areas, 30) {
		outline, err := r.octagon(n).Fit()
		if err != nil {
			return err
		}
		area := r.expect(author, 0)
		r.at(area.sent, func() (err error) {
			unsent = append(unsent, area)
			h.Do(func() {
				_, err = h.Member.EditShape(crew.ShapeEdit{Name: fmt.Sprint("Segment ", n+1), Outline: &outline})
			})
			return err
		})
	}
	onCommit(h, func(b mvds.Batch) {
		for _, record := range b.Add {
			if len(unsent) > 0 {
				p.follow(unsent[0], record.ID)
				unsent = unsent[1:]
			}
		}
	})
	return p.startAcquainted()
}

// octagon returns the nth of some uneven areas, each about 700 m across, that lie six in a row.
func (r *run) octagon(n int) crew.Outline {
	o := crew.Outline{Area: true}
	for corner := range 8 {
		north, east := math.Sincos(float64(corner) * math.Pi / 4)
		size := 0.8 + 0.4*r.rand.Float64()
		o.Points = append(o.Points, beacons.Position{
			Lat: 46.5 + 0.0032*(float64(2*(n/6))+size*north), Lon: 8 + 0.0046*(float64(2*(n%6))+size*east),
		})
	}
	return o
}
