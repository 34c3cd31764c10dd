package client

import (
	"encoding/binary"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/wire"
)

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
