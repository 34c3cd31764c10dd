package phone

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Each app's unit of speed, in metres a second.
const (
	knot              = 1852.0 / 3600
	kilometresPerHour = 1000.0 / 3600
)

// value is a parameter, or a JSON number or string: apps differ on quoting. Empty means absent.
type value string

func (v *value) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = value(data)
	return nil
}

// times returns the value multiplied by unit, or nil if it is not a finite number.
func (v value) times(unit float64) *float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(string(v)), 64)
	if n *= unit; err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return nil
	}
	return &n
}

func (v value) number() *float64 { return v.times(1) }

// nonZero is for a detail where an app sends 0 for unknown.
func nonZero(v *float64) *float64 {
	if v == nil || *v == 0 {
		return nil
	}
	return v
}

// newFix returns nil for a heartbeat, which has no coordinates.
func newFix(lat, lon, when value, detail beacons.Detail) (*beacons.Fix, error) {
	if lat == "" && lon == "" {
		return nil, nil
	}
	north, east := lat.number(), lon.number()
	if north == nil || east == nil {
		return nil, fmt.Errorf("latitude %q and longitude %q must be numbers such as 46.55", lat, lon)
	}
	t, err := when.time()
	if err != nil {
		return nil, err
	}
	return &beacons.Fix{Position: beacons.Position{Lat: *north, Lon: *east}, Time: t, Detail: detail}, nil
}

const (
	// firstMillis is the year 5138 in seconds, and 1973 in milliseconds.
	firstMillis = 1e11
	lastMillis  = 253402300799999 // the end of 9999
)

// time reads Unix seconds or milliseconds, or ISO 8601 text, which is UTC unless it has a zone.
func (v value) time() (time.Time, error) {
	if v == "" {
		return time.Time{}, nil
	}
	if n := v.number(); n != nil && *n >= 0 && *n <= lastMillis {
		if *n < firstMillis {
			*n *= 1000
		}
		return time.UnixMilli(int64(math.Round(*n))).UTC(), nil
	}
	// A space may stand for the T, or for a plus sign that a query did not escape.
	text := strings.Replace(strings.Replace(string(v), "T", " ", 1), " ", "T", 1)
	text = strings.Replace(text, " ", "+", 1)
	for _, zone := range []string{"Z07:00", "Z0700", ""} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, text); err == nil && t.Unix() >= 0 {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("time %q is neither Unix time nor ISO 8601, from 1970 on", v)
}

// tidy forgets the details by which apps say "unknown": those out of range, an
// accuracy of 0, and a course of 0 with no speed.
func tidy(fix beacons.Fix) beacons.Fix {
	upTo := func(v *float64, most float64) *float64 {
		if v == nil || *v < 0 || *v > most {
			return nil
		}
		return v
	}
	fix.SpeedMPS = upTo(fix.SpeedMPS, math.MaxFloat64)
	fix.AccuracyM = upTo(nonZero(fix.AccuracyM), math.MaxFloat64)
	if fix.CourseDeg = upTo(fix.CourseDeg, 360); nonZero(fix.SpeedMPS) == nil {
		fix.CourseDeg = nonZero(fix.CourseDeg)
	}
	if fix.CourseDeg != nil {
		fix.CourseDeg = new(math.Mod(*fix.CourseDeg, 360))
	}
	fix.BatteryPct = upTo(fix.BatteryPct, 100)
	return fix
}
