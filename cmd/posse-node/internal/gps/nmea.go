package gps

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

const metresPerSecondInKnot = 1852.0 / 3600

// nmea decodes NMEA 0183. Each valid RMC sentence is one fix; the GGA sentence
// with the same time, before or after it, adds the altitude.
type nmea struct {
	epoch
	ggaClock time.Duration
	altitude *float64 // of the GGA at ggaClock
	// estimates makes fixes of what the receiver only reckons. That will do for a
	// track, whose importer is told, but not for saying where someone is now.
	estimates bool
}

func (n *nmea) decode(line string) error {
	f, err := sentence(line)
	if err != nil {
		return err
	}
	return n.apply(f)
}

// sentenceType takes any talker, but P begins a vendor's sentence, such as PGRMC.
func sentenceType(f []string) string {
	if len(f[0]) != 5 || f[0][0] == 'P' {
		return ""
	}
	return f[0][2:]
}

// rmcMode is empty before NMEA 2.3.
func rmcMode(f []string) string {
	if len(f) > 12 {
		return f[12]
	}
	return ""
}

// Void sentences can hold believable coordinates.
func voidRMC(f []string) bool { return f[2] != "A" || rmcMode(f) == "N" }
func voidGGA(f []string) bool { return f[6] == "" || f[6] == "0" }

func (n *nmea) apply(f []string) error {
	switch sentenceType(f) {
	case "RMC":
		return n.rmc(f)
	case "GGA":
		return n.gga(f)
	}
	return nil
}

// sentence checks a line and splits it into fields. Loggers put their own text around it.
func sentence(line string) ([]string, error) {
	start := strings.LastIndexByte(line, '$')
	if start < 0 {
		return nil, errForeign
	}
	body, tail, found := strings.Cut(line[start+1:], "*")
	if !found && (strings.HasPrefix(body, "P") || strings.Contains(body, "TXT,")) {
		return nil, errForeign // healthy receivers greet us like this
	}
	stated, err := strconv.ParseUint(tail[:min(2, len(tail))], 16, 8)
	if err != nil {
		return nil, errors.New("no checksum")
	}
	var sum byte
	for i := range len(body) {
		sum ^= body[i]
	}
	if sum != byte(stated) {
		return nil, errors.New("wrong checksum")
	}
	return strings.Split(body, ","), nil
}

func (n *nmea) rmc(f []string) error {
	if len(f) < 10 {
		return errors.New("short RMC sentence")
	}
	if voidRMC(f) || rmcMode(f) == "E" && !n.estimates {
		return nil
	}
	clock, errClock := parseClock(f[1])
	date, errDate := parseDate(f[9])
	at, errAt := parsePlace(f[3:7])
	if err := errors.Join(errClock, errDate, errAt); err != nil {
		return err
	}
	fix := beacons.Fix{Position: at, Time: date.Add(clock)}
	fix.CourseDeg = optional(f[8])
	if knots := optional(f[7]); knots != nil {
		fix.SpeedMPS = new(*knots * metresPerSecondInKnot)
	}
	if clock == n.ggaClock {
		fix.AltitudeM = n.altitude
	}
	return n.update(fix)
}

func (n *nmea) gga(f []string) error {
	if len(f) < 10 {
		return errors.New("short GGA sentence")
	}
	if voidGGA(f) {
		return nil
	}
	clock, err := parseClock(f[1])
	if err != nil {
		return err
	}
	n.ggaClock, n.altitude = clock, optional(f[9])
	if t := n.fix.Time; t.Sub(t.Truncate(day)) == clock {
		n.fix.AltitudeM = n.altitude
	}
	return nil
}

// parseClock reads hhmmss.sss as the time since midnight.
func parseClock(s string) (time.Duration, error) {
	t, err := time.Parse("150405", s)
	if err != nil {
		return 0, fmt.Errorf("bad time %q", s)
	}
	return t.Sub(t.Truncate(day)), nil
}

// parseDate reads ddmmyy. Some receivers that rolled over into 1999 write its year as -1.
func parseDate(s string) (time.Time, error) {
	t, err := time.Parse("020106", strings.Replace(s, "-1", "99", 1))
	if err != nil {
		return t, fmt.Errorf("bad date %q", s)
	}
	return t, nil
}

// parsePlace reads a latitude and a longitude, each with its hemisphere.
func parsePlace(f []string) (beacons.Position, error) {
	lat, errLat := parseDegrees(f[0], f[1], "N", "S")
	lon, errLon := parseDegrees(f[2], f[3], "E", "W")
	return beacons.Position{Lat: lat, Lon: lon}, errors.Join(errLat, errLon)
}

var degreesPattern = regexp.MustCompile(`^(\d{1,3})([0-5]\d(?:\.\d*)?)$`)

// parseDegrees reads dddmm.mmm and its hemisphere.
func parseDegrees(s, side, positive, negative string) (float64, error) {
	m := degreesPattern.FindStringSubmatch(s)
	if m == nil || side != positive && side != negative {
		return 0, fmt.Errorf("bad coordinate %q", s+","+side)
	}
	degrees := *optional(m[1]) + *optional(m[2])/60
	if side == negative {
		return -degrees, nil
	}
	return degrees, nil
}

// optional reads a finite number, and gives nil for anything else.
func optional(s string) *float64 {
	v, err := strconv.ParseFloat(s, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return &v
}
