package mvds

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/crypto/cryptobyte"

	"github.com/posse-mesh/posse/transport"
)

// compactCodec is the encoding for radios. docs/protocol.md gives its layout.
type compactCodec struct {
	home   *GroupID // the group that goes unnamed, if any
	groups []GroupID
}

// Fixed by the format.
const (
	shortLen = 6  // bytes of an ID that name a message
	groupLen = 4  // bytes of a GroupID that name a group
	maxNamed = 15 // peers in one claim

	// A record's first byte has its type in the top three bits. The first
	// three types are the claimKinds.
	typeResend   = 3
	typeMessage  = 4
	typeFragment = 5
	typeDigest   = 6
	typeGroup    = 7

	flagUrgent = 0x10 // of a claim
	flagAnswer = 0x01 // of a digest
	flagSpan   = 0x02 // of a digest
)

var errMalformed = errors.New("mvds: malformed payload")

func (compactCodec) claimSize(c claim) (head, each int) {
	head = 2 + transport.RadioNameLen*len(c.peers)
	if c.parts != 0 {
		head += 2
	}
	return head, shortLen
}

func (k compactCodec) digestSize(d digest) int {
	return k.groupSize(d.group) + len(appendDigest(nil, d))
}

func (k compactCodec) messageSize(m Message) int {
	return k.groupSize(m.Group) + 2 + contentLen(m)
}

func (k compactCodec) fragmentSize(f fragment) int {
	return k.groupSize(f.group) + 3 + shortLen + len(f.data)
}

func (k compactCodec) groupSize(g GroupID) int { return len(k.appendGroup(nil, g)) }

// appendGroup names the group of the next record, unless that is home.
func (k compactCodec) appendGroup(b []byte, g GroupID) []byte {
	if k.home != nil && *k.home == g {
		return b
	}
	return append(append(b, typeGroup<<5), g[:groupLen]...)
}

func (k compactCodec) encode(p *payload) []byte {
	var b []byte
	for _, c := range p.claims {
		b = appendClaim(b, c)
	}
	for _, d := range p.digests {
		b = appendDigest(k.appendGroup(b, d.group), d)
	}
	for _, m := range p.messages {
		b = append(k.appendGroup(b, m.Group), typeMessage<<5, byte(contentLen(m)))
		b = appendContent(b, m)
	}
	for _, f := range p.fragments {
		b = append(k.appendGroup(b, f.group), typeFragment<<5|f.index, f.count, byte(len(f.data)))
		b = append(append(b, f.id[:shortLen]...), f.data...)
	}
	return b
}

func appendClaim(b []byte, c claim) []byte {
	kind, low := byte(c.kind), byte(len(c.peers))
	if c.parts != 0 {
		kind = typeResend
	}
	if c.urgent {
		low |= flagUrgent
	}
	b = append(b, kind<<5|low, byte(len(c.ids)))
	if c.parts != 0 {
		b = binary.BigEndian.AppendUint16(b, uint16(c.parts))
	}
	for _, peer := range c.peers {
		b = append(b, peer...)
	}
	for _, id := range c.ids {
		b = append(b, id[:shortLen]...)
	}
	return b
}

func appendDigest(b []byte, d digest) []byte {
	head := byte(typeDigest << 5)
	if d.answer {
		head |= flagAnswer
	}
	if d.span != always {
		head |= flagSpan
	}
	b = append(append(b, head), d.to...)
	if d.span != always {
		b = binary.AppendUvarint(binary.AppendVarint(b, d.first), uint64(d.last-d.first))
	}
	return binary.BigEndian.AppendUint64(binary.AppendUvarint(b, d.count), d.sum)
}

