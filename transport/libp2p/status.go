package libp2p

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
)

// Status is how a [Transport] or a [Hub] is doing.
type Status struct {
	// Peers are the configured peers, in the order given.
	Peers []PeerStatus
	// Neighbours are the members and hubs that a frame reaches in one hop, under the
	// current secret.
	Neighbours []peer.ID
	// FramesIn counts frames accepted from others, and FramesOut those
	// published. A hub publishes none: it forwards those that it accepts.
	FramesIn, FramesOut uint64
	// BytesIn and BytesOut count all that crossed libp2p's streams, with
	// envelopes, forwarded copies and gossip.
	BytesIn, BytesOut uint64
	// Supplanted counts the times that a peer has hung up on us for another
	// node with our key, such as a copy of this one. SupplantedAt is the last.
	Supplanted   int
	SupplantedAt time.Time
	// Drops counts lost and refused frames by cause. It is never nil.
	Drops map[Drop]uint64
}

// PeerStatus is the state of one configured peer.
type PeerStatus struct {
	// Addrs are the addresses given for the peer, with /p2p/.
	Addrs []multiaddr.Multiaddr
	// Up means that the peer is a neighbour.
	Up bool
	// Err is why the last dial failed or why we last hung up. It is nil while
	// the peer is up.
	Err error
}

// Drop is the cause of a frame's loss, in a form fit for a metric's label.
type Drop string

// The causes.
const (
	DropMalformed    Drop = "malformed"     // not an envelope
	DropVersion      Drop = "version"       // an envelope of another format version
	DropForeign      Drop = "foreign"       // not signed and sealed by a member of the crew
	DropReplay       Drop = "replay"        // seen before, or too old to tell
	DropTooLarge     Drop = "too_large"     // our handler gave too long a frame or name
	DropSendQueue    Drop = "send_queue"    // one neighbour's queue was full
	DropCheckQueue   Drop = "check_queue"   // frames came faster than they could be checked
	DropReceiveQueue Drop = "receive_queue" // frames came faster than our handler took them
	DropFormer       Drop = "former"        // under a secret that is not current, and not far or over the limit

	kept Drop = "" // not dropped
)

// A tally holds the counts of a Status.
type tally struct {
	framesIn, framesOut, bytesIn, bytesOut atomic.Uint64

	mu           sync.Mutex
	drops        map[Drop]uint64
	supplanted   int
	supplantedAt time.Time
}

func newTally() *tally { return &tally{drops: map[Drop]uint64{}} }

func (t *tally) drop(cause Drop) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drops[cause]++
}

func (t *tally) supplant() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.supplanted, t.supplantedAt = t.supplanted+1, time.Now()
}

func (t *tally) status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Status{
		FramesIn:     t.framesIn.Load(),
		FramesOut:    t.framesOut.Load(),
		BytesIn:      t.bytesIn.Load(),
		BytesOut:     t.bytesOut.Load(),
		Supplanted:   t.supplanted,
		SupplantedAt: t.supplantedAt,
		Drops:        maps.Clone(t.drops),
	}
}
