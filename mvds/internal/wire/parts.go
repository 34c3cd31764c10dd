package wire

import "math/bits"

// blockLen is how many fragments one request can ask for. The format fixes it.
const blockLen = 64

// PartSet has a bit for each fragment of one block: bit i of block b is fragment 64b + i.
type PartSet uint64

// Parts is a set of one record's fragments, block by block.
type Parts []PartSet

// AllParts returns the set of all count fragments.
func AllParts(count int) Parts {
	all := make(Parts, ceilDiv(count, blockLen))
	for block := range all {
		all[block] = 1<<min(count-block*blockLen, blockLen) - 1
	}
	return all
}

// First returns the lowest index in the set, and false if it is empty.
func (p Parts) First() (index int, ok bool) {
	for block, set := range p {
		if set != 0 {
			return block*blockLen + bits.TrailingZeros64(uint64(set)), true
		}
	}
	return 0, false
}

// Remove takes a fragment out of the set.
func (p Parts) Remove(index int) {
	if block := index / blockLen; block < len(p) {
		p[block] &^= 1 << (index % blockLen)
	}
}
