package storm

import (
	"fmt"
	"maps"
	"slices"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport"
)

// side is the nodes that are under one secret.
type side []*node

func (s side) has(n *node) bool { return slices.Contains(s, n) }

func (s side) hasAny(names []string) bool {
	return slices.ContainsFunc(s, func(n *node) bool { return slices.Contains(names, n.Crew.Name) })
}

func (w *world) running() []*node {
	return slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return !n.Up() })
}

// sides groups the running nodes. The first has the most advanced secret, and stands for the crew.
func (w *world) sides() (all []side) {
	nodes := w.running()
	slices.SortStableFunc(nodes, func(a, b *node) int { return w.secretOf(b).compare(w.secretOf(a)) })
	for i, n := range nodes {
		if i == 0 || w.secretOf(n) != w.secretOf(nodes[i-1]) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], n)
	}
	return all
}

// isLeft reports whether anyone has gone on from a side's secret. Only outsiders remain there.
func (w *world) isLeft(s side) bool {
	return w.secretOf(s[0]).left && !slices.Equal(s, w.sides()[0])
}

// mayBeCutOff reports whether a node is apart from the crew, or the other side of a split has removed it.
func (w *world) mayBeCutOff(n *node) bool {
	return !w.sides()[0].has(n) || slices.ContainsFunc(slices.Collect(maps.Values(w.secrets)), func(s *secret) bool { return s.removes(n) })
}

// secretsOf lists the secrets that a node listens under.
func (w *world) secretsOf(n *node) []*secret {
	all := []*secret{w.secretOf(n)}
	for _, f := range n.Member.Keyring().Former {
		all = append(all, w.secrets[f.Position.Topic])
	}
	return all
}

// split reports whether either secret removes someone whom the other keeps, and its issuer is no lead
// there: it has been removed, or owes its appointment to one who has.
func (w *world) split(a, b *secret) bool {
	refuses := func(s, other *secret) bool {
		return s.issuer != nil && !s.Removed.HasAll(other.Removed) && !w.leadsAt(s, other.issuer)
	}
	return refuses(a, b) || refuses(b, a)
}

func (w *world) leadsAt(s *secret, n *node) bool { return w.appoints(s.issuer, n, s.Terms) }

// appoints reports whether a chain of appointments leads from one node to another, through nobody whom the terms remove.
func (w *world) appoints(from, to *node, terms handover.Terms) bool {
	return w.appointments.IsLead(handover.Position{Lead: from.key().Pin(), Terms: terms}, to.key())
}

// distrusts reports whether another secret's issuer stays under s, but is a lead there only by the word of
// someone who is removed. Handover-limit-unknown-lead in specs/ models that exception.
func (w *world) distrusts(s, other *secret) bool {
	founder, n := w.nodes[0], other.issuer
	return s.issuer != nil && !s.removes(n) && !w.leadsAt(s, n) && w.appoints(founder, n, handover.Terms{}) && !w.appoints(founder, n, s.Terms)
}

// excuse returns why two nodes may stay under different secrets. It is empty if they must be under one.
func (w *world) excuse(a, b *node) event {
	ahead, behind := w.secretOf(a), w.secretOf(b)
	switch {
	case ahead == behind:
		return ""
	case ahead.compare(behind) < 0:
		return w.excuse(b, a)
	case ahead.removes(b) || behind.removes(a):
		return outcasts
	case w.split(ahead, behind) || w.distrusts(behind, ahead):
		return splits
	case !ahead.opensTo(b):
		return leftOut
	case !slices.ContainsFunc(w.secretsOf(a), func(s *secret) bool { return slices.Contains(w.secretsOf(b), s) }):
		return tooFarBehind
	case a.Member.CutOff() && b.Member.CutOff() && w.secretOf(w.sides()[0][0]).removes(a): // A removed lead joins no rivals.
		return outcasts
	}
	return ""
}

// united requires that nobody be behind a side without an excuse.
func (w *world) united(s side) error {
	for _, a := range s {
		for _, b := range w.running() {
			if w.secretOf(a).compare(w.secretOf(b)) > 0 && w.excuse(a, b) == "" {
				return fmt.Errorf("m%d is under %v with disputes %v, and m%d under %v with %v",
					a.number, w.secretOf(a), a.Member.Disputes(), b.number, w.secretOf(b), b.Member.Disputes())
			}
		}
	}
	return nil
}

// reunite brings into range any two who belong together, and whose only way to each other lay
// through someone who does not.
func (w *world) reunite() {
	for _, a := range w.running() {
		reached := w.reach(a)
		for _, b := range w.running() {
			if !reached.has(b) && w.excuse(a, b) == "" {
				w.bringTogether(a, b)
				reached = w.reach(a)
			}
		}
	}
}

// reach lists those to whom a chain leads from a node, of links between those who belong together.
func (w *world) reach(from *node) side {
	reached := side{from}
	for i := 0; i < len(reached); i++ {
		for _, n := range w.running() {
			linked := n.ip && reached[i].ip || slices.Contains(n.neighbours, reached[i])
			if linked && !reached.has(n) && w.excuse(reached[i], n) == "" && w.excuse(from, n) == "" {
				reached = append(reached, n)
			}
		}
	}
	return reached
}

func (w *world) bringTogether(a, b *node) {
	w.log("m%d and m%d come into range", a.number, b.number)
	for _, n := range []*node{a, b} {
		if n.modem == nil {
			n.Crash()
			w.fitRadio(n)
			w.boot(n)
		}
	}
	link(a, b)
}

// dismissOutsiders stops waiting for those who are apart from the crew to fall quiet. In time they
// may be switched off, and then the crew must stop answering them.
func (w *world) dismissOutsiders() {
	sides := w.sides()
	for _, n := range w.running() {
		if n.outside = !sides[0].has(n); n.outside {
			w.tally.count(true, w.excuse(sides[0][0], n))
		}
	}
	if len(sides) > 1 && w.chance(0.1) {
		w.log("the outsiders are switched off")
		for _, n := range slices.Concat(sides[1:]...) {
			n.Crash()
			n.gone = true
		}
		w.lastSync = w.clock.Now()
	}
}

// maySend reports whether a quiet crew allows a frame that is no beacon. Calls go on for as long as
// nobody hears them. A handover is given while an outsider runs, or someone is not known to have it.
func (w *world) maySend(n *node, f transport.Frame) bool {
	switch {
	case n.outside:
		return true
	case n.IsFormer(f.Secret):
		return slices.ContainsFunc(w.running(), func(other *node) bool { return other.outside }) ||
			slices.ContainsFunc(n.Member.Members(), func(m crew.Membership) bool { return !m.Removed && !m.NeedsInvite && !m.Followed })
	}
	return f.Priority == transport.Urgent && w.led && len(w.sides()[0]) == 1
}
