package client

import (
	"encoding/binary"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/wire"
)

// A note's plain text is its kind (1 byte), and then its content. An unknown kind is ignored. Its
// item's ID is the name, as keys.go makes it, of its kind and a subject:
//
//	kind  content                   subject                     version
//	1     a beacon                  its source, in 4 bytes      its ts less 1,420,329,600, mod 2^32
//	2     a word by its own member  the member, as in the word  0
//	3     a word by another         the same                    0
//
// A word says what one member holds. In it a tag is the first 8 bytes of an item's ID, as a big-endian
// number, and numbers and lists are as in package wire. Its fields are:
//
//  1. The member: the first 8 bytes of its public key.
//  2. A list of up to 64 tags: the raised calls.
//  3. A list of up to 64 tags: the messages of the plain lane that it stored last.
//  4. A list of up to 32 spans, which cover all of that lane. Each is the first timestamp, the last
//     less the first, a count, and the sum of the tags (8 bytes).
//
// A reader takes a span as held if its own messages there have that count and sum, or do without those
// that it stored last, or without any one. So word of a text that is not among the last can lag until
// that member is next up.

// noteKind is the first byte of a note. The protocol fixes the numbers.
type noteKind byte

const (
	notANote    noteKind = 0 // names the keys of messages
	beaconNote  noteKind = 1
	wordNote    noteKind = 2 // what a member holds, by its own account
	hearsayNote noteKind = 3 // the same, by another's
)

// note is an item that is no message, and of which a hub keeps only the last.
type note struct {
	kind   noteKind
	beacon beacons.Beacon
	word   word
}

func (k keys) sealNote(n note) wire.Item {
	it, plain := wire.Item{Lane: wire.Notes}, []byte{byte(n.kind)}
	if b := n.beacon; n.kind == beaconNote {
		it.ID, it.Version = k.name(n.kind, binary.BigEndian.AppendUint32(nil, uint32(b.Source))), uint64(b.TS-beacons.FirstTS)
		return k.seal(it, append(plain, b.Bytes()...))
	}
	it.ID = k.name(n.kind, n.word.member[:])
	return k.seal(it, n.word.append(plain))
}

func (k keys) openNote(it wire.Item) (note, bool) {
	plain, ok := k.open(it)
	if !ok || it.Lane != wire.Notes {
		return note{}, false
	}
	n, err := parseNote(plain)
	return n, err == nil
}

func parseNote(plain []byte) (n note, err error) {
	if len(plain) == 0 {
		return n, wire.ErrMalformed
	}
	switch n.kind = noteKind(plain[0]); n.kind {
	case beaconNote:
		n.beacon, err = beacons.Parse(plain[1:])
	case wordNote, hearsayNote:
		n.word, err = parseWord(plain[1:])
	default:
		err = wire.ErrMalformed
	}
	return n, err
}
