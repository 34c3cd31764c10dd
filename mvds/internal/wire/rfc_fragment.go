package wire

import (
	"crypto/sha256"
	"encoding/binary"

	"golang.org/x/crypto/cryptobyte"
	"google.golang.org/protobuf/encoding/protowire"
)

// In the RFC encoding, what fragments carry is a payload of one record.
//
// A record that no frame could hold is encoded as a payload of its own, of n bytes. That is cut
// into as few fragments k as fit, every ceil(n/k) bytes. A fragment is an ID (6 bytes), its index
// from 0 (2), k (2) and its data. The numbers are big-endian.
//
// For a stored message, the ID is the start of the message's. A request with parts has such IDs,
// and its bit i asks for fragment 64*block + i. For any other record, the ID is the start of the
// payload's SHA-256, 32,768 is added to k, and a lost fragment is not requested.
//
// An ID whose last 26 bytes are zero is matched by its first 6.

// MinFrame is the fewest bytes in a frame of the RFC encoding.
const MinFrame = 32

// Fixed by the format.
const (
	fragmentHeadLen = shortLen + 2 + 2
	flagOnce        = 1 << 15 // beside the count
)

// Fragments implements [Codec].
func (k RFC) Fragments(timestamp int64, bodyLen int) int {
	if size := rfcMessageSize(timestamp, bodyLen); size > k.MaxFrame {
		return k.count(size)
	}
	return 0
}

// count returns how many fragments carry size bytes.
func (k RFC) count(size int) int {
	return ceilDiv(size, k.MaxFrame-rfcTagLen-protowire.SizeVarint(uint64(k.MaxFrame))-fragmentHeadLen)
}

// Cut implements [Codec].
func (k RFC) Cut(m Message, id ID) *Cutting {
	return k.cutEvenly(Fragment{ID: id}, k.Encode(&Payload{Messages: []Message{m}}))
}

// cutOnce cuts an encoded payload that holds any other record.
func (k RFC) cutOnce(content []byte) *Cutting {
	return k.cutEvenly(Fragment{ID: sha256.Sum256(content), Once: true}, content)
}

// cutEvenly cuts at places that follow from the count alone, whatever the size of a frame.
func (k RFC) cutEvenly(head Fragment, content []byte) *Cutting {
	return cut(head, content, ceilDiv(len(content), k.count(len(content))))
}

// Join implements [Codec].
func (k RFC) Join(f Fragment, content []byte) (Payload, bool) {
	p, err := k.Decode(content)
	switch {
	case err != nil || len(p.Fragments) > 0:
		return Payload{}, false
	case f.Once:
		return p, ID(sha256.Sum256(content)).Short() == f.ID.Short()
	}
	return p, len(p.Messages) == 1 && p.Messages[0].ID().Short() == f.ID.Short()
}

// FragmentSize implements [Codec].
func (RFC) FragmentSize(f Fragment) int {
	return rfcTagLen + protowire.SizeBytes(fragmentHeadLen+len(f.Data))
}

func appendRFCFragment(b []byte, f Fragment) []byte {
	if f.Once {
		f.Count |= flagOnce
	}
	b = protowire.AppendVarint(protowire.AppendTag(b, fieldFragments, protowire.BytesType), uint64(fragmentHeadLen+len(f.Data)))
	b = binary.BigEndian.AppendUint16(append(b, f.ID[:shortLen]...), f.Index)
	return append(binary.BigEndian.AppendUint16(b, f.Count), f.Data...)
}

func decodeRFCFragment(s cryptobyte.String) (f Fragment, ok bool) {
	ok = s.CopyBytes(f.ID[:shortLen]) && s.ReadUint16(&f.Index) && s.ReadUint16(&f.Count)
	f.Once, f.Count, f.Data = f.Count&flagOnce != 0, f.Count&^flagOnce, s
	return f, ok && f.Index < f.Count && int(f.Count-1)*len(f.Data) <= MaxContent
}
