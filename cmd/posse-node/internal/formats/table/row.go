package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

// row is a line of a table below its header.
type row struct {
	header
	cells []string
}

// cell returns "" for a column that the table or the row lacks.
func (r row) cell(c column) string {
	if i, ok := r.index[c]; ok && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

var escapedFormula = regexp.MustCompile(`^'\s*[-=+@]`)

// text is a cell less the apostrophe that keeps a spreadsheet from running it.
func (r row) text(c column) string {
	text := r.cell(c)
	if escapedFormula.MatchString(text) {
		return text[1:]
	}
	return text
}

var inThousands = regexp.MustCompile(`^(?:(\d)[.,'\pZ])?(\d{3})[.,'\pZ](\d{3})\b`)

// metres is an easting or a northing, less any marks between its thousands.
func (r row) metres(c column) string {
	return strings.Replace(inThousands.ReplaceAllString(r.cell(c), "$1$2$3"), ",", ".", 1)
}

var errNoPosition = errors.New("no position")

// position is valid, or at 0,0.
func (r row) position(near []beacons.Position) (beacons.Position, error) {
	lat, lon := strings.Replace(r.cell(latitude), ",", ".", 1), strings.Replace(r.cell(longitude), ",", ".", 1)
	switch {
	case lat+lon == "" && r.cell(position)+r.cell(easting)+r.cell(northing) == "":
		return beacons.Position{}, errNoPosition
	case lat+lon == "" && r.cell(easting)+r.cell(northing) != "":
		return place.Parse(r.cell(zone)+" "+r.metres(easting)+" "+r.metres(northing), near...)
	case lat+lon == "":
		return place.Parse(r.cell(position), near...)
	case lat == "" || lon == "":
		return beacons.Position{}, errors.New("a latitude or a longitude is missing")
	case strings.Contains(lat+lon, "("):
		return beacons.Position{}, fmt.Errorf("the brackets in %.60q may mean a minus sign: write one, or N, S, E or W", lat+", "+lon)
	}
	north, badLat := strconv.ParseFloat(lat, 64)
	east, badLon := strconv.ParseFloat(lon, 64)
	p, err := beacons.Position{Lat: north, Lon: east}, error(nil)
	switch {
	case badLat != nil || badLon != nil:
		p, err = place.Parse(lat + ", " + lon)
	case math.Abs(north) > 1000 && math.Abs(east) > 1000:
		err = fmt.Errorf("%.30s, %.30s is not in degrees: if the table is projected, export it as EPSG:4326", lat, lon)
	case p != beacons.Position{}:
		err = p.Validate()
	}
	// Loggers write the hemispheres in columns of their own, with a sign as well or without.
	if strings.EqualFold(r.cell(northSouth), "S") {
		p.Lat = -math.Abs(p.Lat)
	}
	if strings.EqualFold(r.cell(eastWest), "W") {
		p.Lon = -math.Abs(p.Lon)
	}
	return p, err
}

var (
	unixTime  = regexp.MustCompile(`^\d{10}(\d{3})?$`)
	toMinute  = regexp.MustCompile(`^[-\d]{10}[T ]\d\d?:\d\d$`)
	zoneless  = regexp.MustCompile(`[T ][\d:.]+$`)
	timeOfDay = regexp.MustCompile(`^\d\d?:`)
)

// time reads Unix time, or a date that has its year first: 01/02/2026 could be either of two days.
func (r row) time() (t time.Time, hasZone bool, err error) {
	text := r.cell(clock)
	if text == "" || timeOfDay.MatchString(text) {
		text = strings.TrimSpace(r.cell(date) + " " + text)
	}
	if unixTime.MatchString(text) {
		ms, _ := strconv.ParseInt((text + "000")[:13], 10, 64)
		return time.UnixMilli(ms).UTC(), true, nil
	}
	if strings.Index(text, "/") == len("2026") {
		text = strings.Replace(text, "/", "-", 2)
	}
	if toMinute.MatchString(text) {
		text += ":00"
	}
	t, err = content.ParseTime(strings.Replace(text, " UTC", "Z", 1))
	return t, !zoneless.MatchString(text), err
}

// details returns the row's altitude and the like, and how many of them are not numbers.
func (r row) details() (d beacons.Detail, unread int) {
	// 2,061 and 2.061 are each a height of two kilometres somewhere, so the position shows which mark is decimal.
	coordinates := r.cell(latitude) + r.cell(longitude)
	decimalComma := strings.Contains(coordinates, ",") || coordinates == "" && r.separator == ';'
	number := func(c column) *float64 {
		text := strings.TrimSuffix(strings.Join(strings.Fields(r.cell(c)), ""), "m")
		if text == "" {
			return nil
		} else if decimalComma {
			text = swapMarks.Replace(text)
		}
		if whole, fraction, found := strings.Cut(text, "."); found {
			text = strings.ReplaceAll(whole, ",", "") + "." + fraction // Before a decimal mark, the other can only part thousands.
		}
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			unread++
			return nil
		}
		return &v
	}
	d = beacons.Detail{
		AltitudeM: number(altitude), SpeedMPS: number(speed), CourseDeg: number(course), AccuracyM: number(accuracy), BatteryPct: number(battery),
	}
	return d, unread
}

var swapMarks = strings.NewReplacer(",", ".", ".", ",")
