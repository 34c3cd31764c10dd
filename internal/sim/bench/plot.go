package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/posse-mesh/posse/internal/sim"
)

// A plot's frame, and the start of its legend, in pixels.
const (
	width, height            = 720, 360
	left, right, top, bottom = 56, 696, 44, 308
	legendX, legendY         = 380, 205
)

var (
	colours = map[sim.Protocol]string{sim.Posse: "#0b7a4b", sim.Meshtastic: "#b3541e", sim.Flood: "#5560a8"}
	labels  = map[sim.Protocol]string{sim.Posse: "posse", sim.Meshtastic: "Meshtastic", sim.Flood: "plain flood"}
)

// plot shows freshness, from leastPercent to 100, against x, from 0 to xMax.
type plot struct {
	title, xLabel string
	xMax, xStep   int
	leastPercent  int // a multiple of 20
	lines         []line
}

// line is one protocol's freshness.
type line struct {
	protocol sim.Protocol
	note     string // for the legend
	points   []xy
	dot      *xy
}

type xy struct{ x, share float64 }

func (p plot) x(x float64) float64 { return left + (right-left)*x/float64(p.xMax) }

func (p plot) y(share float64) float64 {
	return top + (bottom-top)*(1-share)/(1-float64(p.leastPercent)/100)
}

// save writes the plot, if plots are wanted.
func (p plot) save(name string) {
	if *plots == "" {
		return
	}
	if err := os.WriteFile(filepath.Join(*plots, name), p.svg(), 0o644); err != nil {
		log.Fatal(err)
	}
}

func (p plot) svg() []byte {
	var b bytes.Buffer
	put := func(format string, values ...any) { fmt.Fprintf(&b, format+"\n", values...) }
	put(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="#333">`, width, height)
	put(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	put(`<text x="%d" y="24" font-weight="bold">%s</text>`, left, p.title)
	put(`<clipPath id="frame"><rect x="%d" width="%d" height="%d"/></clipPath>`, left, width-left, bottom)
	for percent := 100; percent >= p.leastPercent; percent -= (100 - p.leastPercent) / 4 {
		at := p.y(float64(percent) / 100)
		put(`<path d="M%d %.1fH%d" stroke="#ddd"/><text x="%d" y="%.1f" text-anchor="end">%d%%</text>`, left, at, right, left-8, at+4, percent)
	}
	put(`<path d="M%d %.1fH%d" stroke="#777" stroke-dasharray="4 4"/>`, left, p.y(freshEnough), right)
	for x := 0; x <= p.xMax; x += p.xStep {
		put(`<text x="%.1f" y="%d" text-anchor="middle">%d</text>`, p.x(float64(x)), bottom+20, x)
	}
	put(`<text x="%d" y="%d" text-anchor="middle">%s</text>`, (left+right)/2, bottom+40, p.xLabel)
	for i, l := range p.lines {
		colour, points := colours[l.protocol], ""
		for _, at := range l.points {
			points += fmt.Sprintf("%.1f,%.1f ", p.x(at.x), p.y(at.share))
		}
		put(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2.5" stroke-linejoin="round" clip-path="url(#frame)"/>`, points, colour)
		if l.dot != nil {
			put(`<circle cx="%.1f" cy="%.1f" r="4.5" fill="%s"/>`, p.x(l.dot.x), p.y(l.dot.share), colour)
		}
		put(`<text x="%d" y="%d" fill="%s" font-weight="bold">%s: %s</text>`, legendX, legendY+20*i, colour, labels[l.protocol], l.note)
	}
	put(`</svg>`)
	return b.Bytes()
}
