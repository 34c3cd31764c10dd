package catalog

// Seq is a message's place in our store.
type Seq uint64

// SeqSet is a set of messages, at one bit each. The zero value is empty.
type SeqSet []uint64

// Has reports whether seq is in the set.
func (s SeqSet) Has(seq Seq) bool {
	return seq/64 < Seq(len(s)) && s[seq/64]&(1<<(seq%64)) != 0
}

// Add puts seq in the set.
func (s *SeqSet) Add(seq Seq) {
	for Seq(len(*s)) <= seq/64 {
		*s = append(*s, 0)
	}
	(*s)[seq/64] |= 1 << (seq % 64)
}

// Remove takes seq out of the set.
func (s SeqSet) Remove(seq Seq) {
	if s.Has(seq) {
		s[seq/64] &^= 1 << (seq % 64)
	}
}
