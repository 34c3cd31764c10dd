package web

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/node"
)

// slowOnRadio is the time by radio from which an import comes with a warning.
const slowOnRadio = 5 * time.Minute

// takePlan imports a file's markers and shapes, and adds what came of them to got.
func (in Import) takePlan(ctx context.Context, n *node.Node, read *content.Content, got *api.Imported) (err error) {
	if len(read.Markers)+len(read.Shapes) == 0 {
		return nil
	}
	plan := node.Plan{Markers: each(read.Markers, planMarker), Shapes: each(read.Shapes, planShape)}
	var result node.PlanImport
	if in.Preview {
		result = n.PreviewImport(plan)
	} else {
		result, err = n.ImportPlan(ctx, plan)
	}
	if err != nil {
		return err
	}
	told := outcomes{crew: positionsOf(n.Who())}
	for i, m := range plan.Markers {
		told.add("A marker", m.Name, result.Markers[i], &got.Markers, m.Position)
	}
	for i, s := range plan.Shapes {
		if s.Area {
			told.add("An area", s.Name, result.Shapes[i], &got.Areas, s.Points...)
		} else {
			told.add("A line", s.Name, result.Shapes[i], &got.Lines, s.Points...)
		}
	}
	got.Bounds, got.RadioS, got.Notes = told.bounds, result.RadioTime.Seconds(), slices.Concat(got.Notes, told.notes(), cutNotes(plan, result))
	if result.RadioTime >= slowOnRadio {
		got.Warning = new(fmt.Sprintf("By radio alone, the new markers, areas and lines may take %.0f minutes to reach everyone.",
			math.Ceil(result.RadioTime.Minutes())))
		got.Notes = append(got.Notes, *got.Warning)
	}
	return nil
}

// cutNotes tells of the new markers and shapes whose notes a node does not keep whole.
func cutNotes(plan node.Plan, result node.PlanImport) []string {
	var notes content.Notes
	count := func(got node.Imported, note string) {
		if got.Name != "" && len(note) > crew.MaxNote {
			notes.Count(fmt.Sprintf("Notes cut to %d bytes", crew.MaxNote), 1)
		}
	}
	for i, m := range plan.Markers {
		count(result.Markers[i], m.Note)
	}
	for i, s := range plan.Shapes {
		count(result.Shapes[i], s.Note)
	}
	return notes.Sentences()
}

func planMarker(m content.Marker) node.Marker {
	return node.Marker{Name: m.Name, Position: m.Position, Kind: m.Kind, Note: m.Note}
}

func planShape(s content.Shape) node.Shape {
	return node.Shape{
		Name: s.Name, Outline: node.Outline{Area: s.Area, Points: s.Points}, Status: node.Progress(s.Status), SweepM: s.SweepM, Note: s.Note,
	}
}

// outcomes gathers what came of each marker and shape.
type outcomes struct {
	crew             []beacons.Position
	far              string // of the first new one that is far from the crew
	leftOut, renamed []string
	held, simplified int
	simplifiedM      float64
	bounds           *[4]float64
}

// add counts an item in added if it is new.
func (o *outcomes) add(what, name string, got node.Imported, added *int, points ...beacons.Position) {
	switch name = fitName(name); {
	case got.Err != nil:
		called := "called “" + name + "”"
		if name == "" {
			called = "with no name"
		}
		o.leftOut = append(o.leftOut, fmt.Sprintf("%s %s is left out: %v.", what, called, got.Err))
		return
	case got.Name == "":
		o.held++
	default:
		if *added++; got.Name != name {
			o.renamed = append(o.renamed, "“"+got.Name+"”")
		}
		if warning := place.Far(points[0], o.crew); o.far == "" && warning != "" {
			o.far = fmt.Sprintf("“%s” is at %s. %s", got.Name, place.Text(points[0]), warning)
		}
		if got.SimplifiedM >= 1 { // Any outline is kept only to within a metre.
			o.simplified, o.simplifiedM = o.simplified+1, max(o.simplifiedM, got.SimplifiedM)
		}
	}
	for _, p := range points {
		b := cmp.Or(o.bounds, &[4]float64{p.Lon, p.Lat, p.Lon, p.Lat})
		*b, o.bounds = [4]float64{min(b[0], p.Lon), min(b[1], p.Lat), max(b[2], p.Lon), max(b[3], p.Lat)}, b
	}
}

// maxListed is how many names or faults a result gives one by one.
const maxListed = 10

func (o *outcomes) notes() []string {
	var notes content.Notes
	for _, sentence := range o.leftOut[:min(len(o.leftOut), maxListed)] {
		notes.Say(sentence)
	}
	notes.Count("Others that are left out", len(o.leftOut)-maxListed)
	if more := len(o.renamed) - maxListed; more > 0 {
		o.renamed = append(o.renamed[:maxListed], fmt.Sprintf("and %d more", more))
	}
	if o.renamed != nil {
		notes.Say("Those whose names were taken or missing are marked as " + strings.Join(o.renamed, ", ") + ".")
	}
	if o.far != "" {
		notes.Say(o.far)
	}
	notes.Count(fmt.Sprintf("Outlines simplified to suit a radio, within %.0f m", math.Ceil(o.simplifiedM)), o.simplified)
	notes.Count("Markers, areas and lines that the crew has already", o.held)
	return notes.Sentences()
}
