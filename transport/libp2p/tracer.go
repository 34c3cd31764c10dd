package libp2p

import (
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
)

// A tracer hears what pubsub tells nobody else, its silent drops above all.
// It is called from pubsub's own loop, so it never waits or calls back.
type tracer struct {
	tally *tally
	watch *watch
	crews *crews
	// changed is raised when the neighbours may have changed, and meshed when
	// one of them begins to forward to us.
	changed, meshed signal
}

func (t tracer) OnNewOutboundStream(peer.ID, protocol.ID) { t.changed.raise() }
func (t tracer) OnClosedOutboundStream(peer.ID)           { t.changed.raise() }

func (t tracer) Graft(_ peer.ID, topic string) {
	t.crews.onGraft(topic)
	t.meshed.raise()
}

func (t tracer) RecvRPC(rpc *pubsub.RPC) {
	if len(rpc.GetSubscriptions()) > 0 {
		t.changed.raise()
	}
}

func (t tracer) SendRPC(rpc *pubsub.RPC, to peer.ID) { t.watch.queued(to, payloadLen(rpc)) }

func (t tracer) SendRPCCompleted(rpc *pubsub.RPC, to peer.ID, _ time.Duration) {
	t.watch.queued(to, -payloadLen(rpc))
}

func payloadLen(rpc *pubsub.RPC) (n int) {
	for _, m := range rpc.GetPublish() {
		n += len(m.GetData())
	}
	return n
}

func (t tracer) DropRPC(rpc *pubsub.RPC, _ peer.ID) {
	for range rpc.GetPublish() {
		t.tally.drop(DropSendQueue)
	}
}

func (t tracer) UndeliverableMessage(*pubsub.Message) { t.tally.drop(DropReceiveQueue) }

func (t tracer) RejectMessage(m *pubsub.Message, reason string) {
	switch reason {
	case pubsub.RejectValidationQueueFull, pubsub.RejectValidationThrottled:
		t.tally.drop(DropCheckQueue)
	case pubsub.RejectSelfOrigin:
		t.tally.drop(DropReplay)
	case pubsub.RejectValidationIgnored: // Our validator has counted this one,
	case pubsub.RejectValidationFailed: // and this.
		t.watch.refused(m.ReceivedFrom)
	default: // The signature is missing or false.
		t.tally.drop(DropForeign)
		t.watch.refused(m.ReceivedFrom)
	}
}

func (tracer) Join(string)                      {}
func (tracer) Leave(string)                     {}
func (tracer) Prune(peer.ID, string)            {}
func (tracer) ValidateMessage(*pubsub.Message)  {}
func (tracer) DeliverMessage(*pubsub.Message)   {}
func (tracer) DuplicateMessage(*pubsub.Message) {}
func (tracer) ThrottlePeer(peer.ID)             {}

// A signal wakes one goroutine, once for any number of raises.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