// decode skips the records of a group that we are not in.
func (k compactCodec) decode(data []byte) (payload, error) {
	var p payload
	group := k.home
	for s := cryptobyte.String(data); !s.Empty(); {
		kind, low := s[0]>>5, s[0]&0x1f
		s = s[1:]
		var ok bool
		switch kind {
		case typeGroup:
			var prefix []byte
			if !s.ReadBytes(&prefix, groupLen) {
				return payload{}, errMalformed
			}
			group = k.find(prefix)
			continue
		case typeMessage:
			var content cryptobyte.String
			var m Message
			if ok = s.ReadUint8LengthPrefixed(&content) && readContent(content, &m); ok && group != nil {
				m.Group = *group
				p.messages = append(p.messages, m)
			}
		case typeFragment:
			f := fragment{index: low}
			if ok = readFragment(&s, &f); ok && group != nil {
				f.group = *group
				p.fragments = append(p.fragments, f)
			}
		case typeDigest:
			d := digest{answer: low&flagAnswer != 0, span: always}
			if ok = readDigest(&s, low&flagSpan != 0, &d); ok && group != nil {
				d.group = *group
				p.digests = append(p.digests, d)
			}
		default:
			c := claim{kind: min(claimKind(kind), request), urgent: low&flagUrgent != 0}
			ok = readClaim(&s, int(low&maxNamed), kind == typeResend, &c)
			p.claims = append(p.claims, c)
		}
		if !ok {
			return payload{}, errMalformed
		}
		group = k.home
	}
	return p, nil
}

func (k compactCodec) find(prefix []byte) *GroupID {
	for i := range k.groups {
		if bytes.HasPrefix(k.groups[i][:], prefix) {
			return &k.groups[i]
		}
	}
	return nil
}

func readClaim(s *cryptobyte.String, peers int, hasParts bool, c *claim) bool {
	var ids uint8
	if !s.ReadUint8(&ids) || hasParts && !s.ReadUint16((*uint16)(&c.parts)) {
		return false
	}
	if len(*s) < peers*transport.RadioNameLen+int(ids)*shortLen {
		return false
	}
	c.peers, c.ids = make([]transport.PeerID, peers), make([]ID, ids)
	for i := range c.peers {
		readPeer(s, &c.peers[i])
	}
	for i := range c.ids {
		s.CopyBytes(c.ids[i][:shortLen])
	}
	return true
}

func readPeer(s *cryptobyte.String, peer *transport.PeerID) bool {
	var name []byte
	ok := s.ReadBytes(&name, transport.RadioNameLen)
	*peer = transport.PeerID(name)
	return ok
}

func readFragment(s *cryptobyte.String, f *fragment) bool {
	var size uint8
	return s.ReadUint8(&f.count) && s.ReadUint8(&size) && s.CopyBytes(f.id[:shortLen]) &&
		s.ReadBytes(&f.data, int(size)) && f.index < f.count && f.count <= maxFragments
}

func readDigest(s *cryptobyte.String, hasSpan bool, d *digest) bool {
	if !readPeer(s, &d.to) {
		return false
	}
	if hasSpan {
		var length uint64
		if !readVarint(s, binary.Varint, &d.first) || !readVarint(s, binary.Uvarint, &length) {
			return false
		}
		d.last = d.first + int64(length)
	}
	return d.first <= d.last && readVarint(s, binary.Uvarint, &d.count) && s.ReadUint64(&d.sum)
}

func readVarint[T int64 | uint64](s *cryptobyte.String, read func([]byte) (T, int), out *T) bool {
	var n int
	*out, n = read(*s)
	return n > 0 && s.Skip(n)
}

// A message's content is its timestamp and its body.

func contentLen(m Message) int {
	var b [binary.MaxVarintLen64]byte
	return binary.PutVarint(b[:], m.Timestamp) + len(m.Body)
}

func appendContent(b []byte, m Message) []byte {
	return append(binary.AppendVarint(b, m.Timestamp), m.Body...)
}

func readContent(s cryptobyte.String, m *Message) bool {
	ok := readVarint(&s, binary.Varint, &m.Timestamp)
	m.Body = s
	return ok
}
