package wire

import (
	"bytes"
	"math/bits"
)

// Fixed by the format. Every holder cuts a message at the same places, so
// fragments add up across retries and senders.
const (
	maxWhole     = 123 // the longest content that is not cut
	FragmentLen  = 116 // bytes of content in each fragment but the last
	MaxFragments = 16  // a message that needs more cannot go by radio
)

// Fragment is one piece of a message that is too long for a radio frame. Only
// the compact codec carries fragments.
type Fragment struct {
	Group        GroupID
	ID           ID // only its ShortID is sent
	Index, Count uint8
	Data         []byte
}

// PartSet has bit i set for fragment i.
type PartSet uint16

// AllParts returns the set of all count fragments.
func AllParts(count int) PartSet { return PartSet(uint32(1)<<count - 1) }

// First returns the lowest index in the set.
func (s PartSet) First() int { return bits.TrailingZeros16(uint16(s)) }

// Without returns the set less one fragment.
func (s PartSet) Without(index int) PartSet { return s &^ (1 << index) }

// FragmentCount returns how many fragments carry m on a radio, or 0 if it goes whole.
func FragmentCount(m Message) int {
	if n := contentLen(m); n > maxWhole {
		return (n + FragmentLen - 1) / FragmentLen
	}
	return 0
}

// Cut returns one fragment of m, whose ID is id.
func Cut(m Message, id ID, index int) Fragment {
	rest := appendContent(nil, m)[index*FragmentLen:]
	return Fragment{m.Group, id, uint8(index), uint8(FragmentCount(m)), rest[:min(len(rest), FragmentLen)]}
}

// Assembly gathers the fragments of one message. The zero value is ready to use.
type Assembly struct {
	parts   [][]byte
	missing PartSet
}

// Add keeps a fragment. One that gives a different count starts the assembly again.
func (a *Assembly) Add(f Fragment) {
	if len(a.parts) != int(f.Count) {
		*a = Assembly{make([][]byte, f.Count), AllParts(int(f.Count))}
	}
	a.parts[f.Index] = f.Data
	a.missing = a.missing.Without(int(f.Index))
}

// Missing returns the fragments that have not been added.
func (a *Assembly) Missing() PartSet { return a.missing }

// Message joins the fragments, and reports whether they hash to the ID that
// they came under.
func (a *Assembly) Message(group GroupID, id ShortID) (Message, bool) {
	m := Message{Group: group}
	ok := readContent(bytes.Join(a.parts, nil), &m)
	return m, ok && m.ID().Short() == id
}
