package kml

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/xmlscan"
)

// placemark gathers one placemark.
type placemark struct {
	content.Feature
	xml               *xmlscan.Scanner
	depth, vertices   int
	name, description string
	style, when       string
}

// readPlacemark reads up to the end of the placemark that has just begun.
func readPlacemark(s *xmlscan.Scanner) (content.Feature, error) {
	p := placemark{xml: s, depth: s.Depth()}
	err := s.Each(p.element)
	p.Name = cmp.Or(p.name, p.Name)
	if p.Note == "" {
		p.Note = content.PlainText(p.description)
	}
	if err == nil && strings.HasPrefix(p.style, "#track") && p.when != "" && len(p.Parts) == 1 && p.Parts[0].Form == content.Point {
		err = s.Fault(p.asTrackPoint())
	}
	return p.Feature, err
}

var pointNumber = regexp.MustCompile(`-\d+$`)

// asTrackPoint is for GPSBabel, which writes a placemark for each point of a track: "Walk-0", "Walk-1" and so on.
func (p *placemark) asTrackPoint() (err error) {
	part := &p.Parts[0]
	part.Form, part.Continues = content.Trace, !strings.HasSuffix(p.Name, "-0")
	p.Name = pointNumber.ReplaceAllString(p.Name, "")
	part.Vertices[0].Time, err = content.ParseTime(p.when)
	return err
}

// forms gives the form of the coordinates within an element.
var forms = map[string]content.Form{
	"Point": content.Point, "LineString": content.Line, "LinearRing": content.Ring, "innerBoundaryIs": content.Hole,
}

func (p *placemark) element(e xml.StartElement) (err error) {
	name, isChild := e.Name.Local, p.xml.Depth() == p.depth+1
	if form, ok := forms[name]; ok {
		return p.geometry(form)
	}
	var text string
	switch {
	case name == "Track":
		return p.track()
	case name == "name" && isChild:
		p.name, err = p.xml.Text()
	case name == "description" && isChild:
		p.description, err = p.xml.Text()
	case name == "when":
		p.when, err = p.xml.Text()
	case name == "href" || name == "styleUrl":
		p.style, err = p.xml.Text()
		p.Symbol = cmp.Or(content.SymbolKind(path.Base(p.style)), p.Symbol)
	case name == "SimpleData":
		text, err = p.xml.Text()
		p.Set(xmlscan.Attr(e, "name"), text)
	case name == "Data":
		err = eachText(p.xml, "value", func(text string) error {
			p.Set(xmlscan.Attr(e, "name"), text)
			return nil
		})
	}
	return err
}

// eachText calls use with the text of each element of a name, within the current one.
func eachText(s *xmlscan.Scanner, name string, use func(text string) error) error {
	return s.Each(func(e xml.StartElement) error {
		if e.Name.Local != name {
			return nil
		}
		text, err := s.Text()
		if err != nil {
			return err
		}
		return s.Fault(use(text))
	})
}

// spacedComma is not allowed within a position, but people type it and Google Earth reads it.
var spacedComma = regexp.MustCompile(`\s*,\s*`)

func (p *placemark) geometry(form content.Form) error {
	return eachText(p.xml, "coordinates", func(text string) error {
		part := content.Part{Form: form}
		for position := range strings.FieldsSeq(spacedComma.ReplaceAllString(text, ",")) {
			v, err := p.vertex(strings.Split(position, ","))
			if err != nil {
				return err
			}
			part.Vertices = append(part.Vertices, v)
		}
		if part.Vertices != nil {
			p.Parts = append(p.Parts, part)
		}
		return nil
	})
}

// track pairs the times and positions of a gx:Track by their order, whichever come first.
func (p *placemark) track() error {
	var vertices []content.Vertex
	counts := map[string]int{}
	err := p.xml.Each(func(e xml.StartElement) error {
		name := e.Name.Local
		if name != "when" && name != "coord" {
			return nil
		}
		text, err := p.xml.Text()
		if err != nil {
			return err
		}
		if counts[name]++; counts[name] > content.MaxVertices {
			return content.ErrTooManyPoints
		} else if counts[name] > len(vertices) {
			vertices = append(vertices, content.Vertex{})
		}
		v := &vertices[counts[name]-1]
		if when := v.Time; name == "coord" {
			*v, err = p.vertex(strings.Fields(cmp.Or(strings.TrimSpace(text), "0 0"))) // An empty one is a time with no fix.
			v.Time = when
		} else {
			v.Time, err = content.ParseTime(text)
		}
		return p.xml.Fault(err)
	})
	if err == nil && counts["when"] > 0 && counts["when"] != counts["coord"] {
		err = p.xml.Fault(fmt.Errorf("a track has %d times for %d positions", counts["when"], counts["coord"]))
	}
	if vertices != nil {
		p.Parts = append(p.Parts, content.Part{Form: content.Trace, Vertices: vertices})
	}
	return err
}

func (p *placemark) vertex(fields []string) (content.Vertex, error) {
	if p.vertices++; p.vertices > content.MaxVertices {
		return content.Vertex{}, content.ErrTooManyPoints
	}
	numbers := make([]float64, 0, 3)
	for i, field := range fields {
		number, err := strconv.ParseFloat(field, 64)
		if err != nil || i == 3 {
			return content.Vertex{}, fmt.Errorf("%.60q is not a longitude, a latitude and a height, as in 7.98,46.55,0", strings.Join(fields, ","))
		}
		numbers = append(numbers, number)
	}
	return content.NewVertex(numbers)
}
