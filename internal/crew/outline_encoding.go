package crew

import (
	"math"
	"math/bits"

	"github.com/posse-mesh/posse/beacons"
)

// An outline begins with a byte: 128 if it is an area, plus a width from 4 to 29. Then come numbers in
// two's complement, highest bit first, and zeros to the end of the byte:
//
//   - the first point's latitude (28 bits) and longitude (29 bits), in millionths of a degree;
//   - for each next point, its difference from the last in latitude and then in longitude, in steps of
//     ten millionths. Each has the width's number of bits.
//
// It has at most 1,200 bytes.

// The protocol fixes these. Eight corners and a name fit one frame of a radio, and the largest
// outline fits its 16 fragments.
const (
	microdegrees     = 1e6 // in a degree
	outlineStep      = 10  // microdegrees, or about a metre
	latBits, lonBits = 28, 29
	minStepBits      = 4 // so that the padding cannot pass for a point
	areaFlag         = 0x80
	maxOutlineBytes  = 1200
)

// gridPoint is a latitude and a longitude in microdegrees.
type gridPoint [2]int64

func (g gridPoint) position() beacons.Position {
	return beacons.Position{Lat: float64(g[0]) / microdegrees, Lon: float64(g[1]) / microdegrees}
}

// onGrid puts each point a whole number of steps from the first. They must be on the globe, and stay there.
func onGrid(points []beacons.Position) []gridPoint {
	grid := make([]gridPoint, len(points))
	for i, p := range points {
		for axis, degrees := range []float64{p.Lat, p.Lon} {
			exact := math.Round(degrees * microdegrees)
			if grid[i][axis] = int64(exact); i == 0 {
				continue
			}
			first, limit := float64(grid[0][axis]), float64(90*microdegrees*(axis+1))
			steps := math.Round((exact - first) / outlineStep)
			if math.Abs(first+steps*outlineStep) > limit {
				steps = math.Trunc((exact - first) / outlineStep)
			}
			grid[i][axis] = int64(first + steps*outlineStep)
		}
	}
	return grid
}

// bytes encodes an outline that has been checked.
func (o Outline) bytes() []byte {
	grid, width := onGrid(o.Points), minStepBits
	var steps []int64
	for i := 1; i < len(grid); i++ {
		for axis := range grid[i] {
			n := (grid[i][axis] - grid[i-1][axis]) / outlineStep
			steps, width = append(steps, n), max(width, 1+bits.Len64(uint64(max(n, ^n))))
		}
	}
	var w bitWriter
	w.write(grid[0][0], latBits)
	w.write(grid[0][1], lonBits)
	for _, n := range steps {
		w.write(n, width)
	}
	return append([]byte{flag(o.Area)*areaFlag | byte(width)}, w.data...)
}

func parseOutline(data []byte) (Outline, error) {
	if len(data) == 0 || len(data) > maxOutlineBytes {
		return Outline{}, errMalformed
	}
	o, width, r := Outline{Area: data[0]&areaFlag != 0}, int(data[0]&^areaFlag), bitReader{data: data[1:]}
	if width < minStepBits || width > lonBits || r.left() < latBits+lonBits {
		return o, errMalformed
	}
	at := gridPoint{r.read(latBits), r.read(lonBits)}
	for o.Points = append(o.Points, at.position()); r.left() >= 2*width; o.Points = append(o.Points, at.position()) {
		at = gridPoint{at[0] + outlineStep*r.read(width), at[1] + outlineStep*r.read(width)}
	}
	return o, o.check()
}

// bitWriter packs numbers in two's complement, highest bit first.
type bitWriter struct {
	data []byte
	used int // bits
}

func (w *bitWriter) write(n int64, width int) {
	for bit := width - 1; bit >= 0; bit-- {
		if w.used%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.used/8] |= byte(n>>bit&1) << (7 - w.used%8)
		w.used++
	}
}

// bitReader reads what a [bitWriter] wrote.
type bitReader bitWriter

func (r *bitReader) left() int { return 8*len(r.data) - r.used }

func (r *bitReader) read(width int) (n int64) {
	for range width {
		n = n<<1 | int64(r.data[r.used/8]>>(7-r.used%8)&1)
		r.used++
	}
	return n << (64 - width) >> (64 - width)
}
