package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// partsLeft has the fragments that are still to be sent of some queued messages.
// A message that it does not list is sent in full. The zero value lists none.
type partsLeft struct{ bySeq map[catalog.Seq]wire.Parts }

func (l *partsLeft) lists(e *catalog.Entry) bool { return l.bySeq[e.Seq] != nil }

func (l *partsLeft) forget(e *catalog.Entry) { delete(l.bySeq, e.Seq) }

// first returns the next fragment of e to send, and false if none is left.
func (l *partsLeft) first(e *catalog.Entry) (index int, ok bool) {
	if !l.lists(e) {
		return 0, true
	}
	return l.bySeq[e.Seq].First()
}

// add adds the fragments that a request asks for, of the count that e has.
func (l *partsLeft) add(e *catalog.Entry, count int, request wire.Claim) {
	all := wire.AllParts(count)
	if left := l.list(e, make(wire.Parts, len(all))); int(request.Block) < len(left) {
		left[request.Block] |= request.Parts & all[request.Block]
	}
}

// remove takes one fragment away, of the count that e has.
func (l *partsLeft) remove(e *catalog.Entry, count, index int) {
	if !l.lists(e) {
		l.list(e, wire.AllParts(count))
	}
	l.bySeq[e.Seq].Remove(index)
}

// list lists e with some fragments, unless it is listed already, and returns those that it has.
func (l *partsLeft) list(e *catalog.Entry, parts wire.Parts) wire.Parts {
	if l.bySeq == nil {
		l.bySeq = map[catalog.Seq]wire.Parts{}
	}
	if !l.lists(e) {
		l.bySeq[e.Seq] = parts
	}
	return l.bySeq[e.Seq]
}
