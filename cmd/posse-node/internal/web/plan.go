package web

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/geometry"
	"github.com/posse-mesh/posse/node"
)

// Plan lists a node's shapes, with the share of each that was swept in a span of time. The node need not be running.
func Plan(ctx context.Context, n *node.Node, span api.Span) ([]api.Shape, error) {
	shapes := n.Plan()
	sweeps, err := Sweeps(ctx, n, shapes, span)
	if err != nil {
		return nil, err
	}
	plan := each(shapes, shapeOf)
	for i := range plan {
		plan[i].Swept = sweeps[i].Swept
	}
	return plan, nil
}

func getPlan(n *node.Node, w http.ResponseWriter, r *http.Request) error {
	span, err := spanOf(r)
	if err != nil {
		return err
	}
	shapes, err := Plan(r.Context(), n, span)
	if err != nil {
		return err
	}
	return reply(w, userOf(r.Context()).plan(shapes))
}

// plan marks as ours, and puts first, the shapes that are the user's own. The node has done so for its owner.
func (u user) plan(shapes []api.Shape) []api.Shape {
	if u.role == api.RoleOwner {
		return shapes
	}
	ours, others := []api.Shape{}, []api.Shape{}
	for _, s := range shapes {
		if s.Ours = slices.Contains(s.AssignedIDs, u.id); s.Ours {
			ours = append(ours, s)
		} else {
			others = append(others, s)
		}
	}
	return append(ours, others...)
}

func shapeOf(s node.Shape) api.Shape {
	shape := api.Shape{
		ID: s.ID, Name: s.Name, Shape: api.Line, Status: string(s.Status), SweepM: s.SweepM, Note: orNil(s.Note), By: s.By, Time: utc(s.Time),
		Points:      each(s.Points, func(p beacons.Position) [2]float64 { return [2]float64{p.Lat, p.Lon} }),
		Assigned:    each(s.Assigned, func(t node.Track) string { return t.Name }),
		AssignedIDs: each(s.Assigned, func(t node.Track) string { return t.ID }),
		Ours:        slices.ContainsFunc(s.Assigned, func(t node.Track) bool { return t.Ours && !t.Imported }),
		Assignment:  orNil(s.Assignment), AssignedBy: orNil(s.AssignedBy),
	}
	edge := s.Points
	if s.Area {
		shape.Shape, shape.AreaM2 = api.Area, new(math.Round(geometry.AreaM2(s.Points)))
		edge = append(slices.Clone(edge), edge[0])
	}
	shape.LengthM = math.Round(geometry.LengthM(edge))
	return shape
}

func (s *server) editShape(w http.ResponseWriter, r *http.Request) error {
	request, err := read[api.ShapeEdit](w, r)
	if err != nil {
		return err
	}
	edit, err := shapeEditOf(request)
	if err != nil {
		return err
	}
	before := s.Node.Plan()
	id, simplifiedM, err := userOf(r.Context()).EditShape(r.Context(), edit)
	if err != nil {
		return err
	}
	all, isIt := s.Node.Plan(), func(s node.Shape) bool { return s.ID == id }
	i := slices.IndexFunc(all, isIt)
	if i < 0 {
		return errDeletedMeanwhile
	}
	edited := api.EditedShape{Shape: shapeOf(all[i]), Notes: []string{}}
	if old := slices.IndexFunc(before, isIt); old >= 0 && request.ID == "" && !slices.Equal(before[old].Points, all[i].Points) {
		was := shapeOf(before[old])
		edited.Notes = append(edited.Notes, fmt.Sprintf("That replaced the %s of that name, which had %d points.", was.Shape, len(was.Points)))
	}
	if simplifiedM > 0 {
		edited.Notes = append(edited.Notes, fmt.Sprintf("To suit a radio, the outline keeps %d of its %d points, and has moved by at most %.0f m.",
			len(all[i].Points), len(request.Points), math.Ceil(simplifiedM)))
	}
	return reply(w, edited)
}

func shapeEditOf(e api.ShapeEdit) (node.ShapeEdit, error) {
	edit := node.ShapeEdit{
		ID: e.ID, Name: e.Name, New: e.New, Assigned: e.Assigned, Status: (*node.Progress)(e.Status), SweepM: e.SweepM, Note: e.Note,
	}
	switch {
	case e.New && (e.ID != "" || e.Points == nil):
		return edit, refuse(http.StatusBadRequest, `a new shape has "points", and no "id"`)
	case e.Shape == "" && e.Points == nil:
		return edit, nil
	case e.Shape != api.Area && e.Shape != api.Line || e.Points == nil:
		return edit, refuse(http.StatusBadRequest, `give "points" together with "shape", which is "area" or "line"`)
	}
	edit.Outline = &node.Outline{Area: e.Shape == api.Area}
	for i, p := range e.Points {
		if len(p) != 2 {
			return edit, refuse(http.StatusBadRequest, "point %d is not a latitude and a longitude", i+1)
		}
		edit.Outline.Points = append(edit.Outline.Points, beacons.Position{Lat: p[0], Lon: p[1]})
	}
	return edit, nil
}

func (s *server) deleteShape(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Node.DeleteShape(r.Context(), r.URL.Query().Get("name")))
}
