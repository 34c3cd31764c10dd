package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// Holders names peers that hold every message that a [Digest] or an ack covers. Those on
// the sender's [Roster] take a bit each, and the rest go by name.
type Holders struct {
	Roster uint32 // the hash of the roster that Bitmap indexes
	Bitmap []byte
	Names  []transport.PeerID
	// Asks is set by a sender that lacks word of someone. Whoever knows of a holder
	// that is not named should answer.
	Asks bool
}

// Roster lists the members of a group, in an order on which they agree. The
// zero value is empty.
type Roster struct {
	names []transport.PeerID
	hash  uint32
}

// NewRoster returns the roster of some names, given in any order.
func NewRoster(names []transport.PeerID) Roster {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	var joined []byte
	for _, name := range names {
		joined = append(joined, name...)
	}
	sum := sha256.Sum256(joined)
	return Roster{names, binary.BigEndian.Uint32(sum[:])}
}

// maxRadioRoster is the largest roster whose bitmap fits a radio frame beside its digest.
const maxRadioRoster = 640

// OnRadio returns r, or the empty roster if r is too large for a radio.
func (r Roster) OnRadio() Roster {
	if len(r.names) > maxRadioRoster {
		return Roster{}
	}
	return r
}

// Encode returns the set of some names.
func (r Roster) Encode(names []transport.PeerID) (h Holders) {
	for _, name := range names {
		i, listed := slices.BinarySearch(r.names, name)
		if !listed {
			h.Names = append(h.Names, name)
			continue
		}
		for len(h.Bitmap) <= i/8 {
			h.Roster, h.Bitmap = r.hash, append(h.Bitmap, 0)
		}
		h.Bitmap[i/8] |= 1 << (i % 8)
	}
	return h
}

// Decode returns the names in a set. It fails if there is none, or if the set
// indexes another roster.
func (r Roster) Decode(h *Holders) (names []transport.PeerID, ok bool) {
	if h == nil || len(h.Bitmap) > 0 && h.Roster != r.hash {
		return nil, false
	}
	for i, name := range r.names {
		if i/8 < len(h.Bitmap) && h.Bitmap[i/8]&(1<<(i%8)) != 0 {
			names = append(names, name)
		}
	}
	return append(names, h.Names...), true
}
