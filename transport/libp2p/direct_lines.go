package libp2p

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-msgio"
)

// directProtocol carries the packets of all the crews that two nodes share.
const directProtocol protocol.ID = "/posse/direct/1"

// crewProtocol is directProtocol for one crew. A borrowed host takes that instead, as it
// may be lent to several nodes, and has only one handler for a protocol.
func crewProtocol(topic string) protocol.ID { return directProtocol + "/" + protocol.ID(topic) }

// A line is our stream of packets to one neighbour. The first packet opens it.
type line struct {
	peer     peer.ID
	protocol protocol.ID
}

// lines are those that are open.
type lines struct {
	mu       sync.Mutex
	outboxes map[line]*outbox
}

// lineTo returns the line for a crew's packets, and whether p is known to take them. It is zero unless p is connected.
func (n *node) lineTo(p peer.ID, c *crew) (line, bool) {
	if n.host.Network().Connectedness(p) != network.Connected {
		return line{}, false
	}
	id, _ := n.host.Peerstore().FirstSupportedProtocol(p, crewProtocol(c.String()), directProtocol)
	return line{p, id}, id != ""
}

// post queues a packet.
func (n *node) post(l line, p packet) {
	b, open := p.bytes(), &n.crews.lines
	open.mu.Lock()
	defer open.mu.Unlock()
	o := open.outboxes[l]
	if o == nil {
		o = newOutbox()
		open.outboxes[l] = o
		go n.writeLine(l, o)
	}
	if o.put(b) {
		n.watch.queued(l.peer, len(b))
	} else {
		n.tally.drop(DropSendQueue)
	}
}

// writeLine serves a line until its stream ends. What is waiting then is lost.
func (n *node) writeLine(l line, o *outbox) {
	ctx, end := context.WithCancel(n.life)
	defer end()
	if s, err := n.open(ctx, l.peer, l.protocol, directProtocol); err == nil {
		go func() {
			defer end()
			_, _ = io.ReadFull(s, make([]byte, 1)) // Nothing comes this way but the stream's end.
		}()
		o.drain(ctx, s, func(b batch) { n.watch.queued(l.peer, -b.size) })
	}

	open := &n.crews.lines
	open.mu.Lock()
	delete(open.outboxes, l)
	open.mu.Unlock()
	left := o.take()
	n.watch.queued(l.peer, -left.size)
	for range left.frames {
		n.tally.drop(DropSendQueue)
	}
}

// readLine takes a neighbour's packets until its stream ends.
func (n *node) readLine(s network.Stream) {
	ctx, end := context.WithCancel(n.life)
	defer end()
	context.AfterFunc(ctx, func() { _ = s.Reset() })
	from := s.Conn().RemotePeer()
	for r := msgio.NewVarintReaderSize(bufio.NewReader(s), maxPacket); ; {
		b, err := r.ReadMsg()
		if errors.Is(err, msgio.ErrMsgTooLarge) {
			n.refuse(DropMalformed, from)
		}
		if err != nil {
			return
		}
		n.takePacket(b, from)
		r.ReleaseMsg(b)
	}
}
