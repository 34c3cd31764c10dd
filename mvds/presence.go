package mvds

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/transport"
)

// Distance is how far off a peer is on a link.
type Distance uint8

// We keep neighbours in step with everything we hold. Others are their own
// neighbours' care, and we only ask whether they hold what we wrote.
const (
	Neighbour Distance = iota // heard directly, or known to hear us
	Relayed                   // heard through other peers on the same link
	Beyond                    // on another link, and spoken for by a gateway
)

// SetBeat says how often peers can be expected to speak on a link. Presence
// and the wait for a ride scale with it. With an open group, we say hello
// after two silent beats.
func (c *Core) SetBeat(id LinkID, beat time.Duration) { c.exchange.SetBeat(int(id), beat) }

// Hear takes evidence, from the application, that a peer is present now. Brief
// frames name no sender, and only the application can tell a fresh one.
func (c *Core) Hear(id LinkID, name transport.PeerID, d Distance) {
	c.exchange.Hear(int(id), name, exchange.Distance(d))
}

// PeerUp implements [Machine].
func (c *Core) PeerUp(id LinkID, name transport.PeerID) { c.exchange.PeerUp(int(id), name) }

// Defer says that a backlog is arriving by other means, so that peers on a link are not
// asked for it too until a wait has passed. Each call replaces the last.
func (c *Core) Defer(id LinkID, wait time.Duration) { c.exchange.Defer(int(id), wait) }
