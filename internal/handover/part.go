package handover

import (
	"cmp"
	"slices"

	"golang.org/x/crypto/cryptobyte"

	"github.com/posse-mesh/posse/beacons"
)

// Part is one message of a handover. It has the whole terms, and the seals of all the members
// who stay and whose first short IDs are in one range. So a member needs only one part,
// whether that gives it the secret or shows that it is left out.
type Part struct {
	Terms
	First, Last beacons.Source // the range, both ends included
	seals       []seal
}

// seal is the new secret, for one member.
type seal struct {
	// tag lets those who have the secret tell whose seal it is. Nobody else can, so nobody else
	// can make a key that passes for a member who stays.
	tag    [3]byte
	masked Seed
}

const (
	sealLen      = len(seal{}.tag) + len(Seed{})
	lastShortID  = 1<<23 - 1
	headRange    = lastShortID + 1
	sealsPerPart = 16
)

// Recipient is a member who is to have a new secret.
type Recipient struct {
	Key Key
	// Short is its short ID with a salt of 0.
	Short beacons.Source
	// Shared is the Diffie-Hellman secret of its key and the lead's.
	Shared []byte
}

// Seal returns the parts of a handover. The terms must have the topic of the seed. If there
// are several, one more follows them: see [Handover.Head].
func Seal(terms Terms, seed Seed, to []Recipient) []Part {
	to = slices.SortedFunc(slices.Values(to), func(a, b Recipient) int { return cmp.Compare(a.Short, b.Short) })
	secret, keys := seed.Stretch(0), make([]Key, len(to))
	for i, r := range to {
		keys[i] = r.Key
	}
	terms.Roster = rosterOf(keys, secret)
	parts := []Part{{Terms: terms, Last: lastShortID}}
	for i, r := range to {
		if last := &parts[len(parts)-1]; len(last.seals) >= sealsPerPart && r.Short != to[i-1].Short {
			last.Last = r.Short - 1
			parts = append(parts, Part{Terms: terms, First: r.Short, Last: lastShortID})
		}
		last := &parts[len(parts)-1]
		last.seals = append(last.seals, seal{tagOf(secret, r.Key), terms.Mask(seed, r.Shared)})
	}
	if len(parts) > 1 {
		parts = append(parts, Part{Terms: terms, First: headRange, Last: headRange})
	}
	return parts
}

func tagOf(secret [32]byte, key Key) [3]byte {
	return [3]byte(derive(secret[:], key[:], "posse/1 handover tag", 3))
}

// Open returns the new secret, if the part has a seal for the member who has a
// Diffie-Hellman secret in common with its lead.
func (p Part) Open(shared []byte) (Seed, bool) {
	for _, s := range p.seals {
		if seed, ok := p.Unmask(s.masked, shared); ok {
			return seed, true
		}
	}
	return Seed{}, false
}

// Covers reports whether this is the part for the member with a first short ID.
func (p Part) Covers(short beacons.Source) bool { return p.First <= short && short <= p.Last }

// SealedTo reports whether the part has a seal for a member, given the new secret.
func (p Part) SealedTo(key Key, secret [32]byte) bool {
	tag := tagOf(secret, key)
	return slices.ContainsFunc(p.seals, func(s seal) bool { return s.tag == tag })
}

// Bytes returns the content of the part's message. The terms come first:
//
//	2       epoch
//	32      topic
//	6       operation: its number (2) and its salt (4)
//	1 + 6n  the removed: a count, and their sorted IDs
//	8       roster: HKDF(secret, the sorted keys of all who stay, "posse/1 handover roster", 8)
//	1       how many members the signer has appointed
//	1 + n   a length, and the operation's name XOR HKDF(secret, none, "posse/1 operation name", n)
//
// First (3) and Last (3) follow. In the head both are 2²³. The rest is seals, each of which has:
//
//	3   tag: HKDF(secret, the member's key, "posse/1 handover tag", 3)
//	16  the seed XOR HKDF(X25519 of the signer and the member, topic, "posse/1 handover", 16)
func (p Part) Bytes() []byte {
	b := cryptobyte.NewBuilder(p.append(nil))
	b.AddUint24(uint32(p.First))
	b.AddUint24(uint32(p.Last))
	for _, s := range p.seals {
		b.AddBytes(s.tag[:])
		b.AddBytes(s.masked[:])
	}
	return b.BytesOrPanic()
}

func parsePart(s cryptobyte.String) (p Part, ok bool) {
	var removed uint8
	ok = s.ReadUint16(&p.Epoch) && s.CopyBytes(p.Topic[:]) &&
		s.ReadUint16(&p.Operation.Number) && s.ReadUint32(&p.Operation.Salt) && s.ReadUint8(&removed)
	p.Removed = make(Removed, removed)
	for i := range p.Removed {
		ok = ok && s.CopyBytes(p.Removed[i][:])
	}
	ok = ok && slices.Equal(p.Removed, p.Removed.With()) && s.CopyBytes(p.Roster[:]) &&
		s.ReadUint8(&p.Appointed) && s.ReadUint8LengthPrefixed((*cryptobyte.String)(&p.SealedName)) &&
		s.ReadUint24((*uint32)(&p.First)) && s.ReadUint24((*uint32)(&p.Last)) && len(s)%sealLen == 0
	for ok && !s.Empty() {
		var next seal
		ok = s.CopyBytes(next.tag[:]) && s.CopyBytes(next.masked[:])
		p.seals = append(p.seals, next)
	}
	return p, ok
}
