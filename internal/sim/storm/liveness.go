package storm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/posse-mesh/posse/internal/crew"
)

// converged says what the crew still disagrees about.
func (w *world) converged() error {
	for _, s := range w.sides() {
		if w.isLeft(s) {
			continue
		}
		if err := cmp.Or(w.united(s), w.agrees(s)); err != nil {
			return err
		}
	}
	return nil
}

// agrees says what those under one secret still disagree about.
func (w *world) agrees(s side) error {
	first, truths, under := s[0], s.truths(), w.secretOf(s[0])
	group := under.Operation.Group(first.Member.Keyring().Origin)
	for _, n := range s {
		if n.Member.Operation().Group != group {
			return fmt.Errorf("m%d is not in the operation of %v", n.number, under)
		}
		if err := cmp.Or(w.stillCalls(n, s), w.sees(n, truths, s), w.knowsStanding(n, s)); err != nil {
			return err
		}
		if a, b := first.Member.Markers(), n.Member.Markers(); !reflect.DeepEqual(a, b) {
			return fmt.Errorf("m%d has markers %v, and m%d has %v", first.number, a, n.number, b)
		}
		if a, b := first.Member.Shapes(), n.Member.Shapes(); !reflect.DeepEqual(a, b) {
			return fmt.Errorf("m%d has shapes %v, and m%d has %v", first.number, a, n.number, b)
		}
	}
	for _, t := range w.texts {
		if t.group != group {
			continue
		}
		if err := s.delivered(t); err != nil {
			return err
		}
	}
	return nil
}

// own lists n's trackers and itself.
func (n *node) own() []crew.Person { return append(n.Member.OwnTrackers(), n.Member.People()[0]) }

// truths lists everyone as their own member has them.
func (s side) truths() (all []crew.Person) {
	for _, n := range s {
		all = append(all, n.own()...)
	}
	return all
}

// delivered requires that a whole side hold a text, and that its author know it. It may be held by
// none if its author is not there, or has been restored.
func (s side) delivered(t text) error {
	if !slices.ContainsFunc(s, func(n *node) bool { return n.disk.stored[t.id] != 0 }) && (!s.has(t.from) || t.from.forgot) {
		return nil
	}
	for _, n := range s {
		if n.disk.stored[t.id] == 0 {
			return fmt.Errorf("m%d lacks %.12s", n.number, t.id)
		}
	}
	if !s.has(t.from) || t.to != nil && !s.has(t.to) {
		return nil
	}
	r, err := t.from.Store.Get(t.from.disk.stored[t.id])
	if err != nil {
		return fmt.Errorf("m%d has lost %.12s: %w", t.from.number, t.id, err)
	}
	read, _ := t.from.Member.Text(r)
	if waitsOnOthers := t.to == nil && (len(read.Missing) > 0 || len(s) == 1) && !s.hasAny(read.Missing); !read.Delivered && !waitsOnOthers {
		return fmt.Errorf("m%d has no word of %.12s from %v", t.from.number, t.id, read.Missing)
	}
	return nil
}

// stillCalls requires that the calls of n's user stand unless a lead has closed them, and that it
// know them to be held. One that a lead of its side has closed must not stand.
func (w *world) stillCalls(n *node, s side) error {
	own := n.own()
	for _, id := range slices.Sorted(maps.Keys(n.calls)) {
		closed := slices.ContainsFunc(w.closings, func(c closing) bool { return c.words == n.calls[id] })
		if !closed && !slices.ContainsFunc(own, func(p crew.Person) bool { return p.ID == id && p.SOS != nil }) {
			return fmt.Errorf("m%d's %q has vanished", n.number, n.calls[id])
		}
	}
	for _, p := range own {
		if p.SOS == nil {
			continue
		}
		if s.hasAny(p.SOS.Missing) {
			return fmt.Errorf("m%d has no word of %q from %v", n.number, p.SOS.Text, p.SOS.Missing)
		}
		for _, c := range w.closings {
			if c.words == p.SOS.Text && s.has(c.by) && c.by.Member.Members()[0].Lead && !c.by.forgot && !n.forgot {
				return fmt.Errorf("m%d's %q stands, though m%d has closed it", n.number, c.words, c.by.number)
			}
		}
	}
	return nil
}

// knowsStanding requires that n take everyone on its side for a member and, if it issued their
// secret, know that they have followed.
func (w *world) knowsStanding(n *node, s side) error {
	for _, m := range n.Member.Members() {
		if m.Ours && w.mayBeCutOff(n) {
			continue
		}
		if s.has(w.called(m.Name)) && (m.NeedsInvite || !m.Followed && w.secretOf(n).issuer == n) {
			return fmt.Errorf("m%d has %s as %+v", n.number, m.Name, m)
		}
	}
	return nil
}

// allBack requires that nobody in the crew be shown there as away, since all have been heard.
func (w *world) allBack() error {
	s := w.sides()[0]
	for _, n := range s {
		for _, m := range n.Member.Members() {
			if m.Away && s.has(w.called(m.Name)) {
				return fmt.Errorf("m%d has %s as away", n.number, m.Name)
			}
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

// sees requires that n know where everyone on its side is, and who is calling for help.
func (w *world) sees(n *node, truths []crew.Person, s side) error {
	people := map[string]crew.Person{}
	for _, p := range n.Member.People() {
		if p.Ours || s.has(w.ownerOf(p)) {
			people[p.Name] = p
		}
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
		} else if err := w.checkLatecomer(w.sides()[0]); err != nil {
			w.fail("the latecomer: %w", err)
		}
	}
	return errors.Join(w.failures...)
}
