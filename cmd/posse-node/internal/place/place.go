// Package place reads places as people type them, and says them back.
package place

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/grid"
)

const (
	maxBytes     = 200
	maxLinkBytes = 4096
)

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

var (
	linkShape  = regexp.MustCompile(`(?i)^\s*<?(geo:|[a-z]+://|[a-z][a-z\d.-]*\.[a-z]+[/?])`)
	what3words = regexp.MustCompile(`(?i)^\s*/*\pL+\.\pL+\.\pL+\s*$|w3w\.co/|what3words\.com/`)
)

// Parse reads a place: degrees, such as "46.5501, 7.9803", "S33.68 E151.29" or
// 46°33'00"N 7°58'49"E; UTM, MGRS or USNG; a geo: URI; or a link to a map. Latitude
// comes first, unless N, S, E or W says otherwise. The crew's positions settle a
// short grid reference, and the S in UTM. It never guesses: an error gives the
// cause and the fix.
func Parse(text string, crew ...beacons.Position) (beacons.Position, error) {
	if len(text) > maxLinkBytes || len(text) > maxBytes && !linkShape.MatchString(text) {
		return beacons.Position{}, fmt.Errorf("%d bytes is too long for a position", len(text))
	}
	p, err := read(text, crew)
	if err != nil {
		return beacons.Position{}, fmt.Errorf("position %.200q: %w", text, err)
	}
	return p, nil
}

func read(text string, crew []beacons.Position) (beacons.Position, error) {
	if what3words.MatchString(text) {
		return beacons.Position{}, errors.New("what3words addresses need the internet: have its app show the latitude and longitude")
	} else if linkShape.MatchString(text) {
		return readLink(text)
	}
	n, s := gridNotation(text)
	if n == nil {
		return readDegrees(s)
	}
	return n.read(s, crew...)
}

// IsReference reports whether text has the shape of something other than degrees
// that [Parse] reads, or refuses by name.
func IsReference(text string) bool {
	n, _ := gridNotation(text)
	return n != nil || linkShape.MatchString(text) || what3words.MatchString(text)
}

// Echo is [Text] for a place that was read from typed. After a grid reference it
// adds the full one, so that the zone and the square can be checked.
func Echo(p beacons.Position, typed string) string {
	if n, _ := gridNotation(typed); n != nil {
		if full, err := grid.MGRS(p); err == nil {
			return fmt.Sprintf("%s (%s)", Text(p), full)
		}
	}
	return Text(p)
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
