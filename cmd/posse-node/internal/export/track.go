package export

import (
	"fmt"
	"iter"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Track is someone's way. It is split wherever [tracks.Rule.Gap] says, and one with no points is left out.
type Track struct {
	ID, Name string
	// Points must be all of the track, in fix order, as [tracks.DB.Points] gives them. They may be read more than once.
	Points iter.Seq2[tracks.Point, error]
	// Imported tracks are split by their own [tracks.Pace].
	Imported bool

	span     api.Span
	segments map[string]int // how many have been written, by name
}

// walk visits each point in the span, with Break set on the first, after every gap and
// after any that is left out, and with the number of its segment, from 1. Tracks of one
// name share the numbers, so that a name and a number stand for one line.
func (t Track) walk(visit func(p tracks.Point, segment int) error) error {
	rule, err := t.rule()
	if err != nil {
		return fmt.Errorf("track %q: %w", t.Name, err)
	}
	var last tracks.Point
	first := true
	for p, err := range t.Points {
		if err != nil {
			return fmt.Errorf("track %q: %w", t.Name, err)
		}
		if !t.span.Contains(p.Time) {
			first = true
			continue
		}
		if p.Break = first || rule.Gap(last, p); p.Break {
			t.segments[t.Name]++
		}
		if err := visit(p, t.segments[t.Name]); err != nil {
			return err
		}
		last, first = p, false
	}
	return nil
}

func (t Track) rule() (tracks.Rule, error) {
	var pace tracks.Pace
	if t.Imported {
		for p, err := range t.Points {
			if err != nil {
				return tracks.Rule{}, err
			}
			pace.Add(p)
		}
	}
	return pace.Rule(), nil
}

// timed reports whether any point has a time.
func (t Track) timed() (bool, error) {
	for p, err := range t.Points {
		if err != nil {
			return false, fmt.Errorf("track %q: %w", t.Name, err)
		}
		if !p.Time.IsZero() {
			return true, nil
		}
	}
	return false, nil
}

// lines calls begin and end around the points of each segment. It gives a lone point twice,
// for the formats in which a line needs two, and a single one would be a marker.
func (t Track) lines(begin func(), add func(tracks.Point) error, end func()) error {
	var last tracks.Point
	begun := false
	finish := func() {
		if !begun {
			return
		}
		if last.Break {
			last.Break = false
			_ = add(last) // The writer keeps its error.
		}
		end()
	}
	err := t.walk(func(p tracks.Point, _ int) error {
		if p.Break {
			finish()
			begin()
		}
		last, begun = p, true
		return add(p)
	})
	finish()
	return err
}
