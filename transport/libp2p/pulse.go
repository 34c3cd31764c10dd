package libp2p

import (
	"io"
	"time"

	"github.com/libp2p/go-libp2p/core/metrics"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/protocol/ping"

	"github.com/posse-mesh/posse/internal/ctxtime"
)

// pulse pings the peer at the far end of c whenever either end has long been silent, for as
// long as c lasts. Our own silence counts because on a slow link the peer's ping can be stuck
// behind a megabyte of its frames. For the same reason we wait for no answer.
func (n *node) pulse(c network.Conn) {
	ctx := network.WithNoDial(n.life, "pulse")
	var s network.Stream
	for wait := time.Duration(0); ctxtime.Sleep(ctx, wait) && !c.IsClosed(); {
		if wait = n.patience(c) - n.watch.lull(c.RemotePeer()); wait > 0 {
			continue
		}
		wait = n.timing.pulse / 4
		if s != nil && beat(s) {
			continue
		}
		// This is the first ping, or the peer has ended the stream.
		var err error
		if s, err = n.host.NewStream(ctx, c.RemotePeer(), ping.ID); err == nil {
			go discard(s)
			beat(s)
		}
	}
	if s != nil {
		_ = s.Reset()
	}
}

// patience is how long a lull on c may last before we ping.
func (n *node) patience(c network.Conn) time.Duration {
	switch {
	case !n.speaks(c.RemotePeer(), directProtocol):
		return n.timing.pulse / 2 // A node that knows only gossip hangs up after 7 s.
	case c.Stat().Direction == network.DirInbound:
		return n.timing.pulse * 5 / 4 // The dialler goes first, and one ping and its echo serve both.
	}
	return n.timing.pulse
}

func beat(s network.Stream) bool {
	_, err := s.Write(make([]byte, ping.PingSize))
	return err == nil
}

func discard(s network.Stream) {
	_, _ = io.Copy(io.Discard, s)
	_ = s.Reset()
}

// echo answers pings. libp2p's own handler ends its stream every half minute, and
// opening another costs as much as the pings do.
func echo(s network.Stream) {
	defer s.Close()
	for b := make([]byte, ping.PingSize); ; {
		if _, err := io.ReadFull(s, b); err != nil {
			return
		}
		if _, err := s.Write(b); err != nil {
			return
		}
	}
}

// A meter is told of every read and write on every stream.
type meter struct {
	metrics.Reporter // nil: a host only logs, and never asks for totals
	tally            *tally
	watch            *watch
}

func (m meter) LogSentMessage(n int64) { m.tally.bytesOut.Add(uint64(n)) }
func (m meter) LogRecvMessage(n int64) { m.tally.bytesIn.Add(uint64(n)) }

func (m meter) LogSentMessageStream(n int64, _ protocol.ID, to peer.ID) {
	if n > 0 {
		m.watch.spoke(to)
	}
}

func (m meter) LogRecvMessageStream(n int64, _ protocol.ID, from peer.ID) {
	if n > 0 {
		m.watch.heard(from)
	}
}
