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

// parseOsmAnd takes Traccar's parameters, but with speed in metres a second and 0 for unknown.
func parseOsmAnd(query string, body []byte) (report, error) {
	rep, err := parseParameters(string(bytes.TrimSpace(body))+"&"+query, 1)
	if fix := rep.fix; fix != nil {
		fix.AltitudeM = nonZero(fix.AltitudeM)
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
	altitude := get("altitude").number()
	if parameters.Has("id") || parameters.Has("deviceid") { // It is Traccar Client, which gives 0 for unknown.
		altitude = nonZero(altitude)
	}
	lat, lon, _ := strings.Cut(parameters.Get("location"), ",")
	rep.fix, err = newFix(cmp.Or(get("lat"), value(lat)), cmp.Or(get("lon"), value(lon)), get("timestamp"), beacons.Detail{
		AltitudeM:  altitude,
		SpeedMPS:   get("speed").times(speedUnit),
		CourseDeg:  cmp.Or(get("bearing"), get("heading")).number(),
		AccuracyM:  get("accuracy").number(),
		BatteryPct: get("batt").number(),
	})
	return rep, err
}

func parseTraccarJSON(body []byte) (rep report, err error) {
	var request struct {
		Location struct {
			Timestamp, Alarm value
			Coords           struct{ Latitude, Longitude, Accuracy, Speed, Heading, Altitude value }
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
		AltitudeM:  nonZero(l.Coords.Altitude.number()),
		SpeedMPS:   l.Coords.Speed.number(),
		CourseDeg:  l.Coords.Heading.number(),
		AccuracyM:  l.Coords.Accuracy.number(),
		BatteryPct: l.Battery.Level.times(100),
	})
	return rep, err
}

func isSOS(alarm value) bool { return strings.EqualFold(string(alarm), "sos") }
