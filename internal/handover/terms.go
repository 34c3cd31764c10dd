package handover

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// Operation names one of a crew's operations. The zero Operation is the first.
type Operation struct {
	// Number is one more than that of the operation before.
	Number uint16
	// Salt tells apart those that two leads begin with one number.
	Salt uint32
}

// Compare orders operations. Of two that were begun apart, the crew goes on in the greater.
func (o Operation) Compare(other Operation) int {
	return cmp.Or(cmp.Compare(o.Number, other.Number), cmp.Compare(o.Salt, other.Salt))
}

// Append appends the operation's six bytes.
func (o Operation) Append(b []byte) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(b, o.Number), o.Salt)
}

// Group returns the operation's MVDS group, given that of the crew's first.
func (o Operation) Group(origin mvds.GroupID) mvds.GroupID {
	if o == (Operation{}) {
		return origin
	}
	return sha256.Sum256(o.Append(append([]byte("posse/1 operation"), origin[:]...)))
}

// MaxRemoved is the most members that a crew can remove. A part with more would not cross a radio.
const MaxRemoved = 200

// Removed is a sorted set of members.
type Removed []MemberID

// Has reports whether a member is in the set.
func (r Removed) Has(id MemberID) bool { return slices.Contains(r, id) }

// HasAll reports whether every member of another set is in this one.
func (r Removed) HasAll(other Removed) bool {
	return !slices.ContainsFunc(other, func(id MemberID) bool { return !r.Has(id) })
}

// With returns the set with more members.
func (r Removed) With(ids ...MemberID) Removed {
	all := slices.Concat(r, Removed(ids))
	slices.SortFunc(all, func(a, b MemberID) int { return bytes.Compare(a[:], b[:]) })
	return slices.Compact(all)
}

// Terms are what holds under one secret. A crew's first secret has only a Topic.
type Terms struct {
	// Epoch is one more than that of any handover that its lead built on.
	Epoch uint16
	Topic Topic
	// Operation is current under the secret.
	Operation Operation
	// Removed has everyone whom this handover, or one that it builds on, has removed.
	Removed Removed
	// Appointed is how many members the lead had appointed. Whoever follows trusts only that lead
	// and its appointees, so it waits until it holds as many. Otherwise one lost appointment
	// could leave it under a lead who is gone, and deaf to those who stay.
	Appointed uint8
	// Roster sums up those to whom the secret is sealed. See [Terms.GoesTo].
	Roster [8]byte
	// SealedName is the operation's name. See [Terms.Name].
	SealedName []byte
}

// Name returns the operation's name, given the secret. It is empty for the first operation.
func (t Terms) Name(secret [32]byte) string { return string(maskName(secret, t.SealedName)) }

// SealName returns a [Terms.SealedName].
func SealName(secret [32]byte, name string) []byte { return maskName(secret, []byte(name)) }

// maskName is its own inverse. A secret masks only one name, and the lead's signature covers it.
func maskName(secret [32]byte, name []byte) []byte {
	masked := derive(secret[:], nil, "posse/1 operation name", len(name))
	subtle.XORBytes(masked, masked, name)
	return masked
}

// GoesTo reports whether some members are exactly those to whom the secret is sealed. Whoever
// knows the same members as the lead thus knows who stays, before it holds the parts.
func (t Terms) GoesTo(members []Key, secret [32]byte) bool {
	return t.Roster == rosterOf(members, secret)
}

func rosterOf(members []Key, secret [32]byte) [8]byte {
	var all []byte
	for _, key := range slices.SortedFunc(slices.Values(members), func(a, b Key) int { return bytes.Compare(a[:], b[:]) }) {
		all = append(all, key[:]...)
	}
	return [8]byte(derive(secret[:], all, "posse/1 handover roster", 8))
}

// Mask hides the seed from all but two members, given their Diffie-Hellman secret. The topic is
// new in each handover, so no mask hides two seeds.
func (t Terms) Mask(seed Seed, shared []byte) (masked Seed) {
	subtle.XORBytes(masked[:], seed[:], derive(shared, t.Topic[:], "posse/1 handover", len(seed)))
	return masked
}

// Unmask undoes [Terms.Mask], and reports whether that gives the seed of the topic.
func (t Terms) Unmask(masked Seed, shared []byte) (Seed, bool) {
	seed := t.Mask(masked, shared)
	return seed, TopicOf(seed.Stretch(0)) == t.Topic
}

// compare is a total order in which terms come after all that they build on.
func (t Terms) compare(other Terms) int {
	return cmp.Or(
		cmp.Compare(len(t.Removed), len(other.Removed)), t.Operation.Compare(other.Operation),
		cmp.Compare(t.Epoch, other.Epoch), bytes.Compare(t.Topic[:], other.Topic[:]),
	)
}

func (t Terms) append(b []byte) []byte {
	b = t.Operation.Append(append(binary.BigEndian.AppendUint16(b, t.Epoch), t.Topic[:]...))
	b = append(b, byte(len(t.Removed)))
	for _, id := range t.Removed {
		b = append(b, id[:]...)
	}
	b = append(b, t.Roster[:]...)
	return append(append(b, t.Appointed, byte(len(t.SealedName))), t.SealedName...)
}
