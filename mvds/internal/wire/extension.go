package wire

import (
	"encoding/binary"

	"golang.org/x/crypto/cryptobyte"

	"github.com/posse-mesh/posse/transport"
)

// All eight types of compact record are taken, and a version 1 decoder drops a
// whole payload for one that it does not know. It does skip a message of a group
// that it is not in. So a later record is sent as such a message: its group is the
// real one with every bit inverted, and its timestamp is its kind.
//
// That is a group record and then a message record, whose body is as follows. Sizes are
// in bytes, and a span is as in a digest. An unknown kind is skipped.
//
//	1 holder set  128 if it asks, plus the bitmap's length (1); unless that length is 0,
//	              the roster's hash (4) and the bitmap; then peer names (3 each)
//	2 pull        to (3), flags (1), salt (1), any span, any from (varint), the filter's bits
//	3 horizon     its timestamp (varint)
//
// Bit i of a bitmap or a filter is that of value 1<<(i%8) in byte i/8.
//
// A holder set belongs to the digest before it. The roster is the peer names of the members
// that the sender knows, its own included, sorted as bytes and without repeats. Past 640
// names it is taken as empty. Its hash is the first 4 bytes of the SHA-256 of the names
// joined, and bit i of the bitmap is its ith name. Holders that are not on it go by name.
// A set whose hash is not the hearer's is ignored.
//
// A pull's flags are its filter's number of hashes (0 to 7), plus 8 if it has a span, plus 16
// if it has a from. The filter covers the span from that timestamp on, and only messages there
// are asked for. Filter.bit in filter.go gives the bit of each hash, from 0, for an ID's first 6 bytes as
// a big-endian number. A filter of no bytes holds nothing, and one with bytes but no hashes
// holds everything.
//
// The payload is spoiled by a holder set whose nearest earlier digest is missing or of another
// group, by bytes left over after its names, and by a from outside its pull's span.
//
// A sender shows that it knows version 2 by a mark: 16 in the first byte of every message and
// digest, though not of the records that wrap these kinds. Claims have no bit to spare, so a
// payload with any begins with an ack of nothing, 00 00. A message, digest or claim in a payload
// with no mark shows a sender of version 1.

// extension is the kind of a record that version 1 lacks.
type extension int64

// Fixed by the format.
const (
	extensionHolders extension = 1
	extensionPull    extension = 2
	extensionHorizon extension = 3

	extensionOverhead = 1 + GroupPrefixLen + 3

	flagAsks = 0x80 // of a holder set, beside the length of its bitmap

	pullHashes   = 0x07
	pullFlagSpan = 0x08
	pullFlagFrom = 0x10
)

func inverted(prefix []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, ^binary.BigEndian.Uint32(prefix))
}

func appendExtension(b []byte, g GroupID, kind extension, body []byte) []byte {
	b = append(append(b, typeGroup<<5), inverted(g[:])...)
	return appendMessage(b, Message{Timestamp: int64(kind), Body: body}, 0)
}

// readExtension adds a record to p, and skips one of a kind that it does not know.
// m has the real group.
func readExtension(m Message, p *Payload) bool {
	switch extension(m.Timestamp) {
	case extensionHolders:
		// It belongs to the digest just before it.
		last := len(p.Digests) - 1
		if last < 0 || p.Digests[last].Group != m.Group {
			return false
		}
		p.Digests[last].Holders = new(Holders)
		return readHolders(m.Body, p.Digests[last].Holders)
	case extensionPull:
		p.Pulls = append(p.Pulls, Pull{Group: m.Group})
		return readPull(m.Body, &p.Pulls[len(p.Pulls)-1])
	case extensionHorizon:
		first, n := binary.Varint(m.Body)
		p.Horizons = append(p.Horizons, Horizon{m.Group, first})
		return n > 0
	}
	return true
}

func encodeHorizon(h Horizon) []byte { return binary.AppendVarint(nil, h.First) }

func encodeHolders(h Holders) []byte {
	b := []byte{byte(len(h.Bitmap))}
	if h.Asks {
		b[0] |= flagAsks
	}
	if len(h.Bitmap) > 0 {
		b = append(binary.BigEndian.AppendUint32(b, h.Roster), h.Bitmap...)
	}
	for _, name := range h.Names {
		b = append(b, name...)
	}
	return b
}

func readHolders(s cryptobyte.String, h *Holders) bool {
	var head uint8
	if !s.ReadUint8(&head) {
		return false
	}
	h.Asks = head&flagAsks != 0
	if size := int(head &^ flagAsks); size > 0 && (!s.ReadUint32(&h.Roster) || !s.ReadBytes(&h.Bitmap, size)) {
		return false
	}
	for name := transport.PeerID(""); readPeer(&s, &name); {
		h.Names = append(h.Names, name)
	}
	return s.Empty()
}

func encodePull(p Pull) []byte {
	flags := p.Filter.Hashes
	var bounds []byte
	if p.Span != AllTime {
		flags, bounds = flags|pullFlagSpan, appendSpan(bounds, p.Span)
	}
	if p.From != p.First {
		flags, bounds = flags|pullFlagFrom, binary.AppendVarint(bounds, p.From)
	}
	b := append([]byte(p.To), flags, p.Filter.Salt)
	return append(append(b, bounds...), p.Filter.Bits...)
}

func readPull(s cryptobyte.String, p *Pull) bool {
	var flags uint8
	if !readPeer(&s, &p.To) || !s.ReadUint8(&flags) || !s.ReadUint8(&p.Filter.Salt) {
		return false
	}
	if p.Span = AllTime; flags&pullFlagSpan != 0 && !readSpan(&s, &p.Span) {
		return false
	}
	if p.From = p.First; flags&pullFlagFrom != 0 && !readVarint(&s, binary.Varint, &p.From) {
		return false
	}
	p.Filter.Hashes, p.Filter.Bits = flags&pullHashes, s
	return p.First <= p.From && p.From <= p.Last
}
