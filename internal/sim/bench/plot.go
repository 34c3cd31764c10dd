package main

import (
	"bytes"
	"fmt"

	"github.com/posse-mesh/posse/internal/sim"
)

// The plot's frame, in pixels, and its axes.
const (
	width, height            = 720, 360
	left, right, top, bottom = 56, 696, 44, 308
	mostMembers, leastFresh  = 350, 0.8
)

var (
	colours = map[sim.Protocol]string{sim.Posse: "#0b7a4b", sim.Meshtastic: "#b3541e", sim.Flood: "#5560a8"}
	labels  = map[sim.Protocol]string{sim.Posse: "posse", sim.Meshtastic: "Meshtastic", sim.Flood: "plain flood"}
)

func x(members int) float64   { return left + (right-left)*float64(members)/mostMembers }
func y(share float64) float64 { return top + (bottom-top)*(1-share)/(1-leastFresh) }

// draw plots freshness against crew size.
func draw(curves ...curve) []byte {
	var b bytes.Buffer
	put := func(format string, values ...any) { fmt.Fprintf(&b, format+"\n", values...) }
	put(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="#333">`, width, height)
	put(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	put(`<text x="%d" y="24" font-weight="bold">Positions at most 5 minutes old, on one simulated LoRa channel</text>`, left)
	put(`<clipPath id="frame"><rect x="%d" width="%d" height="%d"/></clipPath>`, left, width-left, bottom)
	for percent := 100; percent >= 100*leastFresh; percent -= 5 {
		at, style := y(float64(percent)/100), `stroke="#ddd"`
		if percent == 100*freshEnough {
			style = `stroke="#777" stroke-dasharray="4 4"`
		}
		put(`<path d="M%d %.1fH%d" %s/><text x="%d" y="%.1f" text-anchor="end">%d%%</text>`, left, at, right, style, left-8, at+4, percent)
	}
	for members := 0; members <= mostMembers; members += 50 {
		put(`<text x="%.1f" y="%d" text-anchor="middle">%d</text>`, x(members), bottom+20, members)
	}
	put(`<text x="%d" y="%d" text-anchor="middle">members</text>`, (left+right)/2, bottom+40)
	for i, c := range curves {
		capacity := c.capacity()
		colour, points := colours[capacity.Protocol], ""
		for _, p := range c {
			points += fmt.Sprintf("%.1f,%.1f ", x(p.Members), y(p.freshness))
		}
		put(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2.5" stroke-linejoin="round" clip-path="url(#frame)"/>`, points, colour)
		put(`<circle cx="%.1f" cy="%.1f" r="4.5" fill="%s"/>`, x(capacity.Members), y(capacity.freshness), colour)
		put(`<text x="%d" y="%d" fill="%s" font-weight="bold">%s: %d members</text>`, 380, 205+20*i, colour, labels[capacity.Protocol], capacity.Members)
	}
	put(`</svg>`)
	return b.Bytes()
}
