package storm

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/posse-mesh/posse/internal/crew"
)

// converged says what the crew still disagrees about.
func (w *world) converged() error {
	first, truths := w.nodes[0], w.truths()
	for _, n := range w.nodes {
		if err := n.stillCalls(n.own()); err != nil {
			return err
		}
		if err := n.sees(truths); err != nil {
			return err
		}
		if a, b := first.Member.Markers(), n.Member.Markers(); !reflect.DeepEqual(a, b) {
			return fmt.Errorf("m0 has markers %v, and m%d has %v", a, n.number, b)
		}
	}
	for _, t := range w.texts {
		if err := w.delivered(t); err != nil {
			return err
		}
	}
	return nil
}

// own lists n's trackers and itself.
func (n *node) own() []crew.Person { return append(n.Member.OwnTrackers(), n.Member.People()[0]) }

// truths lists everyone as their own member has them.
func (w *world) truths() (all []crew.Person) {
	for _, n := range w.nodes {
		all = append(all, n.own()...)
	}
	return all
}

// delivered requires that everyone hold a text, and that its author know it. Only
// backups can take it from the whole crew.
func (w *world) delivered(t text) error {
	if t.from.forgot && !slices.ContainsFunc(w.nodes, func(n *node) bool { return n.disk.stored[t.id] != 0 }) {
		return nil
	}
	for _, n := range w.nodes {
		if n.disk.stored[t.id] == 0 {
			return fmt.Errorf("m%d lacks %.12s", n.number, t.id)
		}
	}
	r, err := t.from.Store.Get(t.from.disk.stored[t.id])
	if err != nil {
		return fmt.Errorf("m%d has lost %.12s: %w", t.from.number, t.id, err)
	}
	if read, _ := t.from.Member.Text(r); !read.Delivered {
		return fmt.Errorf("m%d has no word of %.12s from %v", t.from.number, t.id, read.Missing)
	}
	return nil
}

// stillCalls requires that the calls of n's user stand, and that it know them to be held.
func (n *node) stillCalls(own []crew.Person) error {
	for id, words := range n.calls {
		if !slices.ContainsFunc(own, func(p crew.Person) bool { return p.ID == id && p.SOS != nil }) {
			return fmt.Errorf("m%d's %q has vanished", n.number, words)
		}
	}
	for _, p := range own {
		if p.SOS != nil && len(p.SOS.Missing) > 0 {
			return fmt.Errorf("m%d has no word of %q from %v", n.number, p.SOS.Text, p.SOS.Missing)
		}
	}
	return nil
}

// callOf returns what every member must agree on of a person's call.
func callOf(p crew.Person) crew.SOS {
	if p.SOS == nil {
		return crew.SOS{}
	}
	return crew.SOS{ID: p.SOS.ID, Text: p.SOS.Text, Time: p.SOS.Time, AnsweredBy: p.SOS.AnsweredBy}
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
		case truth.Fix != nil && (truth.SOS == nil || truth.SOS.PositionFrom == "") && (p.Fix == nil || p.Fix.DistanceM(truth.Fix.Position) > 2):
			return fmt.Errorf("m%d sees %s at %+v, not %+v", n.number, truth.Name, p.Fix, truth.Fix)
		case !reflect.DeepEqual(callOf(p), callOf(truth)):
			return fmt.Errorf("m%d sees the SOS of %s as %+v, not %+v", n.number, truth.Name, p.SOS, truth.SOS)
		}
	}
	if len(people) != len(truths) {
		return fmt.Errorf("m%d lists %d people, and there are %d", n.number, len(people), len(truths))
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
		} else if err := w.checkLatecomer(); err != nil {
			w.fail("the latecomer: %w", err)
		}
	}
	return errors.Join(w.failures...)
}
