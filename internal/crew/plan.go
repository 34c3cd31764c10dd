package crew

import (
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"time"
)

// plan keeps the values of the crew's shapes and markers. Each value of an item has an
// [editHistory] of its own, so edits that were made apart to different ones all survive.
type plan struct {
	items map[itemID]map[field]editHistory[fieldValue]
	names map[itemID][]pastName // all that each shape has had
}

func newPlan() *plan {
	return &plan{map[itemID]map[field]editHistory[fieldValue]{}, map[itemID][]pastName{}}
}

// itemID names a shape or a marker for good.
type itemID [5]byte

func (id itemID) String() string { return hex.EncodeToString(id[:]) }

// fieldValue is a value, and the edit that set it. The zero value is that of a field never set.
type fieldValue struct {
	data   []byte
	edit   editID
	author writer
	time   time.Time
	origin editOrigin
}

func (p *plan) apply(msg message, e planEdit) {
	if p.items[e.item] == nil {
		p.items[e.item] = map[field]editHistory[fieldValue]{}
	}
	if name, ok := e.values[fieldName]; ok {
		p.names[e.item] = append(p.names[e.item], pastName{string(name), msg.raw.Timestamp, msg.seq})
	}
	at := msg.time()
	if e.origin != fromPerson { // It ranks below every edit by a person.
		msg.raw.Timestamp = math.MinInt64
	}
	for f, data := range e.values {
		p.items[e.item][f] = p.items[e.item][f].with(msg, e.replaces, fieldValue{data, editID(msg.id[:]), msg.writer(), at, e.origin})
	}
}

// value returns what stands of one field.
func (p *plan) value(id itemID, f field) fieldValue {
	v, _ := p.items[id][f].value()
	return v
}

// edit returns the message that sets those of some values that differ from ours, if any do.
func (p *plan) edit(id itemID, values fieldValues, from editOrigin) []unposted {
	return p.set(id, p.changes(id, values), from)
}

func (p *plan) changes(id itemID, values fieldValues) fieldValues {
	changed := maps.Clone(values)
	maps.DeleteFunc(changed, func(f field, data []byte) bool { return slices.Equal(data, p.value(id, f).data) })
	return changed
}

// set returns the message that sets some values, if there are any.
func (p *plan) set(id itemID, values fieldValues, from editOrigin) []unposted {
	e := planEdit{item: id, values: values, origin: from}
	for _, f := range sortedKeys(values) {
		for _, replaced := range p.items[id][f].toReplace() {
			if len(e.replaces) < maxReplaced && !slices.Contains(e.replaces, replaced) {
				e.replaces = append(e.replaces, replaced)
			}
		}
	}
	if len(e.values) == 0 {
		return nil
	}
	return []unposted{{kind: kindPlanEdit, content: e.bytes()}}
}
