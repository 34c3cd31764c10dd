package demo

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
	"github.com/posse-mesh/posse/internal/air"
)

const tilePx = 256

// Map is a [tile.Source] of the invented terrain. It draws each tile when it is asked for.
type Map struct{}

// About implements [tile.Source].
func (Map) About() tile.About {
	const reachM = 12_000
	southWest, northEast := position(air.Place{EastM: -reachM, NorthM: -reachM}), position(air.Place{EastM: reachM, NorthM: reachM})
	return tile.About{
		Name: "Demo valley", Attribution: "Invented terrain, not a real map", MinZoom: 13, MaxZoom: 18,
		Bounds: tile.Bounds{West: southWest.Lon, South: southWest.Lat, East: northEast.Lon, North: northEast.Lat},
	}
}

// Tile implements [tile.Source].
func (m Map) Tile(_ context.Context, id tile.ID) ([]byte, error) {
	about, b := m.About(), id.Bounds()
	if id.Z < about.MinZoom || id.Z > about.MaxZoom || !b.Overlaps(about.Bounds) {
		return nil, nil
	}
	// A tile this fine is as good as flat. Each pixel needs the ground to its east and its south too.
	pixelM := (b.East - b.West) * lonDegreeM / tilePx
	placeOf := func(x, y int) air.Place {
		lat := between(b.North, b.South, float64(y)/tilePx)
		return air.Place{EastM: (b.West-hut.Lon)*lonDegreeM + float64(x)*pixelM, NorthM: (lat - hut.Lat) * degreeM}
	}
	rowAt := func(y int) (row [tilePx + 1]ground) {
		for x := range row {
			row[x] = groundAt(placeOf(x, y))
		}
		return row
	}
	picture, row := image.NewRGBA(image.Rect(0, 0, tilePx, tilePx)), rowAt(0)
	for y := range tilePx {
		next := rowAt(y + 1)
		for x := range tilePx {
			picture.SetRGBA(x, y, pixel{placeOf(x, y), pixelM, row[x], row[x+1], next[x]}.colour())
		}
		row = next
	}
	var data bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, picture)
	return data.Bytes(), err
}

// ink is red, green and blue, from 0 to 255.
type ink [3]float64

// Ground is pale and lines are dark, since the page's dark themes show only what is far from white.
var (
	meadow, forest = ink{248, 246, 234}, ink{214, 232, 200}
	shadow, umber  = ink{96, 104, 124}, ink{160, 116, 70}
	water, stream  = ink{176, 212, 236}, ink{56, 128, 190}
	tarmac, slate  = ink{255, 244, 208}, ink{92, 86, 80}
)

// cover lays a share of another ink over c.
func (c *ink) cover(with ink, share float64) {
	if share > 0 {
		for i := range c {
			c[i] = between(c[i], with[i], min(share, 1))
		}
	}
}

// pixel is the ground at one, and at its neighbours.
type pixel struct {
	at    air.Place
	sideM float64
	ground
	east, south ground
}

func (p pixel) colour() color.RGBA {
	c := meadow
	c.cover(forest, 0.5+p.wood/math.Hypot(p.east.wood-p.wood, p.south.wood-p.wood))

	// The light comes from the north-west.
	eastRiseM, southRiseM := p.east.heightM-p.heightM, p.south.heightM-p.heightM
	c.cover(shadow, 0.2*smoothstep(-0.3, 0.5, -(eastRiseM+southRiseM)/p.sideM))

	// Contours are 10 m apart where there is room, and every fifth is stronger.
	riseM := math.Hypot(eastRiseM, southRiseM)
	c.cover(umber, 0.62*stroke(math.Remainder(p.heightM, 10)/riseM, 1)*(1-smoothstep(2, 8, p.sideM)))
	c.cover(umber, 0.85*stroke(math.Remainder(p.heightM, 50)/riseM, 1.3))

	// A line is as wide as on the ground, if that is enough to see.
	line := func(offM, widthM, leastPx float64) float64 {
		return stroke(offM/p.sideM, max(widthM/p.sideM, leastPx))
	}
	c.cover(stream, line(p.brookM, 2, 1.4)*(1-smoothstep(900, 1200, math.Abs(p.riverM))))
	if dash := math.Remainder(p.at.NorthM/p.sideM, 9); p.roadM > 0 && p.riverM < 0 {
		c.cover(slate, line(p.pathM, 1, 1.3)*stroke(dash, 6))
	}
	c.cover(stream, line(p.riverM, 16, 4))
	c.cover(water, line(p.riverM, 16-2*p.sideM, 2))
	c.cover(slate, line(p.roadM, 9, 4.5))
	c.cover(tarmac, line(p.roadM, 9-2*p.sideM, 2.5))
	return color.RGBA{R: uint8(c[0]), G: uint8(c[1]), B: uint8(c[2]), A: 255}
}

// stroke returns how much of a pixel a line covers, whose middle is some way off.
func stroke(offPx, widthPx float64) float64 { return min(max((widthPx+1)/2-math.Abs(offPx), 0), 1) }
