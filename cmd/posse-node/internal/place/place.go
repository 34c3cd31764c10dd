// Package place reads places as people type them, and says them back.
package place

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

const maxBytes = 200

// typography maps what keyboards, word processors and web pages make of each sign.
var typography = strings.NewReplacer(
	"−", "-", "–", "-", "‑", "-", "º", "°", "˚", "°",
	"′′", `"`, "’’", `"`, "''", `"`, "″", `"`, "”", `"`, "“", `"`,
	"′", "'", "’", "'", "‘", "'", "´", "'", "，", ",", "(", " ", ")", " ", "[", " ", "]", " ",
)

// tidy returns text in capitals, with plain signs and single spaces.
func tidy(text string) string {
	return strings.Join(strings.Fields(strings.ToUpper(typography.Replace(text))), " ")
}

// notations are the ways to write a place. The first whose shape a tidied text has reads it.
var notations = []struct {
	shape *regexp.Regexp
	read  func(string) (beacons.Position, error)
}{
	{regexp.MustCompile(`^GEO:|://|^[A-Z.]+\.[A-Z]+/`), unread("map links")},
	{regexp.MustCompile(`^\d\d? ?[C-X] \d{6,7}(ME)?,? \d{6,8}(MN)?$`), unread("UTM grid references")},
	{regexp.MustCompile(`^(\d\d? ?[C-X] ?)?[A-Z]{2} ?\d+ ?\d+$|^\d{3,5} \d{3,5}$`), unread("MGRS and other grid references")},
	{regexp.MustCompile(``), readDegrees},
}

func unread(what string) func(string) (beacons.Position, error) {
	return func(string) (beacons.Position, error) {
		return beacons.Position{}, fmt.Errorf("%s cannot be read: give the latitude and longitude, as in 46.55,7.98", what)
	}
}

// Parse reads a place such as "46.5501, 7.9803", "S33.68 E151.29" or
// 46°33'00"N 7°58'49"E. Latitude comes first, unless N, S, E or W says
// otherwise. It never guesses: an error gives the cause and the fix.
func Parse(text string, _ ...beacons.Position) (p beacons.Position, err error) {
	if len(text) > maxBytes {
		return p, fmt.Errorf("%d bytes is too long for a position", len(text))
	}
	s := tidy(text)
	for _, notation := range notations {
		if notation.shape.MatchString(s) {
			p, err = notation.read(s)
			break
		}
	}
	if err != nil {
		return beacons.Position{}, fmt.Errorf("position %q: %w", text, err)
	}
	return p, nil
}

// Text says a place back to about a metre, in a form that [Parse] reads. It
// spells out the hemispheres, because a wrong sign or order is easy to miss.
func Text(p beacons.Position) string {
	northSouth, eastWest := "N", "E"
	if p.Lat < 0 {
		northSouth = "S"
	}
	if p.Lon < 0 {
		eastWest = "W"
	}
	return fmt.Sprintf("%.5f°%s %.5f°%s", math.Abs(p.Lat), northSouth, math.Abs(p.Lon), eastWest)
}
