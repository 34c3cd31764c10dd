package node

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Plan is markers and shapes that are handed in together.
type Plan struct {
	// Of a marker, the name, position, kind and note count.
	Markers []Marker
	// Of a shape, the name, outline, status, sweep width and note count.
	Shapes []Shape
}

// PlanImport is what comes of a [Plan], item by item and in its order.
type PlanImport struct {
	Markers, Shapes []Imported
	// RadioTime is about how long the new ones take to reach the crew by radio alone.
	RadioTime time.Duration
}

// Imported is what comes of one marker or shape.
type Imported struct {
	// Name is the one that it gets. It is empty if the crew has it already, or it is left out.
	Name string
	// SimplifiedM is how far its outline moved, to suit a radio.
	SimplifiedM float64
	// Err says why it is left out.
	Err error
}

// ImportPlan adds handed-in markers and shapes, and changes none that the crew has. One whose name
// is taken gets a number, as in "Clue (2)". Names and notes are cut to fit, and a missing name is
// made up. Like [Node.Import], it does not wait for [Node.Run].
func (n *Node) ImportPlan(ctx context.Context, p Plan) (PlanImport, error) {
	var result PlanImport
	gather := n.importer(p)
	if err := n.decideNow(ctx, func() error { return gather(&result).Post() }); err != nil {
		return PlanImport{}, err
	}
	return result, nil
}

// PreviewImport returns what [Node.ImportPlan] would, and changes nothing.
func (n *Node) PreviewImport(p Plan) (result PlanImport) {
	gather := n.importer(p)
	n.driver.Do(func() { gather(&result) })
	return result
}

// importer fits the outlines, which is slow, and returns the rest of the work for a step.
func (n *Node) importer(p Plan) func(*PlanImport) *crew.Import {
	outlines, shapes := make([]crew.FitOutline, len(p.Shapes)), make([]Imported, len(p.Shapes))
	for i, s := range p.Shapes {
		outlines[i], shapes[i].Err = crew.Outline(s.Outline).Fit()
	}
	return func(result *PlanImport) *crew.Import {
		in := n.member.NewImport()
		for _, m := range p.Markers {
			m.Name = orDefault(m.Name, "Waypoint")
			name, err := in.AddMarker(crew.Marker(m))
			result.Markers = append(result.Markers, Imported{Name: name, Err: err})
		}
		for i, s := range p.Shapes {
			unnamed := "Line"
			if s.Area {
				unnamed = "Area"
			}
			if got := &shapes[i]; got.Err == nil {
				given := crew.Shape{Name: orDefault(s.Name, unnamed), Status: crew.Status(s.Status), SweepM: s.SweepM, Note: s.Note}
				got.Name, got.Err = in.AddShape(given, outlines[i])
				got.SimplifiedM = outlines[i].SimplifiedM
			}
		}
		result.Shapes, result.RadioTime = shapes, time.Duration(in.Frames())*n.framePace()
		return in
	}
}

func orDefault(name, unnamed string) string {
	if strings.TrimSpace(name) == "" {
		return unnamed
	}
	return name
}

// framePace returns about how long a crew on radios takes over each frame of a burst. It is fitted to the
// simulator's field: see "A plan" in docs/performance.md. It runs inside a step.
func (n *Node) framePace() time.Duration {
	settings, hourly := n.identity.invite.LoRa, time.Hour
	if n.radio != nil {
		status := n.radio.Status()
		settings, hourly = cmp.Or(status.Settings, n.cfg.Radio.LoRa), cmp.Or(status.Stats.Budget, hourly)
	}
	usual, _ := meshcore.ParseSettings("eu-narrow") // It is a preset.
	full := cmp.Or(settings, usual).Airtime(meshcore.MaxPacket).Seconds()
	const fewest, perFrame, perMember = 12, 4.5, 0.3 // members; and full frames' time
	shared := full * (perFrame + perMember*float64(max(len(n.member.Members()), fewest)))
	return time.Duration(max(shared, full*time.Hour.Seconds()/hourly.Seconds()) * float64(time.Second))
}
