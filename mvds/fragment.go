package mvds

import (
	"bytes"
	"math/bits"
)

// Fixed by the format. Every holder cuts a message at the same places, so
// fragments add up across retries and senders.
const (
	maxWhole     = 123 // the longest content that is not cut
	fragmentLen  = 116
	maxFragments = 16
)

// fragment is one piece of a message that is too long for a radio frame.
type fragment struct {
	group        GroupID
	id           ID // only the first shortLen bytes travel
	index, count uint8
	data         []byte
}

// partSet has bit i set for fragment i.
type partSet uint16

func allParts(count int) partSet { return partSet(uint32(1)<<count - 1) }

func (s partSet) first() int { return bits.TrailingZeros16(uint16(s)) }

// fragmentCount returns how many fragments carry m, or 0 if it goes whole.
func fragmentCount(m Message) int {
	if n := contentLen(m); n > maxWhole {
		return (n + fragmentLen - 1) / fragmentLen
	}
	return 0
}

func cut(m Message, id ID, index int) fragment {
	rest := appendContent(nil, m)[index*fragmentLen:]
	return fragment{m.Group, id, uint8(index), uint8(fragmentCount(m)), rest[:min(len(rest), fragmentLen)]}
}

// assembly gathers the fragments of one message.
type assembly struct {
	parts   [][]byte
	missing partSet
}

func (a *assembly) add(f fragment) {
	if len(a.parts) != int(f.count) {
		*a = assembly{make([][]byte, f.count), allParts(int(f.count))}
	}
	a.parts[f.index] = f.data
	a.missing &^= 1 << f.index
}

// message joins the parts, and checks them against the name they came under.
func (a *assembly) message(group GroupID, name shortID) (Message, bool) {
	m := Message{Group: group}
	ok := readContent(bytes.Join(a.parts, nil), &m)
	return m, ok && m.ID().short() == name
}
