package phone

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// parseTraccar takes a query string (up to version 7), JSON (9) or a form body (10).
func parseTraccar(query string, body []byte) (report, error) {
	body = bytes.TrimSpace(body)
	if bytes.HasPrefix(body, []byte("{")) {
		return parseTraccarJSON(body)
	}
	return parseParameters(string(body)+"&"+query, knot)
}

// parseOsmAnd takes Traccar's parameters, but with speed in metres a second and
// 0 for unknown. Its height is above sea level only if its owner has installed a
// correction, or has an iPhone, so it is left out.
func parseOsmAnd(query string, body []byte) (report, error) {
	rep, err := parseParameters(string(bytes.TrimSpace(body))+"&"+query, 1)
	if fix := rep.fix; fix != nil {
		fix.AltitudeM = nil
		fix.SpeedMPS, fix.CourseDeg, fix.BatteryPct = nonZero(fix.SpeedMPS), nonZero(fix.CourseDeg), nonZero(fix.BatteryPct)
	}
	return rep, err
}

func parseParameters(encoded string, speedUnit float64) (rep report, err error) {
	parameters, err := url.ParseQuery(encoded)
	get := func(name string) value { return value(parameters.Get(name)) }
	rep.sos = isSOS(get("alarm"))
	if err != nil {
		return rep, fmt.Errorf("bad parameters: %w", err)
	}
	if valid := strings.ToLower(parameters.Get("valid")); valid == "false" || valid == "0" {
		return rep, nil
	}
	// Traccar Client, which always gives an id, passes on the phone's own height: above
	// sea level on iOS, above the ellipsoid on Android, and nothing says which.
	if parameters.Has("id") || parameters.Has("deviceid") {
		parameters.Del("altitude")
	}
	lat, lon, _ := strings.Cut(parameters.Get("location"), ",")
	rep.fix, err = newFix(cmp.Or(get("lat"), value(lat)), cmp.Or(get("lon"), value(lon)), get("timestamp"), beacons.Detail{
		AltitudeM:  get("altitude").number(),
		SpeedMPS:   get("speed").times(speedUnit),
		CourseDeg:  cmp.Or(get("bearing"), get("heading")).number(),
		AccuracyM:  get("accuracy").number(),
		BatteryPct: get("batt").number(),
	})
	return rep, err
}

// parseTraccarJSON leaves out the height, which is the phone's own.
func parseTraccarJSON(body []byte) (rep report, err error) {
	var request struct {
		Location struct {
			Timestamp, Alarm value
			Coords           struct{ Latitude, Longitude, Accuracy, Speed, Heading value }
			Battery          struct{ Level value }
			Extras           struct{ Alarm value }
		}
	}
	err = json.Unmarshal(body, &request)
	l := request.Location
	rep.sos = isSOS(l.Alarm) || isSOS(l.Extras.Alarm)
	if err != nil {
		return rep, fmt.Errorf("bad JSON: %w", err)
	}
	rep.fix, err = newFix(l.Coords.Latitude, l.Coords.Longitude, l.Timestamp, beacons.Detail{
		SpeedMPS:   l.Coords.Speed.number(),
		CourseDeg:  l.Coords.Heading.number(),
		AccuracyM:  l.Coords.Accuracy.number(),
		BatteryPct: l.Battery.Level.times(100),
	})
	return rep, err
}

func isSOS(alarm value) bool { return strings.EqualFold(string(alarm), "sos") }
