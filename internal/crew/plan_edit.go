package crew

import "encoding/binary"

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
	fieldOrigin // of the edit, and no value of the item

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
	case fieldDeleted, fieldOrigin:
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

// editOrigin says where an edit's values came from. Any but a person's yields to every edit made apart from it,
// since its author may have been behind. The protocol fixes the numbers.
type editOrigin byte

const (
	fromPerson editOrigin = iota
	fromFile
	fromCopy   // of a marker's place
	fromRepair // of a marker's name, which another has taken
)

// planEdit is the content of a message that sets some values of one item. Any member may make one.
type planEdit struct {
	item     itemID
	replaces editIDs
	values   fieldValues
	origin   editOrigin
}

func (e planEdit) bytes() []byte {
	b := e.replaces.append(e.item[:])
	for _, f := range sortedKeys(e.values) {
		b = f.append(b, e.values[f])
	}
	if e.origin != fromPerson {
		b = fieldOrigin.append(b, []byte{byte(e.origin)})
	}
	return b
}

func (f field) append(b, data []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))<<fieldBits|uint64(f)), data...)
}

// parsePlanEdit skips a value that it cannot read, which a later release may have written.
func parsePlanEdit(r *reader) (planEdit, error) {
	e := planEdit{itemID(r.bytes(len(itemID{}))), r.editIDs(), fieldValues{}, fromPerson}
	for len(r.data) > 0 && !r.failed {
		head := r.uvarint()
		switch f, data := field(head%(1<<fieldBits)), r.sized(head>>fieldBits); {
		case !f.valid(data):
		case f == fieldOrigin:
			e.origin = editOrigin(data[0])
		default:
			e.values[f] = data
		}
	}
	return e, nil
}
