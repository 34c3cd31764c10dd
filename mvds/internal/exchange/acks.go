package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// acks tells peers that we hold a message, and relays the same news about other
// holders. An ack is sent once: if it is lost, the next offer earns another.
// Until then it waits in the claim queue, for other traffic to share a frame with.
//
// On IP a new message is always acked by its ID, since under a steady stream two digests are never equal.
type acks struct {
	scope
	claims *claimQueue
}

// send acks a committed message.
func (a *acks) send(e *catalog.Entry, route wire.Route) {
	priority := transport.Normal
	if e.Class == catalog.Urgent && !a.rules.SavesAirtime() {
		priority = transport.Urgent
	}
	prompt := route != wire.Route{} || e.Prompt || e.Class == catalog.Urgent && !a.rules.SavesAirtime()
	a.queue(e.ID, priority, prompt, route)
}

// sendSuperseded acks a message of which we hold a newer version.
func (a *acks) sendSuperseded(id wire.ID, far bool) {
	a.queue(id, transport.Normal, far, wire.Route{Far: far})
}

func (a *acks) queue(id wire.ID, priority transport.Priority, prompt bool, route wire.Route) {
	wait := a.ackDelay()
	if prompt {
		wait = a.answerJitter()
	}
	a.claims.add(priority, queuedClaim{kind: wire.Ack, id: id, own: true, route: route, due: a.now + wait/3 + a.jitter(2*wait/3)})
}

// startAckRelay forwards other peers' acks of e towards its author for ten ack timeouts.
func (a *acks) startAckRelay(e *catalog.Entry) { e.Receipts.RelayUntil(a.now + 10*a.ackTimeout()) }

// relayAck acks e on behalf of another holder.
func (a *acks) relayAck(e *catalog.Entry, holder *catalog.Peer) {
	wait := a.ackDelay()
	a.claims.add(transport.Normal, queuedClaim{
		kind: wire.Ack, id: e.ID, peers: []transport.PeerID{holder.Name}, due: a.now + wait/2 + a.jitter(wait/2),
	})
}

// overheard cancels our relaying of acks that another peer has just relayed.
func (a *acks) overheard(e *catalog.Entry, holders []transport.PeerID) {
	if a.multihop && len(holders) > 0 {
		a.claims.cancelRelayedAcks(e.ID, holders)
	}
}
