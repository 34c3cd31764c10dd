package wire

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Decode implements [Codec]. It skips a record whose ID or group is not 32 bytes
// long, and keeps the rest. Groups of other lengths would let two messages share
// an ID.
func (RFC) Decode(data []byte) (Payload, error) {
	var p Payload
	var plain [len(plainFields)][]ID
	var rare []byte // the fields that the generated code reads
	for len(data) > 0 {
		f, err := nextField(&data)
		if err != nil {
			return Payload{}, err
		}
		if f.kind != protowire.BytesType {
			continue
		}
		switch f.number {
		case fieldAcks, fieldOffers, fieldRequests:
			if ids := &plain[f.number-fieldAcks]; p.keep(len(f.bytes) == len(ID{})) {
				*ids = append(makeRoom(*ids, f, data), ID(f.bytes))
			}
		case fieldMessages:
			m, ok, err := decodeRFCMessage(f.bytes)
			if err != nil {
				return Payload{}, err
			} else if p.keep(ok) {
				p.Messages = append(makeRoom(p.Messages, f, data), m)
			}
		case fieldFragments:
			if fragment, ok := decodeRFCFragment(f.bytes); p.keep(ok) {
				p.Fragments = append(p.Fragments, fragment)
			}
		case fieldClaims, fieldDigests, fieldHorizons, fieldPulls:
			rare = appendField(rare, f.number, f.bytes)
		}
	}
	for kind, ids := range plain {
		if len(ids) > 0 {
			p.Claims = append(p.Claims, Claim{Kind: ClaimKind(kind), IDs: ids})
		}
	}
	if err := p.addRare(rare); err != nil {
		return Payload{}, err
	}
	return p, nil
}

// keep counts a record that is not well formed, and reports whether it is.
func (p *Payload) keep(wellFormed bool) bool {
	if !wellFormed {
		p.Malformed++
	}
	return wellFormed
}

// field is one field of a protobuf message. Of other kinds than these two it has no value.
type field struct {
	number protowire.Number
	kind   protowire.Type
	bytes  []byte
	varint uint64
}

// nextField takes a field off the front of some data.
func nextField(data *[]byte) (f field, err error) {
	var n int
	if f.number, f.kind, n = protowire.ConsumeTag(*data); n < 0 || f.number > protowire.MaxValidNumber {
		return f, errMalformed
	}
	switch *data = (*data)[n:]; f.kind {
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(*data)
	case protowire.VarintType:
		f.varint, n = protowire.ConsumeVarint(*data)
	default:
		n = protowire.ConsumeFieldValue(f.number, f.kind, *data)
	}
	if n < 0 {
		return f, errMalformed
	}
	*data = (*data)[n:]
	return f, nil
}

// makeRoom sizes a new list as if the rest of a payload were more fields like f.
func makeRoom[T any](list []T, f field, rest []byte) []T {
	if list != nil {
		return list
	}
	return slices.Grow(list, 1+len(rest)/(rfcTagLen+protowire.SizeBytes(len(f.bytes))))
}

func decodeRFCMessage(data []byte) (m Message, wellFormed bool, err error) {
	var group []byte
	for len(data) > 0 {
		switch f, err := nextField(&data); {
		case err != nil:
			return m, false, err
		case f.number == fieldGroup && f.kind == protowire.BytesType:
			group = f.bytes
		case f.number == fieldTimestamp && f.kind == protowire.VarintType:
			m.Timestamp = int64(f.varint)
		case f.number == fieldBody && f.kind == protowire.BytesType:
			m.Body = f.bytes
		}
	}
	if len(group) != len(GroupID{}) || len(m.Body) > MaxBody {
		return m, false, nil
	}
	// The body is copied, or a store that keeps it would keep its whole frame.
	m.Group, m.Body = GroupID(group), bytes.Clone(m.Body)
	return m, true, nil
}
