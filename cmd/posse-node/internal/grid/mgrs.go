package grid

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

const (
	squareM = 100_000

	// Each zone has eight of the columns. The rows repeat every 2,000 km.
	columnLetters = "ABCDEFGHJKLMNPQRSTUVWXYZ"
	rowLetters    = "ABCDEFGHJKLMNPQRSTUV"

	// mgrsSlack, in degrees, is the most by which a 100 km square reaches out of its band.
	mgrsSlack = 1
)

var (
	mgrsPattern  = regexp.MustCompile(`^(?:(\d+) ?([A-Z]) ?)??([A-Z]{2})? ?(\d*)(?:[ ,]+(\d+))?$`)
	polarPattern = regexp.MustCompile(`^[ABYZ] ?[A-Z]{2}[ \d]*$`)
)

// MGRS writes p as in "32T MS 21815 55670", which is also USNG.
func MGRS(p beacons.Position) (string, error) {
	at, b, err := locate(p)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%02d%s %s %05d %05d", at.zone, b, at.square(), int(at.eastM)%squareM, modulo(int(at.northM), squareM)), nil
}

func columnsOf(zone int) string { return columnLetters[(zone-1)%3*8:][:8] }

// firstRow is the row just north of the equator.
func firstRow(zone int) int { return (zone - 1) % 2 * 5 }

// square names the 100 km square that holds p, or is empty if p is too far out of its zone.
func (p point) square() string {
	column := int(math.Floor(p.eastM/squareM)) - 1
	if column < 0 || column >= 8 {
		return ""
	}
	row := modulo(int(math.Floor(p.northM/squareM))+firstRow(p.zone), len(rowLetters))
	return string([]byte{columnsOf(p.zone)[column], rowLetters[row]})
}

// cell is the part of a 100 km square that the digits of a reference name.
type cell struct {
	// eastM and northM are its centre, from the corner of the square.
	eastM, northM, sideM float64
}

// readCell takes an easting and a northing or, with no second, the two run together.
func readCell(easting, northing string) (cell, error) {
	if northing == "" {
		easting, northing = easting[:len(easting)/2], easting[len(easting)/2:]
	}
	if len(easting) != len(northing) || len(easting) > 5 {
		return cell{}, errors.New("the easting and the northing must have the same number of digits, five at most")
	}
	sideM := math.Pow10(5 - len(easting))
	east, _ := strconv.Atoi(easting) // No digits name the whole square.
	north, _ := strconv.Atoi(northing)
	return cell{(float64(east) + 0.5) * sideM, (float64(north) + 0.5) * sideM, sideM}, nil
}

// ParseMGRS reads a reference in capitals, such as "11SLA8440948901" or
// "11S LA 8440 4890", and returns the centre of the square that it names. Of the
// places that a short one such as "LA 844 489" or "844 489" names, it returns the
// nearest to anyone in the crew.
func ParseMGRS(text string, crew ...beacons.Position) (p beacons.Position, err error) {
	if len(text) > MaxBytes {
		return p, errTooLong
	} else if polarPattern.MatchString(text) {
		return p, ErrPolar
	}
	m := mgrsPattern.FindStringSubmatch(text)
	if m == nil || m[3] == "" && (m[1] != "" || m[5] == "") {
		return p, errors.New("want MGRS or USNG as zone, band, square, easting and northing, as in 32T MS 21815 55670")
	}
	c, err := readCell(m[4], m[5])
	if err != nil {
		return p, err
	} else if m[1] == "" {
		return nearest(m[3], c, crew)
	}
	zone, badZone := readZone(m[1])
	b, badBand := readBand(m[2])
	if err := cmp.Or(badZone, badBand); err != nil {
		return p, err
	}
	return inBand(zone, b, m[3], c)
}

// inBand finds a cell of the square that has some letters, of which a band has at most one.
func inBand(zone int, b band, square string, c cell) (beacons.Position, error) {
	column, row := strings.IndexByte(columnsOf(zone), square[0]), strings.IndexByte(rowLetters, square[1])
	if column >= 0 && row >= 0 {
		south, north := b.edges()
		middle := project(beacons.Position{Lat: (south + north) / 2, Lon: centralMeridian(zone)}, zone)
		northM := float64(row-firstRow(zone))*squareM + c.northM
		northM = middle.northM + math.Remainder(northM-middle.northM, float64(len(rowLetters))*squareM)
		if p := (point{zone, float64(column+1)*squareM + c.eastM, northM}).position(); b.holds(p.Lat, mgrsSlack) {
			return p, nil
		}
	}
	return beacons.Position{}, fmt.Errorf("%d%s has no square %s: check the zone and the letters", zone, b, square)
}
