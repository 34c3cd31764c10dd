package tile

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// maxLatitude is where the grid ends, to the north and to the south.
const maxLatitude = 85.0511287798066

// Bounds is a box, in degrees. It does not cross longitude 180.
type Bounds struct{ West, South, East, North float64 }

// ParseBounds reads WEST,SOUTH,EAST,NORTH. Its errors name the likely mistake.
func ParseBounds(text string) (Bounds, error) {
	text = strings.ReplaceAll(strings.Trim(text, "[]() \t\r\n"), "−", "-") // as web pages and word processors write it
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	if len(words) != 4 {
		return Bounds{}, fmt.Errorf("want four numbers, WEST,SOUTH,EAST,NORTH, with decimal points, such as -118.35,36.55,-118.25,36.62, not %.80q", text)
	}
	var edges [4]float64
	for i, word := range words {
		var err error
		if edges[i], err = strconv.ParseFloat(word, 64); err != nil || math.IsNaN(edges[i]) {
			return Bounds{}, fmt.Errorf("%.40q is not a number of degrees; west of Greenwich and south of the equator take a minus sign", word)
		}
	}
	b := Bounds{edges[0], edges[1], edges[2], edges[3]}
	return b, b.Validate()
}

// Validate refuses a box that is empty, inside out or off the grid.
func (b Bounds) Validate() error {
	lon, lat := max(math.Abs(b.West), math.Abs(b.East)), max(math.Abs(b.South), math.Abs(b.North))
	switch {
	case lat > 90 && lat <= 180 && lon <= 90:
		return errors.New("a latitude is beyond 90, so latitudes and longitudes look swapped; longitude comes first: WEST,SOUTH,EAST,NORTH")
	case !(lon <= 180 && lat <= 90):
		return errors.New("want degrees: longitudes from -180 to 180, and latitudes from -90 to 90")
	case b.West == b.East || b.South == b.North:
		return errors.New("the box has no area: two opposite edges are the same")
	case b.South > b.North:
		return fmt.Errorf("south, %v, is north of north, %v; the order is WEST,SOUTH,EAST,NORTH", b.South, b.North)
	case b.West-b.East > 180:
		return fmt.Errorf("west, %v, is east of east, %v; to cross longitude 180, get each side in turn, into one file", b.West, b.East)
	case b.West > b.East:
		return fmt.Errorf("west, %v, is east of east, %v; the order is WEST,SOUTH,EAST,NORTH", b.West, b.East)
	case b.South >= maxLatitude || b.North <= -maxLatitude:
		return errors.New("map tiles end at latitude 85")
	}
	return nil
}

// String returns what [ParseBounds] reads.
func (b Bounds) String() string {
	text := func(degrees float64) string { return strconv.FormatFloat(degrees, 'f', -1, 64) }
	return text(b.West) + "," + text(b.South) + "," + text(b.East) + "," + text(b.North)
}

// Overlaps reports whether two boxes share any ground.
func (b Bounds) Overlaps(c Bounds) bool {
	return max(b.West, c.West) < min(b.East, c.East) && max(b.South, c.South) < min(b.North, c.North)
}

// Union returns the least box that holds both.
func (b Bounds) Union(c Bounds) Bounds {
	return Bounds{min(b.West, c.West), min(b.South, c.South), max(b.East, c.East), max(b.North, c.North)}
}

// Count returns how many tiles cover a valid box at one zoom.
func (b Bounds) Count(z int) int64 {
	first, last := b.corners(z)
	return int64(last.X-first.X+1) * int64(last.Y-first.Y+1)
}

// Tiles yields the tiles that cover a valid box at one zoom, row by row.
func (b Bounds) Tiles(z int) iter.Seq[ID] {
	first, last := b.corners(z)
	return func(yield func(ID) bool) {
		for y := first.Y; y <= last.Y; y++ {
			for x := first.X; x <= last.X; x++ {
				if !yield(ID{z, x, y}) {
					return
				}
			}
		}
	}
}

// corners returns the tiles in the north-west and the south-east.
func (b Bounds) corners(z int) (first, last ID) {
	side := math.Ldexp(1, z)
	column := func(lon float64) float64 { return (lon + 180) / 360 * side }
	row := func(lat float64) float64 { return column(-math.Asinh(math.Tan(lat*math.Pi/180)) * 180 / math.Pi) }
	within := func(v float64, least int) int { return int(min(max(v, float64(least)), side-1)) }
	first = ID{z, within(column(b.West), 0), within(row(b.North), 0)}
	return first, ID{z, within(math.Ceil(column(b.East))-1, first.X), within(math.Ceil(row(b.South))-1, first.Y)}
}
