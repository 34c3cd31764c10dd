package gpx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/xmlscan"
)

// labels are what a file says of a point, a route or a track.
type labels struct{ name, desc, cmt, kind, sym string }

// field returns the place for a child's text, if it has one.
func (l *labels) field(child string) *string {
	switch child {
	case "name":
		return &l.name
	case "desc":
		return &l.desc
	case "cmt":
		return &l.cmt
	case "type":
		return &l.kind
	case "sym":
		return &l.sym
	}
	return nil
}

// point is a point as its file words it.
type point struct {
	lat, lon, ele, time, speed, course string
	labels
}

func (p *point) field(child string) *string {
	switch child {
	case "ele":
		return &p.ele
	case "time":
		return &p.time
	case "speed":
		return &p.speed
	case "course":
		return &p.course
	}
	return p.labels.field(child)
}

// readPoint reads up to the end of the element that has just begun. Of repeated values the last counts.
func readPoint(s *xmlscan.Scanner, start xml.StartElement) (point, error) {
	p, depth := point{lat: xmlscan.Attr(start, "lat"), lon: xmlscan.Attr(start, "lon")}, s.Depth()
	err := s.Each(func(child xml.StartElement) (err error) {
		if text := p.field(child.Name.Local); text != nil && s.Depth() == depth+1 {
			*text, err = s.Text()
		}
		return err
	})
	return p, err
}

// fix is valid, or at 0,0.
func (p point) fix() (fix beacons.Fix, err error) {
	number := func(name, text string) *float64 {
		text = strings.TrimSpace(text)
		v, bad := strconv.ParseFloat(text, 64)
		if bad != nil && text != "" && err == nil {
			err = fmt.Errorf("%s %.60q is not a number such as 46.55", name, text)
		}
		if bad != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		return &v
	}
	lat, lon := number("lat", p.lat), number("lon", p.lon)
	fix.AltitudeM, fix.SpeedMPS, fix.CourseDeg = number("ele", p.ele), number("speed", p.speed), number("course", p.course)
	switch {
	case err != nil:
		return fix, err
	case lat == nil || lon == nil:
		return fix, errors.New("a point lacks its lat or lon")
	case *lat == 0 && *lon == 0:
		return fix, nil
	}
	fix.Position = beacons.Position{Lat: *lat, Lon: *lon}
	if fix.Time, err = content.ParseTime(p.time); err != nil {
		return fix, err
	}
	return fix, fix.Validate()
}
