package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

type (
	areaCmd struct{ shapeArgs }
	lineCmd struct{ shapeArgs }
)

func (cmd areaCmd) Run(ctx context.Context, c console, node api.Client) error {
	return cmd.run(ctx, c, node, api.Area)
}

func (cmd lineCmd) Run(ctx context.Context, c console, node api.Client) error {
	return cmd.run(ctx, c, node, api.Line)
}

type shapeArgs struct {
	Name   string   `arg:"" help:"The name of the area or the line."`
	Places []string `arg:"" optional:"" sep:"none" name:"place" help:"Its points in order, each as one argument such as 46.55,7.98. They replace any that it had."`
	Note   *string  `placeholder:"TEXT" help:"What its searchers should know, in at most 300 bytes (default: as it was, or none)."`
	Rename string   `placeholder:"NAME" help:"Give the area or the line this name."`
	Delete bool     `help:"Delete the area or the line."`
	output
}

func (a shapeArgs) Validate() error {
	switch changes := len(a.Places) > 0 || a.Note != nil || a.Rename != ""; {
	case a.Delete && changes:
		return errors.New("--delete wants one name; quote a name that has spaces")
	case a.Rename != "" && (len(a.Places) > 0 || a.Note != nil):
		return errors.New("--rename wants one name; make other changes apart from it")
	case !a.Delete && !changes && a.Name != "":
		return errors.New("want a name and then places, such as 46.55,7.98")
	}
	return nil
}

func (a shapeArgs) run(ctx context.Context, c console, node api.Client, kind api.ShapeKind) error {
	if a.Delete {
		return node.DeleteShape(ctx, a.Name)
	}
	edit := api.ShapeEdit{Name: a.Name, Note: a.Note}
	if len(a.Places) > 0 {
		points, err := a.readPlaces(ctx, c, node)
		if err != nil {
			return err
		}
		edit.Shape, edit.Points = kind, points
	}
	shape, err := node.EditShape(ctx, edit)
	if err == nil && a.Rename != "" {
		shape, err = node.EditShape(ctx, api.ShapeEdit{ID: shape.ID, Name: a.Rename})
	}
	if err != nil {
		return err
	}
	first := place.Echo(beacons.Position{Lat: shape.Points[0][0], Lon: shape.Points[0][1]}, cmp.Or(a.Places...))
	c.note("The %s %q is %s, with %d points from %s.", shape.Shape.Shape, shape.Name, formatExtent(shape.Shape), len(shape.Points), first)
	for _, note := range shape.Notes {
		warn(c, note)
	}
	if a.JSON {
		return c.json(shape.Shape)
	}
	return nil
}

// readPlaces warns of the first that is far from the crew. A short reference may also go by the place before it.
func (a shapeArgs) readPlaces(ctx context.Context, c console, node api.Client) (points [][]float64, _ error) {
	people, near, err := surroundings(ctx, node)
	if err != nil {
		return nil, err
	}
	crew, far := positionsOf(people), ""
	for i, text := range a.Places {
		at, err := place.Parse(strings.TrimSpace(text), near...)
		if err != nil {
			return nil, fmt.Errorf("place %d: %w; give each place as one argument, and quote a name that has spaces", i+1, err)
		}
		if warning := place.Far(at, crew); far == "" && warning != "" {
			far = fmt.Sprintf("Place %d is %s. %s", i+1, place.Text(at), warning)
		}
		points, near = append(points, []float64{at.Lat, at.Lon}), []beacons.Position{at}
	}
	warn(c, far)
	return points, nil
}
