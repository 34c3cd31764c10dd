package handover

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/signed"
	"github.com/posse-mesh/posse/mvds"
)

// The kinds of crew message that are statements. The protocol fixes the numbers.
const (
	KindAppointment = 14 // its content is the new lead's key
	KindPart        = 15 // its content is [Part.Bytes]
)

// Statement is a crew message that appoints a lead, or is a part of a handover. It is signed
// as a message of the crew's first group, whichever group it travels in.
type Statement struct {
	Signer    Key
	Timestamp int64
	Body      []byte
}

// In returns the statement as a message of a group.
func (s Statement) In(group mvds.GroupID) mvds.Message {
	return mvds.Message{Group: group, Timestamp: s.Timestamp, Body: s.Body}
}

// Authentic reports whether this is a statement that its signer made in a crew.
func (s Statement) Authentic(origin mvds.GroupID) bool {
	kind, _ := s.content()
	return (kind == KindAppointment || kind == KindPart) && signed.By(s.Signer, s.In(origin))
}

// content returns what lies between the header of a crew message and its signature. The kind
// is 0 if the body is too short.
func (s Statement) content() (kind byte, content []byte) {
	const countAt = 4 // after the kind and the author's handle
	end := len(s.Body) - ed25519.SignatureSize
	if end <= countAt {
		return 0, nil
	}
	_, n := binary.Uvarint(s.Body[countAt:end])
	if n <= 0 {
		return 0, nil
	}
	return s.Body[0], s.Body[countAt+n : end]
}

// Appointee returns whom the statement appoints, if it is an appointment.
func (s Statement) Appointee() (Key, bool) {
	if kind, content := s.content(); kind == KindAppointment && len(content) == len(Key{}) {
		return Key(content), true
	}
	return Key{}, false
}

// Handover returns a handover that has only this part, if the statement is a part.
func (s Statement) Handover() (*Handover, bool) {
	kind, content := s.content()
	if kind != KindPart {
		return nil, false
	}
	p, ok := parsePart(content)
	sum := sha256.Sum256(p.append(s.Signer[:]))
	return &Handover{ID: ID(sum[:]), Signer: s.Signer, Terms: p.Terms, Parts: []SignedPart{{p, s}}}, ok
}

// ID names a handover. It is the start of the SHA-256 of its signer's key and then its terms.
// A crew's first secret has the zero ID.
type ID [8]byte

// Handover is one change of a crew's secret, as far as its parts have arrived.
type Handover struct {
	ID     ID
	Signer Key
	Terms
	Parts []SignedPart // in the order of their ranges
}

// SignedPart is a part, and the statement that it came in.
type SignedPart struct {
	Part
	Statement Statement
}

// PartFor returns the part for the member with a first short ID, if that has arrived.
func (h *Handover) PartFor(short beacons.Source) (SignedPart, bool) {
	if i := slices.IndexFunc(h.Parts, func(p SignedPart) bool { return p.Covers(short) }); i >= 0 {
		return h.Parts[i], true
	}
	return SignedPart{}, false
}

// Head returns the part that has the terms and no seals, if there is one and it has arrived. On a
// radio one copy of it serves every straggler, and each then needs only 16 bytes of its own.
func (h *Handover) Head() (SignedPart, bool) { return h.PartFor(headRange) }

// Position returns where a node stands once it has followed the handover. From then on it trusts
// the signer, who appoints every other lead before it hands over.
func (h *Handover) Position() Position {
	return Position{Lead: h.Signer.Pin(), Handover: h.ID, Issuer: h.Signer.ID(), Terms: h.Terms}
}
