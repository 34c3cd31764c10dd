package catalog

import (
	"cmp"
	"slices"
)

// Seq is a message's place in our store.
type Seq uint64

// SeqSet is a set of messages, at about two bits each. Its size follows what it
// holds, and not how far Seqs have come. The zero value is empty.
type SeqSet []seqWord // in order

// seqWord has 64 Seqs in a row, at least one of which is in the set.
type seqWord struct {
	number Seq
	bits   uint64
}

// find returns the place that the word of seq has, or would have.
func (s SeqSet) find(seq Seq) (i int, found bool) {
	number := seq / 64
	if len(s) == 0 || number > s[len(s)-1].number {
		return len(s), false
	}
	if i := number - s[0].number; i < Seq(len(s)) && s[i].number == number { // There is no gap before it.
		return int(i), true
	}
	return slices.BinarySearchFunc(s, number, func(w seqWord, number Seq) int { return cmp.Compare(w.number, number) })
}

// Has reports whether seq is in the set.
func (s SeqSet) Has(seq Seq) bool {
	i, found := s.find(seq)
	return found && s[i].bits&(1<<(seq%64)) != 0
}

// Add puts seq in the set.
func (s *SeqSet) Add(seq Seq) {
	i, found := s.find(seq)
	if !found {
		*s = slices.Insert(*s, i, seqWord{number: seq / 64})
	}
	(*s)[i].bits |= 1 << (seq % 64)
}

// Remove takes seq out of the set.
func (s *SeqSet) Remove(seq Seq) {
	if i, found := s.find(seq); found {
		if (*s)[i].bits &^= 1 << (seq % 64); (*s)[i].bits == 0 {
			*s = slices.Delete(*s, i, i+1)
		}
	}
}
