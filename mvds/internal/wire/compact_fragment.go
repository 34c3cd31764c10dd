package wire

// Fixed by the compact format, since all must agree on which messages a radio's digests count.
// A larger limit would be dear: 4 kB is 36 frames for every relay.
const (
	maxWhole     = 123 // the longest content that is not cut
	FragmentLen  = 116 // bytes of content in each fragment but the last
	MaxFragments = 16  // a message that needs more cannot go by radio
)

// MaxRadioBody returns the most bytes in the body of a message that the compact codec carries.
func MaxRadioBody(timestamp int64) int {
	return MaxFragments*FragmentLen - contentLen(Message{Timestamp: timestamp})
}

// Fragments implements [Codec].
func (Compact) Fragments(timestamp int64, bodyLen int) int {
	if n := contentLen(Message{Timestamp: timestamp}) + bodyLen; n > maxWhole {
		return ceilDiv(n, FragmentLen)
	}
	return 0
}

// Cut implements [Codec].
func (Compact) Cut(m Message, id ID) *Cutting {
	return cut(Fragment{Group: m.Group, ID: id}, appendContent(nil, m), FragmentLen)
}

// Join implements [Codec].
func (Compact) Join(f Fragment, content []byte) (Payload, bool) {
	m := Message{Group: f.Group}
	ok := readContent(content, &m) && m.ID().Short() == f.ID.Short()
	return Payload{Messages: []Message{m}}, ok
}

// FragmentSize implements [Codec].
func (k Compact) FragmentSize(f Fragment) int {
	return k.groupSize(f.Group) + 3 + shortLen + len(f.Data)
}
