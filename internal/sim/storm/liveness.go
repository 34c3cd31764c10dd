package storm

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/posse-mesh/posse/internal/crew"
)

// converged says what the crew still disagrees about.
func (w *world) converged() error {
	first := w.nodes[0]
	var truths []crew.Person
	for _, n := range w.nodes {
		truths = append(truths, n.Member.People()[0])
	}
	for _, n := range w.nodes {
		if err := n.sees(truths); err != nil {
			return err
		}
		if a, b := first.Member.Markers(), n.Member.Markers(); !reflect.DeepEqual(a, b) {
			return fmt.Errorf("m0 has markers %v, and m%d has %v", a, n.number, b)
		}
	}
	for _, t := range w.texts {
		for _, n := range w.nodes {
			if n.stored[t.id] == 0 {
				return fmt.Errorf("m%d lacks %.12s", n.number, t.id)
			}
		}
		r, err := t.from.Store.Get(t.from.stored[t.id])
		if err != nil {
			return fmt.Errorf("m%d has lost %.12s: %w", t.from.number, t.id, err)
		}
		if read, _ := t.from.Member.Text(r); !read.Delivered {
			return fmt.Errorf("m%d has no word of %.12s from %v", t.from.number, t.id, read.Missing)
		}
	}
	return nil
}

// sees requires that n know where everyone is, and who is calling for help.
func (n *node) sees(truths []crew.Person) error {
	people := map[string]crew.Person{}
	for _, p := range n.Member.People() {
		people[p.Name] = p
	}
	for _, truth := range truths {
		switch p, ok := people[truth.Name]; {
		case !ok:
			return fmt.Errorf("m%d does not know %s", n.number, truth.Name)
		case truth.Fix != nil && (p.Fix == nil || p.Fix.DistanceM(truth.Fix.Position) > 2):
			return fmt.Errorf("m%d sees %s at %+v, not %+v", n.number, truth.Name, p.Fix, truth.Fix)
		case !reflect.DeepEqual(p.SOS, truth.SOS):
			return fmt.Errorf("m%d sees the SOS of %s as %+v, not %+v", n.number, truth.Name, p.SOS, truth.SOS)
		}
	}
	return nil
}

// end restarts everyone, to show that all of it was on disk.
func (w *world) end() error {
	for _, n := range w.nodes {
		n.Crash()
		w.boot(n)
	}
	if w.failures == nil {
		if err := w.converged(); err != nil {
			w.fail("after a restart: %w", err)
		}
	}
	return errors.Join(w.failures...)
}
