// Package geojson reads GeoJSON (RFC 7946), with what CalTopo and our own exports add to it,
// within the limits of [content].
package geojson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// file gathers what a GeoJSON file holds.
type file struct {
	content.Content
	*scanner
	// These count the features that have begun, and their positions.
	features, vertices int
}

// object is a collection, a feature or a geometry. Which of them is known only at its end, as its type may come last.
type object struct {
	kind        string
	coordinates coordinates
	parts       []content.Part // of the geometries within it
	properties  properties
}

// Read reads a collection, a feature or a geometry, or several: in an array, or one after another.
func Read(r io.Reader) (*content.Content, error) {
	f := file{scanner: newScanner(r)}
	for f.decoder.More() {
		if err := f.feature(); err != nil {
			return nil, err
		}
	}
	if _, err := f.decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("not valid JSON near byte %d: %w", f.decoder.InputOffset(), err)
	}
	return f.Finish()
}

// feature reads and adds what stands where a feature may.
func (f *file) feature() error {
	var o object
	first, err := f.value(func(key string) error { return f.objectMember(&o, key) }, f.feature)
	switch {
	case err != nil || first == json.Delim('[') || o.kind == "FeatureCollection":
		return err
	case o.kind == "Topology":
		return errors.New("this is TopoJSON, which cannot be imported; convert it with: ogr2ogr -f GeoJSON plan.geojson FILE")
	case o.kind == "" && o.parts == nil:
		return errors.New(`this is JSON, but not GeoJSON: it has no "type"`)
	case o.kind != "Feature" && o.kind != "":
		if o.parts, err = o.geometry(); err != nil {
			return err
		}
	}
	if o.parts == nil && !o.properties.isGrouping() {
		f.Notes.Count("Features with no geometry, left out", 1)
	}
	feature, err := o.properties.feature(o.parts)
	if err != nil {
		return err
	}
	return f.AddFeature(feature)
}

func (f *file) objectMember(o *object, key string) (err error) {
	switch key {
	case "type":
		o.kind, err = f.text()
	case "crs":
		err = f.crs()
	case "features":
		err = f.array(f.numberedFeature)
	case "properties":
		err = f.object(func(key string) error { return o.properties.read(f.scanner, key) })
	case "geometry":
		err = f.geometry(o)
	case "geometries":
		err = f.array(func() error { return f.geometry(o) })
	case "coordinates":
		_, err = f.coordinates(&o.coordinates)
	default:
		err = f.skip()
	}
	return err
}

func (f *file) numberedFeature() error {
	f.features++
	if err := f.feature(); err != nil {
		return fmt.Errorf("feature %d: %w", f.features, err)
	}
	return nil
}

// geometry reads a geometry, which may be null, into the parts of its owner.
func (f *file) geometry(owner *object) error {
	var o object
	first, err := f.value(func(key string) error { return f.objectMember(&o, key) }, nil)
	if err != nil || first == nil {
		return err
	}
	parts, err := o.geometry()
	owner.parts = append(owner.parts, parts...)
	return err
}

// inDegrees matches the names of WGS 84, and of the datums that lie within 2 m of it: NAD83, ETRS89, GDA94, GDA2020 and NZGD2000.
var inDegrees = regexp.MustCompile(`(?i)(CRS:?8[34]h?|\b(4326|4979|4269|4258|4283|7844|4167))$`)

// crs refuses a coordinate system other than ours. The first version of GeoJSON allowed any, and QGIS still writes them.
func (f *file) crs() error {
	return f.object(func(key string) error {
		if key != "name" && key != "code" {
			return f.crs()
		}
		name, err := f.text()
		if name = strings.TrimSpace(name); err != nil || inDegrees.MatchString(name) {
			return err
		}
		return fmt.Errorf("this is projected GeoJSON, in %.60q and not in degrees of WGS 84; "+
			"export it as EPSG:4326, or convert it with: ogr2ogr -t_srs EPSG:4326 plan.geojson FILE", name)
	})
}
