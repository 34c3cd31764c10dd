package grid

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// MaxBytes is the length of the longest text that is read.
const MaxBytes = 200

const (
	zones              = 60
	bandLetters        = "CDEFGHJKLMNPQRSTUVWX"
	southmost, topmost = -80, 84
)

var (
	// ErrPolar is the error for a place, or a reference, that only UPS covers.
	ErrPolar = errors.New("the polar grid (UPS), north of 84°N and south of 80°S, is not supported: give the latitude and longitude")

	errTooLong = errors.New("it is too long for a grid reference")
)

// band is a strip of 8° of latitude, counted from 80°S. The last has 12°.
type band int

func bandOf(lat float64) band {
	return band(max(0, min(int(math.Floor(lat/8))-southmost/8, len(bandLetters)-1)))
}

func (b band) String() string { return bandLetters[b : b+1] }

func (b band) edges() (south, north float64) {
	south = float64(southmost + 8*b)
	if b.String() == "X" {
		return south, topmost
	}
	return south, south + 8
}

// holds reports whether a latitude is in the band, give or take some degrees.
func (b band) holds(lat, slack float64) bool {
	south, north := b.edges()
	return lat >= south-slack && lat <= north+slack
}

func (b band) southern() bool { return b < bandOf(0) }

func readBand(letter string) (band, error) {
	i := strings.Index(bandLetters, letter)
	if i < 0 {
		return 0, fmt.Errorf("there is no band %s: the letter after the zone is C to X, without I and O", letter)
	}
	return band(i), nil
}

func readZone(digits string) (int, error) {
	zone, err := strconv.Atoi(digits)
	if err != nil || zone < 1 || zone > zones {
		return 0, fmt.Errorf("there is no zone %s: they go from 1 to %d", digits, zones)
	}
	return zone, nil
}

// zoneOf gives an edge to the zone east of it.
func zoneOf(p beacons.Position) int {
	switch b := bandOf(p.Lat).String(); {
	case b == "V" && p.Lon >= 3 && p.Lon < 6: // Norway
		return 32
	case b == "X" && p.Lon >= 0 && p.Lon < 42: // Svalbard
		return 31 + 2*int((p.Lon+3)/12)
	}
	return modulo(int(math.Floor(p.Lon/6))+zones/2, zones) + 1
}

// locate returns the south-west corner of the one-metre square that holds p.
func locate(p beacons.Position) (point, band, error) {
	if !(p.Lat >= southmost && p.Lat < topmost) {
		return point{}, 0, ErrPolar
	}
	// A whole metre that has been to degrees and back may fall short by the error of the series.
	const errorM = 1e-4
	at := project(p, zoneOf(p))
	at.eastM, at.northM = math.Floor(at.eastM+errorM), math.Floor(at.northM+errorM)
	b := bandOf(p.Lat)
	if b.southern() {
		at.northM = min(at.northM, -1)
	}
	return at, b, nil
}

// modulo is never negative.
func modulo(a, b int) int { return (a%b + b) % b }
