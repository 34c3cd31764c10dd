package wire

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/crypto/cryptobyte"

	"github.com/posse-mesh/posse/transport"
)

// Compact is the [Codec] for radios. It shortens IDs and cuts long messages into fragments.
type Compact struct {
	Home   *GroupID  // the group that goes unnamed, if any
	Groups []GroupID // all that we are in
}

// Fixed by the format.
const (
	shortLen       = 6 // bytes of an ID that name a message
	GroupPrefixLen = 4 // bytes of a GroupID that name a group

	// A record's first byte has its type in the top three bits. The first
	// three types are the ClaimKinds.
	typeResend   = 3
	typeMessage  = 4
	typeFragment = 5
	typeDigest   = 6
	typeGroup    = 7

	flagUrgent = 0x10 // of a claim
	flagAnswer = 0x01 // of a digest
	flagSpan   = 0x02 // of a digest
	// flagReconciles, of a digest or a message, is [Payload.Reconciles].
	flagReconciles = 0x10
)

// reconcilesClaim is an ack of nothing. It stands for flagReconciles beside
// claims, which have no bit to spare.
var reconcilesClaim = []byte{0, 0}

var errMalformed = errors.New("mvds: malformed payload")

// ClaimSize implements [Codec].
func (Compact) ClaimSize(c Claim) (head, each int) {
	head = 2 + transport.RadioNameLen*len(c.Peers)
	if c.Parts != 0 {
		head += 2
	}
	return head, shortLen
}

// DigestSize implements [Codec].
func (k Compact) DigestSize(d Digest) int {
	return len(k.appendDigest(nil, d, 0))
}

// MessageSize implements [Codec].
func (k Compact) MessageSize(m Message) int {
	return k.groupSize(m.Group) + 2 + contentLen(m)
}

// HorizonSize implements [Codec].
func (Compact) HorizonSize(h Horizon) int { return extensionOverhead + len(encodeHorizon(h)) }

// PullSize implements [Codec].
func (Compact) PullSize(p Pull) int { return extensionOverhead + len(encodePull(p)) }

func (k Compact) groupSize(g GroupID) int { return len(k.appendGroup(nil, g)) }

// appendGroup names the group of the next record, unless that is home.
func (k Compact) appendGroup(b []byte, g GroupID) []byte {
	if k.Home != nil && *k.Home == g {
		return b
	}
	return append(append(b, typeGroup<<5), g[:GroupPrefixLen]...)
}

// Encode implements [Codec].
func (k Compact) Encode(p *Payload) []byte {
	var b []byte
	var flags byte
	if p.Reconciles {
		if flags = flagReconciles; len(p.Claims) > 0 {
			b = append(b, reconcilesClaim...)
		}
	}
	for _, c := range p.Claims {
		b = appendClaim(b, c)
	}
	for _, d := range p.Digests {
		b = k.appendDigest(b, d, flags)
	}
	for _, m := range p.Messages {
		b = appendMessage(k.appendGroup(b, m.Group), m, flags)
	}
	for _, f := range p.Fragments {
		b = append(k.appendGroup(b, f.Group), typeFragment<<5|byte(f.Index), byte(f.Count), byte(len(f.Data)))
		b = append(append(b, f.ID[:shortLen]...), f.Data...)
	}
	for _, pull := range p.Pulls {
		b = appendExtension(b, pull.Group, extensionPull, encodePull(pull))
	}
	for _, h := range p.Horizons {
		b = appendExtension(b, h.Group, extensionHorizon, encodeHorizon(h))
	}
	return b
}

func appendMessage(b []byte, m Message, flags byte) []byte {
	return appendContent(append(b, typeMessage<<5|flags, byte(contentLen(m))), m)
}

func appendClaim(b []byte, c Claim) []byte {
	kind, low := byte(c.Kind), byte(len(c.Peers))
	if c.Parts != 0 {
		kind = typeResend
	}
	if c.Urgent {
		low |= flagUrgent
	}
	b = append(b, kind<<5|low, byte(len(c.IDs)))
	if c.Parts != 0 {
		b = binary.BigEndian.AppendUint16(b, uint16(c.Parts))
	}
	for _, peer := range c.Peers {
		b = append(b, peer...)
	}
	for _, id := range c.IDs {
		b = append(b, id[:shortLen]...)
	}
	return b
}

func (k Compact) appendDigest(b []byte, d Digest, flags byte) []byte {
	head := typeDigest<<5 | flags
	if d.Answer {
		head |= flagAnswer
	}
	if d.Span != AllTime {
		head |= flagSpan
	}
	b = append(append(k.appendGroup(b, d.Group), head), d.To...)
	if d.Span != AllTime {
		b = appendSpan(b, d.Span)
	}
	b = binary.BigEndian.AppendUint64(binary.AppendUvarint(b, d.Count), d.Sum)
	if d.Holders != nil {
		b = appendExtension(b, d.Group, extensionHolders, encodeHolders(*d.Holders))
	}
	return b
}

