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

// receipt is a recipient's confirmation that it has a direct text, or that its phone has shown it.
type receipt struct {
	text  textRef
	by    *member
	shown bool
}

// pendingReceipt is a receipt that we have yet to store. It takes its count and
// timestamp from the text, so posting it twice makes the same message.
type pendingReceipt struct {
	to        *member
	phone     phoneRef // of ours, if the text is for one
	count     uint64
	timestamp int64
}

// applyDirect schedules the receipts for a text or a payload to us.
func (t *texts) applyDirect(msg message, s sealed) {
	opened, ok := t.unseal(msg, s)
	if !ok {
		return
	}
	phone, _ := cutAddress(opened.plain)
	self, ref, r := t.roster.self, refTo(msg.id), pendingReceipt{opened.from, phone, msg.count &^ shownBit, msg.raw.Timestamp}
	if opened.from == self && msg.inSequence() { // A text has no signature, so only now is it known to be ours.
		t.publisher.observe(msg.header)
	} else if opened.from != self && !t.receipts[receipt{text: ref, by: self}] {
		t.pending[ref] = r
	}
	if phone != 0 && opened.to == self && !t.receipts[receipt{ref, self, true}] {
		r.count |= shownBit
		t.unshown[ref] = r
	}
}

// applyReceipt records a receipt to or from us.
func (t *texts) applyReceipt(msg message, s sealed) {
	opened, ok := t.unseal(msg, s)
	if !ok {
		return
	}
	ref, shown := textRef(s.salt), msg.count&shownBit != 0
	t.receipts[receipt{text: ref, by: opened.from}] = true // What was shown has arrived.
	t.receipts[receipt{ref, opened.from, shown}] = true
	if opened.from == t.roster.self {
		delete(t.pending, ref)
		if shown {
			delete(t.unshown, ref)
		}
	}
}

// postReceipts posts the pending receipts. Each stays pending until it is stored.
func (t *texts) postReceipts() {
	if len(t.pending) == 0 {
		return
	}
	for _, ref := range slices.SortedFunc(maps.Keys(t.pending), func(a, b textRef) int { return bytes.Compare(a[:], b[:]) }) {
		if r := t.pending[ref]; (writer{t.roster.self, r.phone}).listed() { // Nobody can read a text to a removed phone.
			t.postReceipt(ref, r)
		}
	}
}

func (t *texts) postReceipt(ref textRef, r pendingReceipt) {
	// We opened the text with the same key, so this cannot fail.
	_, _ = t.postSealed(kindReceipt, r.to, r.count, r.timestamp, ref[:], nil)
}

// MarkShown tells the writer of a private text that the user, a phone, has shown it.
// For any other text, and for one that is marked already, it does nothing.
func (u User) MarkShown(id mvds.ID) {
	u.m.texts.markShown(id, u.phone)
}

func (t *texts) markShown(id mvds.ID, by phoneRef) {
	if r, ok := t.unshown[refTo(id)]; ok && r.phone == by {
		t.postReceipt(refTo(id), r)
	}
}
