package crew

import (
	"bytes"
	"maps"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// textRef names a text in a receipt, by the start of its ID.
type textRef [12]byte

func refTo(id mvds.ID) textRef { return textRef(id[:]) }

// receipt is a recipient's confirmation that it has a direct text.
type receipt struct {
	text textRef
	by   *member
}

// pendingReceipt is a receipt that we have yet to store. It takes its count and
// timestamp from the text, so posting it twice makes the same message.
type pendingReceipt struct {
	to        *member
	count     uint64
	timestamp int64
}

// applyDirect schedules the receipt for a text or a payload to us.
func (t *texts) applyDirect(msg message, s sealed) {
	opened, ok := t.unseal(msg, s)
	switch self, ref := t.roster.self, refTo(msg.id); {
	case !ok:
	case opened.from == self: // A text has no signature, so only now is it known to be ours.
		t.publisher.observe(msg.count)
	case !t.receipts[receipt{ref, self}]:
		t.pending[ref] = pendingReceipt{opened.from, msg.count, msg.raw.Timestamp}
	}
}

// applyReceipt records a receipt to or from us.
func (t *texts) applyReceipt(msg message, s sealed) {
	opened, ok := t.unseal(msg, s)
	if !ok {
		return
	}
	ref := textRef(s.salt)
	t.receipts[receipt{ref, opened.from}] = true
	if opened.from == t.roster.self {
		delete(t.pending, ref)
	}
}

// postReceipts posts the pending receipts. Each stays pending until it is stored.
func (t *texts) postReceipts() {
	if len(t.pending) == 0 {
		return
	}
	for _, ref := range slices.SortedFunc(maps.Keys(t.pending), func(a, b textRef) int { return bytes.Compare(a[:], b[:]) }) {
		r := t.pending[ref]
		// We opened the text with the same key, so this cannot fail.
		_, _ = t.postSealed(kindReceipt, r.to, r.count, r.timestamp, ref[:], nil)
	}
}
