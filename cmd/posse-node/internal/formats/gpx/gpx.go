// Package gpx reads GPX 1.0 and 1.1, within the limits of [content] and [xmlscan].
package gpx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/xmlscan"
	"github.com/posse-mesh/posse/internal/tracks"
)

// file gathers what a GPX file holds.
type file struct {
	content.Content
	xml *xmlscan.Scanner
	// ours means that the file is our own export.
	ours bool

	// What becomes of these depends on the rest of the file.
	waypoints   content.Track // all of them, unjoined
	routes      content.Content
	routeLabels map[*content.Track]labels

	track      *content.Track // the track or route in hand
	newSegment bool
}

// Read reads a file or, if it is cut off, every whole point before the cut.
func Read(r io.Reader) (*content.Content, error) {
	f := file{xml: xmlscan.New(r), routeLabels: map[*content.Track]labels{}, track: new(content.Track)}
	if err := f.xml.Each(f.element); errors.Is(err, xmlscan.ErrCutOff) {
		f.CutOff = true
		f.Notes.Say("The file is cut off. Every whole point before the cut was read.")
	} else if err != nil {
		return nil, err
	}
	f.settle()
	c, err := f.Finish()
	if err != nil && f.CutOff {
		err = errors.New("it is cut off before its first whole point")
	}
	return c, err
}

func (f *file) element(e xml.StartElement) error {
	switch name := e.Name.Local; {
	case f.xml.Depth() == 1 && name != "gpx":
		return fmt.Errorf("this is <%.40s>, not GPX: save it as GPX first", name)
	case name == "gpx":
		f.ours = strings.HasPrefix(xmlscan.Attr(e, "creator"), "posse")
	case name == "trk" || name == "rte":
		return f.path(name == "rte")
	case name == "trkseg":
		f.newSegment = true
	case name == "trkpt" || name == "rtept" || name == "wpt":
		line := f.xml.Line()
		p, err := readPoint(f.xml, e)
		if err != nil {
			return err
		}
		return xmlscan.OnLine(line, f.add(name, p))
	}
	return nil
}

// path reads the track or route that has just begun.
func (f *file) path(route bool) error {
	var l labels
	track, depth := new(content.Track), f.xml.Depth()
	f.track = track
	err := f.xml.Each(func(child xml.StartElement) (err error) {
		if text := l.field(child.Name.Local); text != nil && f.xml.Depth() == depth+1 {
			*text, err = f.xml.Text()
			return err
		}
		return f.element(child)
	})
	track.Name, f.track = content.Clip(l.name), new(content.Track)
	if route && track.Len() > 0 {
		f.routeLabels[track] = labels{kind: content.Clip(l.kind), desc: content.Clip(f.note(l))}
	}
	return err
}

func (f *file) add(element string, raw point) error {
	fix, err := raw.fix()
	if err != nil || f.SkipNoFix(fix.Position) {
		return err
	}
	if element == "wpt" {
		return f.addWaypoint(raw.labels, tracks.Point{Fix: fix, Break: true})
	}
	p := tracks.Point{Fix: fix, Break: f.newSegment}
	f.newSegment = false
	if element == "rtept" {
		return f.routes.AddPoint(f.track, p)
	}
	return f.AddPoint(f.track, p)
}

func (f *file) addWaypoint(l labels, p tracks.Point) error {
	if f.waypoints.Len() == tracks.MaxImportPoints {
		return content.ErrTooManyPoints
	}
	if err := f.waypoints.Add(p); err != nil || f.waypoints.Len() > f.maxWaypoints() {
		return err
	}
	return f.AddMarker(content.Marker{Name: l.name, Kind: f.kind(l), Note: f.note(l), Fix: p.Fix})
}

func (f *file) kind(l labels) string {
	if f.ours {
		return l.kind
	} else if l.kind == "user" {
		l.kind = "" // Garmin's type for every waypoint that a person sets.
	}
	return cmp.Or(content.SymbolKind(l.kind), content.SymbolKind(l.sym), l.kind)
}

func (f *file) note(l labels) string {
	text := cmp.Or(strings.TrimSpace(l.desc), l.cmt)
	if f.ours {
		return text
	} else if text == l.name {
		return "" // GPSBabel fills both with the name.
	}
	return content.PlainText(text)
}
