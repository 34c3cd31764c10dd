package wire

// Filter is a Bloom filter of message IDs. It may hold an ID that was never
// added, but never misses one that was. Another salt errs on other IDs.
type Filter struct {
	Salt   uint8
	Hashes uint8 // how many bits stand for each ID, up to MaxHashes
	Bits   []byte
}

// MaxHashes is the most that [Filter.Hashes] can be.
const MaxHashes = 7

// NewFilter returns a filter of some IDs that takes size bytes. size may be zero
// only if there are none.
func NewFilter(ids []ShortID, size int, salt uint8) Filter {
	f := Filter{Salt: salt, Bits: make([]byte, size)}
	if size > 0 {
		// A filter errs least with ln 2 hashes for each bit that an ID has.
		f.Hashes = uint8(min(max((7*8*size/max(len(ids), 1)+5)/10, 1), MaxHashes))
	}
	for _, id := range ids {
		for i := range f.Hashes {
			bit := f.bit(id, i)
			f.Bits[bit/8] |= 1 << (bit % 8)
		}
	}
	return f
}

// Has reports whether an ID may have been added.
func (f Filter) Has(id ShortID) bool {
	if len(f.Bits) == 0 {
		return false
	}
	for i := range f.Hashes {
		if bit := f.bit(id, i); f.Bits[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

// bit returns the place of an ID's ith bit. The format fixes it: the mix is the
// output function of SplitMix64.
func (f Filter) bit(id ShortID, i uint8) uint64 {
	x := uint64(i)<<56 | uint64(f.Salt)<<48 | uint64(id)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return (x ^ x>>31) % uint64(8*len(f.Bits))
}
