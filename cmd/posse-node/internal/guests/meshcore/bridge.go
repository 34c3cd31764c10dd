// Package meshcore is the bridge to guests with stock MeshCore radios. It is a MeshCore node of
// its own that shares the crew's radio. It never advertises, so a guest adds it from a link.
package meshcore

import (
	"context"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
	"github.com/posse-mesh/posse/transport/lora"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

// maxLine leaves a companion radio room for a region and some twenty hops.
const maxLine = 139

// Caps on what the air can make us keep. A full queue drops the newest, and a full table its oldest.
const (
	maxHeard      = 256  // packets in the queue for Run
	maxReplies    = 16   // acks and path returns in the queue for the radio
	maxStrangers  = 1024 // keys of advertisers who are not contacts
	maxSeen       = 4096 // packets from contacts, and positions and places
	maxSenders    = 1024 // of positions
	maxDeliveries = 256  // direct texts of ours
)

// Bridge is given to a node as a bridge, and to its radio as a foreign node.
type Bridge struct {
	outbox
	heard   chan mesh.Packet
	replies errgroup.Group
	replays replays // belongs to the goroutine of Run

	started chan struct{} // closed once host and self are set
	host    bridge.Host
	self    meshchat.Identity

	mu         sync.Mutex // guards what follows and every peer. The host is never called under it.
	peers      map[meshchat.Key]*peer
	strangers  *simplelru.LRU[meshchat.Key, uint32] // the stamp of each one's last advert
	deliveries *simplelru.LRU[deliveryID, *delivery]
}

var (
	_ bridge.Bridge = (*Bridge)(nil)
	_ lora.Foreign  = (*Bridge)(nil)
)

// New returns a bridge.
func New() *Bridge {
	b := &Bridge{
		outbox:     outbox{ready: make(chan struct{}, 1)},
		heard:      make(chan mesh.Packet, maxHeard),
		replays:    newReplays(),
		started:    make(chan struct{}),
		strangers:  newTable[meshchat.Key, uint32](maxStrangers),
		deliveries: newTable[deliveryID, *delivery](maxDeliveries),
	}
	b.replies.SetLimit(maxReplies)
	return b
}

// ChannelLink returns what a guest's app scans to add the guests' channel. The region may be empty.
func ChannelLink(keys bridge.Keys, name, region string) string {
	return channel(keys).Link(name, region)
}

// ContactLink returns what a guest's app scans to add this node's bridge as a contact.
func ContactLink(keys bridge.Keys, name string) string {
	return meshchat.NewIdentity(keys.Own).Key.Link(name)
}

func channel(keys bridge.Keys) meshchat.Channel { return meshchat.Channel(keys.Channel[:]) }

// Medium implements [bridge.Bridge].
func (*Bridge) Medium() bridge.Medium {
	return bridge.Medium{Network: bridge.MeshCore, MaxLine: maxLine, Copies: 2}
}

// Status implements [bridge.Bridge]. The radio has a status of its own.
func (*Bridge) Status() bridge.Status { return bridge.Status{} }

// Hear implements [lora.Foreign].
func (b *Bridge) Hear(p mesh.Packet) {
	select {
	case b.heard <- p:
	default:
	}
}

// Run implements [bridge.Bridge].
func (b *Bridge) Run(ctx context.Context, h bridge.Host) {
	b.host, b.self = h, meshchat.NewIdentity(h.Keys().Own)
	close(b.started)
	var polling sync.WaitGroup
	polling.Go(func() { b.poll(ctx) })
	for {
		select {
		case p := <-b.heard:
			b.receive(ctx, p)
		case <-ctx.Done():
			polling.Wait()
			_ = b.replies.Wait() // A lost reply is like any lost packet.
			return
		}
	}
}

func newTable[K comparable, V any](size int) *simplelru.LRU[K, V] {
	table, _ := simplelru.NewLRU[K, V](size, nil) // Only a size below one fails.
	return table
}
