package crew

import (
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// late copies a text or a payload of ours into a later operation's group, unless it has got through.
// One for the crew has got through once any other member holds it, and a direct one once its
// recipient does.
func (t *texts) late(msg message, group mvds.GroupID) (mvds.Message, bool) {
	self, held := t.roster.self, t.attendance.holding(msg.id)
	toCrew := func(draft mvds.Message) (mvds.Message, bool) {
		if msg.author != self || len(held.known) > 1 || len(t.attendance.staying()) == 1 {
			return mvds.Message{}, false
		}
		return t.publisher.sign(draft), true
	}
	draft := func(content []byte) mvds.Message {
		return mvds.Message{Group: group, Timestamp: msg.raw.Timestamp, Body: header{msg.kind, msg.from, msg.count | lateBit}.body(content)}
	}
	switch content := msg.content.(type) {
	case crewText:
		return toCrew(draft([]byte(content)))
	case payload:
		return toCrew(draft(content.bytes()))
	case sealed:
		opened, ok := t.unseal(msg, content)
		if !ok || msg.kind == kindReceipt || opened.from != self || opened.to.removed || held.known[opened.to] || t.receipts[receipt{text: refTo(msg.id), by: opened.to}] {
			break
		}
		next, err := t.seal(draft(slices.Concat(content.to[:], content.salt)), opened.to, opened.plain)
		return next, err == nil
	}
	return mvds.Message{}, false
}