func appendSpan(b []byte, s Span) []byte {
	return binary.AppendUvarint(binary.AppendVarint(b, s.First), uint64(s.Last-s.First))
}

// Decode implements [Codec]. It skips the records of a group that we are not in.
func (k Compact) Decode(data []byte) (Payload, error) {
	var p Payload
	group, extended := k.Home, (*GroupID)(nil) // of the next record
	for s := cryptobyte.String(data); !s.Empty(); {
		kind, low := s[0]>>5, s[0]&0x1f
		s = s[1:]
		var ok bool
		switch kind {
		case typeGroup:
			var prefix []byte
			if !s.ReadBytes(&prefix, GroupPrefixLen) {
				return Payload{}, errMalformed
			}
			group, extended = k.find(prefix), k.find(inverted(prefix))
			continue
		case typeMessage:
			var content cryptobyte.String
			var m Message
			if ok = s.ReadUint8LengthPrefixed(&content) && readContent(content, &m); ok && group != nil {
				m.Group = *group
				p.Messages, p.Reconciles = append(p.Messages, m), p.Reconciles || low&flagReconciles != 0
			} else if ok && extended != nil {
				m.Group = *extended
				ok = readExtension(m, &p)
			}
		case typeFragment:
			f := Fragment{Index: uint16(low)}
			if ok = readFragment(&s, &f); ok && group != nil {
				f.Group = *group
				p.Fragments = append(p.Fragments, f)
			}
		case typeDigest:
			d := Digest{Answer: low&flagAnswer != 0, Span: AllTime}
			if ok = readDigest(&s, low&flagSpan != 0, &d); ok && group != nil {
				d.Group = *group
				p.Digests, p.Reconciles = append(p.Digests, d), p.Reconciles || low&flagReconciles != 0
			}
		default:
			c := Claim{Kind: min(ClaimKind(kind), Request), Urgent: low&flagUrgent != 0}
			if ok = readClaim(&s, int(low&MaxNamed), kind == typeResend, &c); len(c.IDs) > 0 {
				p.Claims = append(p.Claims, c)
			} else {
				p.Reconciles = true
			}
		}
		if !ok {
			return Payload{}, errMalformed
		}
		group, extended = k.Home, nil
	}
	return p, nil
}

func (k Compact) find(prefix []byte) *GroupID {
	for i := range k.Groups {
		if bytes.HasPrefix(k.Groups[i][:], prefix) {
			return &k.Groups[i]
		}
	}
	return nil
}

func readClaim(s *cryptobyte.String, peers int, hasParts bool, c *Claim) bool {
	var ids uint8
	var parts uint16
	if !s.ReadUint8(&ids) || hasParts && !s.ReadUint16(&parts) {
		return false
	}
	if len(*s) < peers*transport.RadioNameLen+int(ids)*shortLen {
		return false
	}
	c.Peers, c.IDs, c.Parts = make([]transport.PeerID, peers), make([]ID, ids), PartSet(parts)
	for i := range c.Peers {
		readPeer(s, &c.Peers[i])
	}
	for i := range c.IDs {
		s.CopyBytes(c.IDs[i][:shortLen])
	}
	return true
}

func readPeer(s *cryptobyte.String, peer *transport.PeerID) bool {
	var name []byte
	ok := s.ReadBytes(&name, transport.RadioNameLen)
	*peer = transport.PeerID(name)
	return ok
}

func readFragment(s *cryptobyte.String, f *Fragment) bool {
	var count, size uint8
	ok := s.ReadUint8(&count) && s.ReadUint8(&size) && s.CopyBytes(f.ID[:shortLen]) && s.ReadBytes(&f.Data, int(size))
	f.Count = uint16(count)
	return ok && f.Index < f.Count && f.Count <= MaxFragments
}

func readDigest(s *cryptobyte.String, hasSpan bool, d *Digest) bool {
	return readPeer(s, &d.To) && (!hasSpan || readSpan(s, &d.Span)) && readVarint(s, binary.Uvarint, &d.Count) && s.ReadUint64(&d.Sum)
}

func readSpan(s *cryptobyte.String, span *Span) bool {
	var length uint64
	ok := readVarint(s, binary.Varint, &span.First) && readVarint(s, binary.Uvarint, &length)
	span.Last = span.First + int64(length)
	return ok && span.First <= span.Last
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
