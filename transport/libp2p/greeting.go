package libp2p

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-msgio"
)

// A member begins each mail stream and handover stream with a greeting: its length as a uvarint, the
// member's pass (64 bytes), and then the topic's name. The hub answers with the byte 1 if it serves
// that topic and the pass is good for the stream's peer. Otherwise it resets the stream.

// The protocol fixes these.
const (
	maxGreeting = 256
	welcome     = 1 // the byte that accepts a greeting
)

// A greeting opens a stream. It names the crew, and shows that the opener belongs to it.
type greeting struct {
	pass  pass
	topic string
}

var errGreeting = errors.New("not a greeting")

func (g greeting) appendTo(b []byte) []byte {
	return appendFrame(b, append(g.pass[:], g.topic...))
}

// readGreeting reads no further than the greeting's last byte.
func readGreeting(r io.Reader) (greeting, error) {
	b, err := msgio.NewVarintReaderSize(r, maxGreeting).ReadMsg()
	if err != nil {
		return greeting{}, err
	}
	if len(b) < len(pass{}) {
		return greeting{}, errGreeting
	}
	return greeting{pass: pass(b), topic: string(b[len(pass{}):])}, nil
}

// call returns a stream on which a hub has taken our pass under a secret, or nil. It is reset when ctx ends.
func (n *node) call(ctx context.Context, hub peer.ID, id protocol.ID, secret [32]byte) network.Stream {
	s, err := n.open(ctx, hub, id)
	if err != nil || !(greeting{newPass(secret, n.host.ID()), Topic(secret)}).say(s, n.timing.dial) {
		return nil
	}
	return s
}

// say greets the far end of s, and reports whether it has accepted in time.
func (g greeting) say(s network.Stream, patience time.Duration) bool {
	if s.SetDeadline(time.Now().Add(patience)) != nil {
		return false
	}
	if _, err := s.Write(g.appendTo(nil)); err != nil {
		return false
	}
	var answer [1]byte
	_, err := io.ReadFull(s, answer[:])
	return err == nil && answer[0] == welcome && s.SetDeadline(time.Time{}) == nil
}
