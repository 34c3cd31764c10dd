package gps

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// readGPX goes by local names alone, as real files get namespaces and versions wrong.
func readGPX(data []byte) (Track, error) {
	d := xml.NewDecoder(bytes.NewReader(data))
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil // had it still been UTF-16, we could not have read the label
		}
		return charset.NewReaderLabel(label, r)
	}
	var track Track
	var root string
	found := map[string][]tracks.Point{}
	begun := false
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Track{}, err
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		switch kind := element.Name.Local; {
		case root == "":
			if root = kind; root != "gpx" {
				return Track{}, fmt.Errorf("this is <%s>, not GPX: save it as GPX first", root)
			}
		case kind == "trk" || kind == "trkseg" || kind == "rte":
			begun = true
		case kind == "trkpt" || kind == "rtept" || kind == "wpt":
			line, _ := d.InputPos()
			var raw gpxPoint
			if err := d.DecodeElement(&raw, &element); err != nil {
				return Track{}, err
			}
			fix, err := raw.fix()
			if errors.Is(err, errNoFix) {
				track.Skipped++
				continue
			} else if err != nil {
				return Track{}, fmt.Errorf("line %d: %w", line, err)
			}
			found[kind] = append(found[kind], tracks.Point{Fix: fix, Break: begun || kind == "wpt"})
			begun = false
			if kind == "wpt" {
				track.Waypoints = append(track.Waypoints, Waypoint{strings.TrimSpace(raw.Name), fix})
			}
		}
	}
	for _, kind := range []string{"trkpt", "rtept", "wpt"} {
		if track.Points = found[kind]; track.Points != nil {
			return track, nil
		}
	}
	return Track{}, errors.New("it has no track, route or waypoint with a position")
}

// gpxPoint holds strings, because encoding/xml reads an empty or missing number as 0.
type gpxPoint struct {
	Lat    string `xml:"lat,attr"`
	Lon    string `xml:"lon,attr"`
	Ele    string `xml:"ele"`
	Time   string `xml:"time"`
	Name   string `xml:"name"`
	Speed  string `xml:"speed"`
	Course string `xml:"course"`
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
