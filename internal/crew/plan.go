package crew

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"time"
)

// plan keeps the values of the crew's shapes and markers. Each value of an item has an
// [editHistory] of its own, so edits that were made apart to different ones all survive.
type plan struct {
	items map[itemID]map[field]editHistory[fieldValue]
}

func newPlan() *plan { return &plan{map[itemID]map[field]editHistory[fieldValue]{}} }

// itemID names a shape or a marker for good.
type itemID [5]byte

func (id itemID) String() string { return hex.EncodeToString(id[:]) }

// field names one value of an item. The protocol fixes the numbers, which are below 1<<fieldBits.
type field uint8

const (
	fieldName field = iota
	fieldOutline
	fieldDeleted
	fieldNote
	fieldPeople
	fieldStatus
	fieldSweep
	fieldPlacement
	fieldMarkerKind

	fieldBits = 4
)

// valid reports whether a field is known, and can have a value.
func (f field) valid(data []byte) bool {
	var err error
	switch r := (&reader{data: data}); f {
	case fieldName:
		err = checkName(string(data))
	case fieldOutline:
		_, err = parseOutline(data)
	case fieldDeleted:
		return len(data) == 1
	case fieldNote:
		err = checkNote(string(data))
	case fieldPeople:
		_, err = parsePeople(data)
	case fieldStatus:
		return len(data) == 1 && int(data[0]) < len(statuses)
	case fieldSweep:
		err = checkSweep(parseSweep(data))
	case fieldPlacement:
		_, err = parsePlace(r)
		return err == nil && !r.failed
	case fieldMarkerKind:
		err = checkMarkerKind(string(data))
	default:
		return false
	}
	return err == nil
}

// fieldValues are the encoded values of some fields.
type fieldValues map[field][]byte

// fieldValue is a value, and the edit that set it. The zero value is that of a field never set.
type fieldValue struct {
	data   []byte
	edit   editID
	author *member
	time   time.Time
}

// planEdit is the content of a message that sets some values of one item. Any member may make one.
type planEdit struct {
	item     itemID
	replaces editIDs
	values   fieldValues
}

func (e planEdit) bytes() []byte {
	b := e.replaces.append(e.item[:])
	for _, f := range sortedKeys(e.values) {
		b = append(binary.AppendUvarint(b, uint64(len(e.values[f]))<<fieldBits|uint64(f)), e.values[f]...)
	}
	return b
}

// parsePlanEdit skips a value that it cannot read, which a later release may have written.
func parsePlanEdit(r *reader) (planEdit, error) {
	e := planEdit{itemID(r.bytes(len(itemID{}))), r.editIDs(), fieldValues{}}
	for len(r.data) > 0 && !r.failed {
		head := r.uvarint()
		if f, data := field(head%(1<<fieldBits)), r.sized(head>>fieldBits); f.valid(data) {
			e.values[f] = data
		}
	}
	return e, nil
}

func (p *plan) apply(msg message, e planEdit) {
	if p.items[e.item] == nil {
		p.items[e.item] = map[field]editHistory[fieldValue]{}
	}
	for f, data := range e.values {
		p.items[e.item][f] = p.items[e.item][f].with(msg, e.replaces, fieldValue{data, editID(msg.id[:]), msg.author, msg.time()})
	}
}

// value returns what stands of one field.
func (p *plan) value(id itemID, f field) fieldValue {
	v, _ := p.items[id][f].value()
	return v
}

// edit returns the message that sets those of some values that differ from ours, if any do.
func (p *plan) edit(id itemID, values fieldValues) []unposted {
	e := planEdit{item: id, values: fieldValues{}}
	for _, f := range sortedKeys(values) {
		if slices.Equal(values[f], p.value(id, f).data) {
			continue
		}
		e.values[f] = values[f]
		for _, replaced := range p.items[id][f].toReplace() {
			if len(e.replaces) < maxReplaced && !slices.Contains(e.replaces, replaced) {
				e.replaces = append(e.replaces, replaced)
			}
		}
	}
	if len(e.values) == 0 {
		return nil
	}
	return []unposted{{kindPlanEdit, e.bytes()}}
}
