package storm

import (
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// standing is where a node stood as a commit began.
type standing struct {
	under *secret
	// owed are the members whom it knew, and who were due its next secret.
	owed []*node
}

// checkStanding requires that a node hold no secret that descends from its removal, undo no
// removal, and show nobody who is removed. Every change of keyring leads to a commit, and this
// runs as each begins.
func (w *world) checkStanding(n *node, people []crew.Person) standing {
	k, now := n.Member.Keyring(), standing{under: w.secretOf(n)}
	for _, held := range append([]crew.FormerSecret{{Secret: k.Secret, Position: k.Position}}, k.Former...) {
		if s := w.secrets[held.Position.Topic]; s == nil || s.key != held.Secret || s.removes(n) {
			w.fail("m%d holds secret %v, which is not for it", n.number, s)
			return now
		}
	}
	if !k.Position.Removed.HasAll(n.followed) {
		w.fail("m%d has undone a removal, under %v", n.number, now.under)
	}
	n.followed = k.Position.Removed
	if was := n.stands.under; was == nil || was.Operation.Group(k.Origin) == n.disk.group {
		n.followedOnLeaving = n.followed
	}
	if now.under != n.stands.under {
		w.log("m%d is under %v", n.number, now.under)
		for _, former := range w.secretsOf(n)[1:] {
			former.left = true
		}
	}
	for _, p := range people {
		if n.followed.Has(w.ownerOf(p).key().ID()) {
			w.fail("m%d shows %s, who is removed, with call %+v", n.number, p.Name, p.SOS)
		}
	}
	for _, m := range n.Member.Members() {
		if other := w.called(m.Name); other != nil && (!m.NeedsInvite || now.under.opensTo(other)) {
			now.owed = append(now.owed, other)
		}
	}
	return now
}

// checkHandovers holds the handovers that a node has just stored to what it asked for. Each was
// issued since the commit before began.
func (w *world) checkHandovers(n *node, b mvds.Batch) {
	issued, parent := w.noteStatements(n, b), n.stood.under
	for _, s := range issued {
		w.log("m%d issues %v: operation %v, without %v, for %v", n.number, s, s.Operation, w.numbers(s.removes), w.numbers(s.opensTo))
		if !s.Removed.HasAll(parent.Removed) {
			w.fail("%v forgets a removal of %v's", s, parent)
		}
		for _, other := range w.nodes {
			if s.sealed[other] && s.removes(other) {
				w.fail("m%d can open %v, which descends from its removal", other.number, s)
			} else if !s.sealed[other] && !s.removes(other) && parent == n.stands.under && slices.Contains(n.stood.owed, other) {
				w.fail("%v leaves out m%d, whom its lead knew", s, other.number)
			}
		}
		w.tally.count(len(s.Removed) > len(parent.Removed), removals)
	}
	for _, removed := range n.committing.handovers {
		if !slices.ContainsFunc(issued, func(s *secret) bool { return s.Removed.HasAll(removed) }) {
			w.fail("m%d has not stored a handover that it accepted", n.number)
		}
	}
	w.tally.count(len(issued) > len(n.committing.handovers), joins)
}

// hide notes that a place which a node reports is not for those whose removal it has followed.
func (w *world) hide(by *node, at beacons.Position) {
	for _, n := range w.nodes {
		if w.secretOf(by).removes(n) {
			n.hidden = append(n.hidden, at)
		}
	}
}

// checkHidden requires that a removed member show no such place.
func (w *world) checkHidden(n *node, p crew.Person) {
	if p.Fix != nil && slices.ContainsFunc(n.hidden, func(at beacons.Position) bool { return p.Fix.DistanceM(at) < 2 }) {
		w.fail("m%d shows where %s went after removing it", n.number, p.Name)
	}
}

// forgetRemovals has a node that starts answer only for the removals in its store and its identity's file.
func (n *node) forgetRemovals() {
	if n.followed = n.disk.removed; n.Crew.Keyring != nil {
		n.followed = n.followed.With(n.Crew.Keyring.Position.Removed...)
	}
}
