package libp2p

import (
	"context"
	"io"
	"time"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/metrics"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/protocol/ping"
)

// pulse pings the peer at the far end of c for as long as c lasts, so that a
// sound link is never silent. It waits for no answer: on a slow link one can
// be stuck behind a megabyte of frames, and then those are the sign of life.
// ended is given the error that ends each stream of pings.
func pulse(ctx context.Context, h host.Host, c network.Conn, every time.Duration, ended func(error)) {
	ctx = network.WithNoDial(ctx, "pulse")
	var s network.Stream
	for awake := true; awake && !c.IsClosed(); awake = sleep(ctx, every) {
		if s != nil && beat(s) {
			continue
		}
		// This is the first ping, or the peer has ended the stream, as libp2p
		// does every half minute.
		var err error
		if s, err = h.NewStream(ctx, c.RemotePeer(), ping.ID); err == nil {
			go func(s network.Stream) { ended(drain(s)) }(s)
			beat(s)
		}
	}
	if s != nil {
		_ = s.Reset()
	}
}

func beat(s network.Stream) bool {
	_, err := s.Write(make([]byte, ping.PingSize))
	return err == nil
}

func drain(s network.Stream) error {
	_, err := io.Copy(io.Discard, s)
	_ = s.Reset()
	return err
}

// sleep waits, and reports whether ctx outlasted the wait.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// A meter is told of every read and write on every stream.
type meter struct {
	metrics.Reporter // nil: a host only logs, and never asks for totals
	tally            *tally
	watch            *watch
}

func (m meter) LogSentMessage(n int64)                         { m.tally.bytesOut.Add(uint64(n)) }
func (m meter) LogRecvMessage(n int64)                         { m.tally.bytesIn.Add(uint64(n)) }
func (meter) LogSentMessageStream(int64, protocol.ID, peer.ID) {}

func (m meter) LogRecvMessageStream(n int64, _ protocol.ID, from peer.ID) {
	if n > 0 {
		m.watch.heard(from)
	}
}
