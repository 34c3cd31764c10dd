package storm

import (
	"slices"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// These are worked out here from the store's format, and not by the code under test.
const (
	closingKey   = "closing" // of the record that ends an operation
	keyringName  = "crew/keyring"
	kindText     = 3
	kindDirect   = 4
	kindPlace    = 8
	kindClosing  = 19
	kindPlanEdit = 21
)

// endOperation starts a disk's account afresh, at the record that ends an operation. The rest of
// that commit must have a late copy of each text of the node's that has yet to get through.
func (w *world) endOperation(n *node, rest []mvds.Record) {
	w.log("m%d ends an operation", n.number)
	w.tally.count(true, operations)
	var again []string
	for _, r := range rest {
		if t, ok := w.textIn(n, r); ok {
			again = append(again, t.words)
		}
	}
	for _, t := range w.texts {
		if t.from == n && n.disk.stored[t.id] != 0 && w.isStranded(t) && !slices.Contains(again, t.words) {
			w.fail("m%d leaves %.12s behind, and nobody else has it", n.number, t.id)
		}
	}
	n.disk.stored, n.disk.versions, n.disk.words = map[mvds.ID]mvds.Seq{}, map[string]uint64{}, map[string]bool{}
	n.disk.group, n.saving = mvds.GroupID{}, nil
}

// isStranded reports whether a text is for someone who stays, and none such has ever held it.
func (w *world) isStranded(t text) bool {
	awaited := false
	for _, n := range w.nodes {
		if n == t.from || t.to != nil && n != t.to || t.from.followedOnLeaving.Has(n.key().ID()) {
			continue
		}
		if n.held[t.id] {
			return false
		}
		awaited = awaited || slices.Contains(t.from.stands.owed, n)
	}
	return awaited
}

// noteLate learns of the late copies in a commit as it begins. Others may have them before it ends.
func (w *world) noteLate(n *node, b mvds.Batch) {
	for _, r := range b.Add {
		if _, known := w.drafts[r.ID]; known || r.Body[0] != kindText && r.Body[0] != kindDirect {
			continue
		}
		read, _ := n.Member.BareText(r)
		if t, ok := w.drafts[w.originals[read.Text]]; ok && t.from == n && read.Late {
			w.log("m%d sends %.12s again as %.12s", n.number, t.id, r.ID)
			t.id, t.late = r.ID, true
			w.drafts[r.ID] = t
		}
	}
}

// textIn returns the text that a record holds.
func (w *world) textIn(n *node, r mvds.Record) (text, bool) {
	t, ok := w.drafts[r.ID]
	if !ok && w.led && (r.Body[0] == kindText || r.Body[0] == kindDirect) {
		w.fail("m%d stores %.12s, which nobody wrote", n.number, r.ID)
	}
	return t, ok
}

// checkOperation requires that the records of one operation be of one group.
func (w *world) checkOperation(n *node, r mvds.Record) {
	if n.disk.group == (mvds.GroupID{}) {
		n.disk.group = r.Group
	}
	if r.Group != n.disk.group {
		w.fail("m%d stores %.12s among another operation's records", n.number, r.ID)
	}
}

// checkKeyring requires that the keyring on a disk be that of the operation there.
func (w *world) checkKeyring(n *node, b mvds.Batch) {
	if saved := b.State[keyringName]; saved != nil {
		k, err := crew.ParseKeyring(saved)
		if err != nil {
			w.fail("m%d stores a keyring that cannot be read: %w", n.number, err)
		}
		n.disk.keyringGroup = k.Position.Operation.Group(k.Origin)
	}
	if none := (mvds.GroupID{}); n.disk.keyringGroup != none && n.disk.group != none && n.disk.keyringGroup != n.disk.group {
		w.fail("m%d's disk has the keyring of one operation, and the records of another", n.number)
	}
}

// checkKept requires that every text that a node has accepted be on its disk, in some operation.
func (w *world) checkKept(n *node) {
	for _, words := range n.committing.texts {
		if n.disk.accepted[words] == 0 {
			w.fail("m%d accepted %.12q, and has not stored it", n.number, words)
		}
	}
	for _, t := range w.texts {
		if seq := n.disk.accepted[t.words]; seq != 0 {
			if _, err := n.Store.Get(seq); err != nil {
				w.fail("m%d has lost %.12q: %w", n.number, t.words, err)
			}
		}
	}
}
