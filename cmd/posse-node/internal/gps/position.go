package gps

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

const maxPositionBytes = 200

// typography maps what keyboards, word processors and web pages make of each sign.
var typography = strings.NewReplacer(
	"−", "-", "–", "-", "‑", "-", "º", "°", "˚", "°",
	"′′", `"`, "’’", `"`, "''", `"`, "″", `"`, "”", `"`, "“", `"`,
	"′", "'", "’", "'", "‘", "'", "´", "'", "，", ",", "(", "", ")", "", "[", "", "]", "",
)

const numberPattern = `(\d+\.?\d*|\.\d+)`

var (
	anglePattern = regexp.MustCompile(`^([NSEW]?) ?([-+]?) ?` + numberPattern +
		`(?:(?: ?° ?| )` + numberPattern + `(?:(?: ?' ?| )` + numberPattern + ` ?"?| ?')?| ?°)? ?([NSEW]?)$`)
	commaInNumber = regexp.MustCompile(`\d,\d`)
)

// ParsePosition reads coordinates as people type them, such as
// "46.5501, 7.9803", "S33.68 E151.29" or 46°33'00"N 7°58'49"E. Latitude comes
// first, unless N, S, E or W says otherwise. It never guesses.
func ParsePosition(text string) (beacons.Position, error) {
	if len(text) > maxPositionBytes {
		return beacons.Position{}, fmt.Errorf("%d bytes is too long for a position", len(text))
	}
	p, err := parsePosition(strings.Join(strings.Fields(strings.ToUpper(typography.Replace(text))), " "))
	if err != nil {
		return beacons.Position{}, fmt.Errorf("position %q: %w", text, err)
	}
	return p, nil
}

// parsePosition tries every place where the first angle could end, and wants exactly one reading.
func parsePosition(s string) (beacons.Position, error) {
	readings := map[[2]angle]bool{}
	var pair [2]angle
	for i := 1; i < len(s); i++ {
		left, right := s[:i], s[i:]
		separated := strings.ContainsAny(right[:1], ",;/")
		if separated {
			right = right[1:]
		} else if !strings.ContainsAny(s[i-1:i+1], " NSEW") {
			continue
		}
		a, okA := parseAngle(left)
		b, okB := parseAngle(right)
		lettered := a.letter != "" && b.letter != ""
		marked := separated || strings.Contains(s, "°")
		// 1E5 is no position, and neither is a row of bare numbers.
		apart := separated || strings.Contains(s, " ")
		if okA && okB && (lettered || apart && a.parts == b.parts && (a.parts == 1 || marked)) {
			pair = [2]angle{a, b}
			readings[pair] = true
		}
	}
	switch {
	case len(readings) == 1:
		return join(pair[0], pair[1])
	case len(readings) > 1:
		return beacons.Position{}, errors.New("it can be read in more than one way: put a comma between latitude and longitude")
	case commaInNumber.MatchString(s) && strings.Count(s, ".") < 2:
		return beacons.Position{}, errors.New("decimal commas are ambiguous: use decimal points, as in 46.55,7.98")
	}
	return beacons.Position{}, errors.New(`want a latitude and a longitude, as in 46.55,7.98 or 46°33'N 7°58.8'E`)
}

// angle is one coordinate as it was typed.
type angle struct {
	letter   string // N, S, E, W or none
	negative bool
	parts    int
	dms      [3]float64
}

func parseAngle(s string) (a angle, ok bool) {
	m := anglePattern.FindStringSubmatch(strings.TrimSpace(s))
	if m == nil {
		return a, false
	}
	a = angle{letter: m[1] + m[6], negative: m[2] == "-"}
	fraction := false
	for _, part := range m[3:6] {
		if part == "" {
			break
		}
		if fraction {
			return a, false // only the last part may have one
		}
		fraction = strings.Contains(part, ".")
		a.dms[a.parts], _ = strconv.ParseFloat(part, 64) // the pattern has checked it
		a.parts++
	}
	return a, len(a.letter) <= 1
}

func (a angle) northSouth() bool { return a.letter == "N" || a.letter == "S" }
func (a angle) eastWest() bool   { return a.letter == "E" || a.letter == "W" }

func (a angle) degrees() (float64, error) {
	switch {
	case a.negative && a.letter != "":
		return 0, fmt.Errorf("a minus sign together with %s is ambiguous: use one or the other", a.letter)
	case a.dms[1] >= 60 || a.dms[2] >= 60:
		return 0, errors.New("minutes and seconds must be under 60")
	}
	degrees := a.dms[0] + a.dms[1]/60 + a.dms[2]/3600
	if a.negative || a.letter == "S" || a.letter == "W" {
		return -degrees, nil
	}
	return degrees, nil
}

func join(lat, lon angle) (p beacons.Position, err error) {
	if lat.eastWest() || lon.northSouth() {
		lat, lon = lon, lat
	}
	if lat.eastWest() || lon.northSouth() {
		return p, errors.New("one coordinate must be north or south, and the other east or west")
	}
	if p.Lat, err = lat.degrees(); err != nil {
		return p, err
	}
	if p.Lon, err = lon.degrees(); err != nil {
		return p, err
	}
	return p, p.Validate()
}
