package geojson

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// coordinates are a geometry's positions, which may come before the type that says what they are.
type coordinates struct {
	// lists has each innermost list of positions. One in a list of lists is a Ring if it is the first there, and otherwise a Hole.
	lists []content.Part
	// open has the positions of the list in hand.
	open []content.Vertex
}

// coordinates reads a position, or lists of them to any depth. It returns the first token.
func (f *file) coordinates(c *coordinates) (json.Token, error) {
	var numbers []float64
	form, nests := content.Ring, false
	first, err := f.value(nil, func() error {
		lists := len(c.lists)
		token, err := f.coordinates(c)
		switch number, isNumber := token.(float64); {
		case err != nil:
			return err
		case token == json.Delim('['):
			nests = true
		case !isNumber && len(numbers) < 2:
			written, _ := json.Marshal(token)
			return fmt.Errorf("a position has %.40s in place of a number", written)
		case len(numbers) < 4:
			numbers = append(numbers, number) // A height that is null is as unknown as one of 0.
		}
		if len(c.lists) == lists+1 && c.lists[lists].Form == content.Line {
			c.lists[lists].Form, form = form, content.Hole
		}
		return nil
	})
	switch {
	case err != nil || first != json.Delim('['):
	case numbers != nil && nests:
		err = errors.New("a position has lists and numbers side by side")
	case numbers != nil:
		err = f.position(c, numbers)
	case c.open != nil:
		c.lists, c.open = append(c.lists, content.Part{Form: content.Line, Vertices: c.open}), nil
	}
	return first, err
}

// earliestMS is in 1973. A smaller fourth number is some measure, and not CalTopo's time.
const earliestMS = 1e11

func (f *file) position(c *coordinates, numbers []float64) error {
	if f.vertices++; f.vertices > content.MaxVertices {
		return content.ErrTooManyPoints
	}
	v, err := content.NewVertex(numbers)
	if err != nil && len(numbers) >= 2 {
		return fmt.Errorf("%.10g,%.10g is not a longitude and a latitude, in that order. If this is projected GeoJSON, "+
			"export it as EPSG:4326, or convert it with: ogr2ogr -s_srs EPSG:ITS_CODE -t_srs EPSG:4326 plan.geojson FILE", numbers[0], numbers[1])
	}
	if len(numbers) == 4 && numbers[3] >= earliestMS {
		v.Time = time.UnixMilli(int64(numbers[3])).UTC()
	}
	c.open = append(c.open, v)
	return err
}

// geometry returns the parts of an object that is a geometry.
func (o *object) geometry() ([]content.Part, error) {
	parts := o.coordinates.lists
	if o.coordinates.open != nil {
		parts = append(parts, content.Part{Form: content.Ring, Vertices: o.coordinates.open})
	}
	form := content.Line
	switch o.kind {
	case "GeometryCollection":
		return o.parts, nil
	case "Polygon", "MultiPolygon":
		if len(parts) == 1 {
			parts[0].Form = content.Ring // also if a pair of brackets is missing
		}
		return parts, nil
	case "Point", "MultiPoint":
		form = content.Point
	case "LineString", "MultiLineString":
	default:
		return nil, fmt.Errorf("%.40q is not a type of GeoJSON, such as Feature, Point, LineString or Polygon", o.kind)
	}
	for i := range parts {
		parts[i].Form = form
	}
	return parts, nil
}
