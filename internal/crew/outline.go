package crew

import (
	"errors"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/geometry"
)

// Outline is the ground that a shape covers.
type Outline struct {
	// Area means that the points are corners, of which the last is joined to the first.
	Area   bool
	Points []beacons.Position
}

// Our tuning.
const (
	maxOutlinePoints  = 20_000 // before simplifying
	smallOutlineBytes = 350    // a larger one is simplified, if it can be
	samePointM        = 2      // how far apart two copies of a point may be
	maxSimplifiedM    = 10
)

// FitOutline is an outline that every radio carries.
type FitOutline struct {
	outline Outline
	data    []byte
	// SimplifiedM is how far from it the furthest point lies that it was made from, or 0 if it has them all.
	SimplifiedM float64
}

// Fit checks an outline, and simplifies it no more than a radio needs. A long one takes a while.
func (o Outline) Fit() (FitOutline, error) {
	if len(o.Points) > maxOutlinePoints {
		return FitOutline{}, fmt.Errorf("the outline has %d points, and the limit is %d", len(o.Points), maxOutlinePoints)
	}
	if err := o.check(); err != nil {
		return FitOutline{}, err
	}
	o = o.rounded() // That may leave too few points.
	if err := o.check(); err != nil {
		return FitOutline{}, err
	}
	var best FitOutline
	refusal := errOutlineSize
	for _, toleranceM := range []float64{maxSimplifiedM - 1, 5, 2, 1, 0} { // Rounding takes the rest.
		simple, offM := o.simplified(toleranceM)
		if simple.Points == nil {
			break
		}
		fit := FitOutline{simple, simple.bytes(), offM}
		if len(fit.data) > maxOutlineBytes || best.data != nil && len(fit.data) > smallOutlineBytes {
			break
		}
		if refusal = simple.checkGround(); refusal == nil {
			best = fit
		}
	}
	if best.data == nil {
		return best, refusal
	}
	return best, nil
}

// rounded also drops the points that repeat the one before, or an area's first.
func (o Outline) rounded() Outline {
	var points []beacons.Position
	for _, g := range onGrid(o.Points) {
		points = append(points, g.position())
	}
	points = slices.Compact(points)
	if o.Area && len(points) > 1 && points[0] == points[len(points)-1] {
		points = points[:len(points)-1]
	}
	return Outline{o.Area, points}
}

// simplified gives no points if more would be needed than could ever fit.
func (o Outline) simplified(toleranceM float64) (_ Outline, offM float64) {
	const most = 8 * maxOutlineBytes / (2 * minStepBits)
	switch {
	case toleranceM == 0:
	case o.Area:
		o.Points, offM = geometry.SimplifyTo(append(slices.Clone(o.Points), o.Points[0]), toleranceM, most)
		o.Points = o.Points[:max(len(o.Points)-1, 0)]
	default:
		o.Points, offM = geometry.SimplifyTo(o.Points, toleranceM, most)
	}
	return o, offM
}

func (o Outline) check() error {
	for i, p := range o.Points {
		if err := p.Validate(); err != nil {
			return fmt.Errorf("point %d: %w", i+1, err)
		}
	}
	switch {
	case o.Area && len(o.Points) < 3:
		return fmt.Errorf("an area needs 3 different corners, and this has %d", len(o.Points))
	case len(o.Points) < 2:
		return fmt.Errorf("a line needs 2 different points, and this has %d", len(o.Points))
	}
	return nil
}

// southWest returns the corner of the outline's bounds.
func (o Outline) southWest() beacons.Position {
	corner := o.Points[0]
	for _, p := range o.Points {
		corner = beacons.Position{Lat: min(corner.Lat, p.Lat), Lon: min(corner.Lon, p.Lon)}
	}
	return corner
}

// sameAs allows for rounding, and for points that another program has put in another order.
func (o Outline) sameAs(other Outline) bool {
	lacks := func(p beacons.Position) bool {
		return !slices.ContainsFunc(other.Points, func(q beacons.Position) bool { return p.DistanceM(q) < samePointM })
	}
	return o.Area == other.Area && len(o.Points) == len(other.Points) && !slices.ContainsFunc(o.Points, lacks)
}

var errOutlineSize = fmt.Errorf("the outline cannot be simplified to fit a radio without moving it over %d m; split it, or draw it with fewer bends", maxSimplifiedM)

// checkGround refuses an area whose inside is unclear or empty.
func (o Outline) checkGround() error {
	if !o.Area {
		return o.check()
	}
	if i, j, crosses := geometry.Crossing(o.Points); crosses {
		return fmt.Errorf("the outline crosses itself, on the edges from %s and from %s; give the corners in order round it",
			placeText(o.Points[i]), placeText(o.Points[j]))
	}
	if geometry.AreaM2(o.Points) < 1 {
		return errors.New("the corners enclose no ground")
	}
	return nil
}

func placeText(p beacons.Position) string { return fmt.Sprintf("%.5f,%.5f", p.Lat, p.Lon) }
