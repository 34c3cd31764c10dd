package gps

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// gpxPoint is a point as its file words it.
type gpxPoint struct {
	Lat, Lon, Ele, Time, Speed, Course string
	Name, Remarks                      string
}

// readPoint reads up to the end of the element that has just begun.
func readPoint(t *tokens, start xml.StartElement) (p gpxPoint, _ error) {
	for _, a := range start.Attr {
		switch a.Name.Local {
		case "lat":
			p.Lat = a.Value
		case "lon":
			p.Lon = a.Value
		}
	}
	var field *string
	for depth := t.depth; t.depth >= depth; {
		token, err := t.next()
		if err != nil {
			return p, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if t.depth == depth+1 {
				field = p.field(token.Name.Local)
			}
		case xml.CharData:
			if t.depth == depth+1 && field != nil && len(*field) < maxFieldBytes {
				*field += string(token)
			}
		}
	}
	return p, nil
}

// maxFieldBytes is beyond any number, time or name that is kept.
const maxFieldBytes = 4096

// field returns the place for a child's text, if it has one. Of repeated values the last counts.
func (p *gpxPoint) field(child string) (text *string) {
	switch child {
	case "ele":
		text = &p.Ele
	case "time":
		text = &p.Time
	case "speed":
		text = &p.Speed
	case "course":
		text = &p.Course
	case "name":
		text = &p.Name
	case "desc", "cmt":
		return &p.Remarks
	default:
		return nil
	}
	*text = ""
	return text
}

var errNoFix = errors.New("no fix")

func (p gpxPoint) fix() (fix beacons.Fix, err error) {
	number := func(name, text string) *float64 {
		text = strings.TrimSpace(text)
		if _, bad := strconv.ParseFloat(text, 64); bad != nil && text != "" && err == nil {
			err = fmt.Errorf("%s %q is not a number such as 46.55", name, text)
		}
		return optional(text)
	}
	lat, lon := number("lat", p.Lat), number("lon", p.Lon)
	fix.AltitudeM, fix.SpeedMPS, fix.CourseDeg = number("ele", p.Ele), number("speed", p.Speed), number("course", p.Course)
	switch {
	case err != nil:
		return fix, err
	case lat == nil || lon == nil:
		return fix, errors.New("a point lacks its lat or lon")
	case *lat == 0 && *lon == 0:
		return fix, errNoFix
	}
	fix.Position = beacons.Position{Lat: *lat, Lon: *lon}
	if fix.Time, err = parseGPXTime(strings.TrimSpace(p.Time)); err != nil {
		return fix, err
	}
	return fix, fix.Validate()
}

// parseGPXTime reads ISO 8601. A time with no zone is UTC, as GPX prescribes.
func parseGPXTime(s string) (time.Time, error) {
	if s == "" {
		return time.Time{}, nil
	}
	iso := strings.ToUpper(strings.Replace(s, " ", "T", 1))
	for _, zone := range []string{"Z07:00", "", "Z0700", "Z07"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, iso); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("time %q is not of the form 2026-05-28T20:26:40Z", s)
}
