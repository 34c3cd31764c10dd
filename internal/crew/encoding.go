package crew

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"maps"
	"slices"
)

// docs/protocol.md gives the header of a crew message, and the content of the plainer kinds. This file
// has what several kinds share. Here and in the other layouts, sizes are in bytes and numbers are
// big-endian.
//
// # Names
//
// A name is 1 to 64 bytes of UTF-8, with no control character. To fold one, remove format characters
// (Unicode Cf), apply NFKC, fold case, and trim white space. Names are compared folded.
//
// # Counts
//
// Most kinds share one sequence in the low 33 bits of their counts: each is above that of every message
// of its own that the author holds. The bits above say more:
//
//	33        a text is for all guests
//	34        a text or a payload is late: it was written in an earlier operation
//	35 to 62  the ref of the phone that wrote it, or 0
//	63        a text is a guest's (guests_post.go), or a receipt says "shown" (texts_sealed.go)
//
// A profile's count starts at 2^20, which says that its author can follow a handover. A tracker's is
// a version<<32 plus its tag, and one below 2^32 has no tag. The version is the seconds since 2025, or
// one more than the last if that is higher. sos_call.go gives a call's count.
//
// # Trackers and phones
//
// A tag stays with its tracker, and tells it from others that have had its slot. Its top four bits
// are a role. For a phone they are 0, and the rest are random. For a voice team they are 1, and the
// rest are the low 28 bits of the first four bytes of the SHA-256 of its folded name; all trackers
// with that tag are one person. A new tracker takes an unused slot at random, and a new salt.
//
// A phone's ref is its slot<<20 plus the low 20 bits of its tag. Its member signs for it. Its texts
// begin with its name and ": ", which a reader who knows the ref removes.
//
// A member that learns of another source with the short ID of one of its own adds 1 to the salt, and
// describes the source again. Two members with one short ID take each other's frames for their own,
// so they need a third, who forgets what that peer name holds and offers both profiles.
//
// # Edits
//
// An edit names the edits that it replaces: their number (1), and the first 8 bytes of each one's ID.
// Those are the ones that stood at its author's node. Of several that none replaces, the one with the
// latest timestamp stands, and then that with the highest ID.
//
// # Tracks
//
// Kind 9 is a length (1), a suffix, and a stretch as package tracks encodes it. The suffix is empty for
// the author's own track, "-SLOT" in decimal for a tracker's, and "/NAME" for an imported one. The count
// is the tracker's tag or else 0, and the timestamp is that of the newest point.
//
// tracks_edit.go has kind 10, which renames or removes an imported track.
//
// # The plan
//
// Kind 21 sets some values of one shape or marker. It has the item's ID (5), the edits that it
// replaces, and then the values. Each value follows a uvarint of 16 times its length plus its field.
// One that is unknown or out of range is skipped. Each field of an item has edits of its own, and an
// item with a name and an outline is a shape.
//
//	0 name         a name
//	1 outline      see outline_encoding.go
//	2 deleted      a flag, for a shape
//	3 note         at most 300 bytes of UTF-8
//	4 people       for each, its owner's key[:8], a length (1) and the rest of its ID as text;
//	               at most 1,200 bytes
//	5 status       one byte: 0 planned, 1 searching, 2 done
//	6 sweep width  a uvarint in 0.1 m, from 1 m to 1,000 m; 20 m if it was never set
//	7 placement    a marker's, as the content of kind 8; see places_revision.go
//	8 kind         a marker's: nothing, or a name of at most 20 bytes
//	9 origin       one byte, about the edit: 1 from a file, 2 a copy of a marker's place, 3 a repair
//	               of its name; such an edit ranks below all that have none
//
// The rest of a person's ID is empty for a member, "-SLOT" in decimal or "-SLOT-TAG" with eight hex
// digits for a tracker, and "/NAME" for an imported track.

// reader takes fields from the front of data. Past the end it gives zeros, and
// remembers that it failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.data) {
		r.data, r.failed = nil, true
		return make([]byte, n)
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

func (r *reader) byte() byte { return r.bytes(1)[0] }

func (r *reader) handle() handle { return handle(r.bytes(len(handle{}))) }

// field reads bytes that follow a one-byte length.
func (r *reader) field() []byte { return r.bytes(int(r.byte())) }

// long reads bytes that follow a length of any size.
func (r *reader) long() []byte { return r.sized(r.uvarint()) }

// sized is bytes for a length that came from outside.
func (r *reader) sized(n uint64) []byte { return r.bytes(int(min(n, uint64(len(r.data))+1))) }

func (r *reader) uint64() uint64 { return binary.BigEndian.Uint64(r.bytes(8)) }

func (r *reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.data)
	r.failed = r.failed || n <= 0
	r.bytes(max(n, 0))
	return v
}

func (r *reader) varint() int64 {
	zigzag := r.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (r *reader) rest() []byte { return r.bytes(len(r.data)) }

// dropLast discards the last n bytes of the data.
func (r *reader) dropLast(n int) {
	r.failed = r.failed || n > len(r.data)
	r.data = r.data[:max(len(r.data)-n, 0)]
}

// appendField appends bytes after a one-byte length.
func appendField(b, field []byte) []byte { return append(append(b, byte(len(field))), field...) }

// appendLong appends bytes after a uvarint length.
func appendLong(b, field []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(field))), field...)
}

// sortedKeys keeps a map's order out of whatever is sent or saved.
func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// flag encodes a bool.
func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func encodeGob[T any](value T) []byte {
	var b bytes.Buffer
	_ = gob.NewEncoder(&b).Encode(value) // A buffer takes anything, and so does gob of our types.
	return b.Bytes()
}

func decodeGob[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
