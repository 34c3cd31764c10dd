package grid

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/posse-mesh/posse/beacons"
)

const (
	falseNorthingM = 10_000_000 // south of the equator

	// utmSlack, in degrees, lets a crew that has walked into the next band keep its letter.
	utmSlack = 0.1
)

var utmPattern = regexp.MustCompile(`^(\d+) ?([A-Z]|NORTH|SOUTH)[ ,;/]*` +
	`(?:E:? ?)?(\d+(?:\.\d+)?)(?: ?M)?(?: ?E)?[ ,;/]+(?:N:? ?)?(\d+(?:\.\d+)?)(?: ?M)?(?: ?N)?$`)

// UTM writes p as in "32T 421815 5155670". The letter is the band.
func UTM(p beacons.Position) (string, error) {
	at, b, err := locate(p)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d%s %d %d", at.zone, b, int(at.eastM), modulo(int(at.northM), falseNorthingM)), nil
}

// AmbiguousError is the error for a UTM reference whose S may be the band, from
// 32°N to 40°N, or may stand for south.
type AmbiguousError struct {
	// North and South spell each reading so that it has no other.
	North, South string
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("S may be the band from 32°N to 40°N, or mean south, and nobody in the crew has a position to go by: "+
		"write %q for the northern hemisphere, or %q for the southern", e.North, e.South)
}

// ParseUTM reads a reference in capitals, such as "11S 0384410 4048901" or
// "11N 384410ME 4048901MN". The letter is a band, or N or S for a hemisphere.
// Where S could be either, the reading nearer to the crew is taken.
func ParseUTM(text string, crew ...beacons.Position) (p beacons.Position, err error) {
	if len(text) > MaxBytes {
		return p, errTooLong
	}
	m := utmPattern.FindStringSubmatch(text)
	if m == nil {
		return p, errors.New("want UTM as zone, band, easting and northing, as in 32T 421815 5155670")
	}
	zone, err := readZone(m[1])
	letter, easting, northing := m[2], m[3], m[4]
	eastM, _ := strconv.ParseFloat(easting, 64) // the pattern has checked both
	northM, _ := strconv.ParseFloat(northing, 64)
	switch {
	case err != nil:
		return p, err
	case eastM < squareM || eastM >= 9*squareM:
		return p, fmt.Errorf("the easting comes first, and is from 100000 to 899999, not %s", easting)
	case northM > falseNorthingM:
		return p, fmt.Errorf("a northing is at most %d, not %s", falseNorthingM, northing)
	}
	north, south := point{zone, eastM, northM}, point{zone, eastM, northM - falseNorthingM}

	switch letter {
	case "N", "NORTH":
		return north.belowPole()
	case "SOUTH":
		return south.belowPole()
	}
	b, err := readBand(letter)
	if err != nil {
		return p, err
	}
	p = north.position()
	if b.southern() {
		p = south.position()
	}
	switch fits := b.holds(p.Lat, utmSlack); {
	case letter == "S" && !fits:
		return south.belowPole()
	case letter == "S" && len(crew) == 0:
		spelt := func(letter string) string { return fmt.Sprintf("%d%s %s %s", zone, letter, easting, northing) }
		return beacons.Position{}, &AmbiguousError{North: spelt("N"), South: spelt(bandOf(south.position().Lat).String())}
	case letter == "S" && nearestM(south.position(), crew) < nearestM(p, crew):
		return south.position(), nil
	case !fits:
		return beacons.Position{}, fmt.Errorf("the northing %s is not in band %s: check both", northing, b)
	}
	return p, nil
}

// belowPole returns the position of p, unless UTM does not reach so far.
func (p point) belowPole() (beacons.Position, error) {
	at := p.position()
	if !bandOf(at.Lat).holds(at.Lat, utmSlack) {
		return beacons.Position{}, ErrPolar
	}
	return at, nil
}

func nearestM(p beacons.Position, crew []beacons.Position) float64 {
	least := math.Inf(1)
	for _, member := range crew {
		least = min(least, p.DistanceM(member))
	}
	return least
}
