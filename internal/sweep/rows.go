package sweep

import (
	"math"
	"slices"
	"sort"

	"github.com/posse-mesh/posse/internal/geometry"
)

const minRows, maxRows = 500, 4096

// rowTurn is 31.7° north of east. A strip that ran along the rows would be measured by few of them,
// and searchers keep to round bearings.
var rowTurn = turn{X: math.Cos(math.Atan(1 / math.Phi)), Y: math.Sin(math.Atan(1 / math.Phi))}

// rows are evenly spaced lines across an area.
type rows struct {
	firstY, spacing, radius float64
	// unswept has, for each row and in order, its parts that are in the area and not yet swept.
	unswept [][]interval
	whole   float64 // their length at first
}

func newRows(ring []geometry.Point, widthM float64) rows {
	ring = rowTurn.ofAll(ring)
	bounds := boxAround(ring, 0)
	height := bounds.most.Y - bounds.least.Y
	if height < 1e-3 {
		return rows{}
	}
	// With a whole number of rows to the width, even a strip along them is measured truly.
	spacing := max(widthM/math.Ceil(minRows*widthM/height), height/maxRows)
	r := rows{firstY: bounds.least.Y + spacing/2, spacing: spacing, radius: widthM / 2}
	r.unswept = make([][]interval, int(math.Round(height/spacing)))
	for i := range r.unswept {
		r.unswept[i] = within(ring, r.y(i))
	}
	r.whole = r.length()
	return r
}

func (r *rows) y(row int) float64 { return r.firstY + float64(row)*r.spacing }

// sweep takes away all within the radius of a step.
func (r *rows) sweep(a, b geometry.Point) {
	if len(r.unswept) == 0 {
		return
	}
	c := newCapsule(rowTurn.of(a), rowTurn.of(b), r.radius)
	first := max(math.Ceil((c.a.Y-r.radius-r.firstY)/r.spacing), 0)
	last := min((c.b.Y+r.radius-r.firstY)/r.spacing, float64(len(r.unswept)-1))
	for row := first; row <= last; row++ {
		if i := int(row); len(r.unswept[i]) > 0 {
			r.unswept[i] = without(r.unswept[i], c.at(r.y(i)))
		}
	}
}

// without takes an interval out of ordered parts, in place.
func without(parts []interval, cut interval) []interval {
	first := sort.Search(len(parts), func(i int) bool { return parts[i].to > cut.from })
	end := first
	for end < len(parts) && parts[end].from < cut.to {
		end++
	}
	if first == end || cut.from >= cut.to {
		return parts
	}
	rest := make([]interval, 0, 2)
	if from := parts[first].from; from < cut.from {
		rest = append(rest, interval{from, cut.from})
	}
	if to := parts[end-1].to; to > cut.to {
		rest = append(rest, interval{cut.to, to})
	}
	return slices.Replace(parts, first, end, rest...)
}

func (r *rows) length() (sum float64) {
	for _, parts := range r.unswept {
		for _, part := range parts {
			sum += part.to - part.from
		}
	}
	return sum
}

func (r *rows) share() float64 {
	if r.whole == 0 {
		return 0
	}
	return max(0, 1-r.length()/r.whole)
}

func (r rows) clone() rows {
	r.unswept = slices.Clone(r.unswept)
	for i, parts := range r.unswept {
		r.unswept[i] = slices.Clone(parts)
	}
	return r
}
