package libp2p

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-msgio"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport"
)

// A member opens a handover stream for each report that it has for a hub. It tries a [greeting] under
// each of its secrets, newest first, until one is accepted: here a former topic will do. Then:
//
//  1. The member sends its report, of up to 131,072 bytes, after its length as a uvarint. Package
//     internal/handover has the bytes of a report.
//  2. The hub replies in the same way, with a report of the statements that the member's lacked.
//  3. The member holds the stream open until it has another report. Meanwhile the hub sends the byte 1
//     if it follows a handover of that crew or is reconfigured, and the member reports again.

// The protocol fixes these.
const (
	handoverProtocol protocol.ID = "/posse/handover/1"

	askAgain = 1 // the byte by which a hub that has replied asks for another report
)

// reportPatience is how long a report and its reply may take, as a multiple of a dial's time.
const reportPatience = 8

// Handovers returns the link by which hubs follow the crew to a new secret, and give that news
// to stragglers. It reaches the neighbours, under any of our secrets, that we have dialled and
// that offer it. It is point to point, and names a hub by its peer ID. It does nothing until it
// is run, beside t, and its Run also ends when t closes.
//
// PeerUp asks for a report to a hub: when it is reached, after an exchange has failed, and when
// a hub that has had one follows a handover or is reconfigured. A frame is a report, which may
// also be sent unasked, and the hub's reply is received from the same name. A report replaces
// any that waits for that hub. One that is empty, too large, or for no hub is dropped.
func (t *Transport) Handovers() transport.Transport { return t.handovers }

// A handoverLink is a member's end of the handover streams.
type handoverLink struct {
	attendant
	member  *Transport
	waiting sync.Map // by the name of each hub that is attended, its reportSlot
}

// A reportSlot holds the latest report for one hub.
type reportSlot chan []byte

func (l *handoverLink) Medium() transport.Medium {
	return transport.Medium{MaxFrame: handover.MaxReport}
}

func (l *handoverLink) Run(ctx context.Context, h transport.Handler) error {
	l.run(ctx, func() bool { return l.send(h) }, l.node.peers, func(ctx context.Context, link network.Conn) { l.attend(ctx, link, h) })
	return nil
}

// send puts the handler's next report in its slot, and reports whether it had one.
func (l *handoverLink) send(h transport.Handler) bool {
	f, ok := h.Pull(transport.Room{Max: handover.MaxReport, Floor: transport.Bulk})
	if found, attended := l.waiting.Load(f.To); ok && attended && len(f.Data) > 0 && len(f.Data) <= handover.MaxReport {
		slot := found.(reportSlot)
		select {
		case <-slot:
		default:
		}
		slot <- f.Data // Nobody else fills it.
	}
	return ok
}

// attend brings a hub one report after another, for as long as the link lasts.
func (l *handoverLink) attend(ctx context.Context, link network.Conn, h transport.Handler) {
	name, slot := transport.PeerID(link.RemotePeer().String()), make(reportSlot, 1)
	l.waiting.Store(name, slot)
	defer l.waiting.Delete(name)
	for pause := 1; ; pause = min(2*pause, maxPause) {
		h.PeerUp(name)
		l.Wake()
		for report := l.await(ctx, link, slot); report != nil; {
			var replied bool
			if report, replied = l.exchange(ctx, link.RemotePeer(), report, slot, h); replied {
				pause = 1
			}
		}
		if !l.pause(ctx, link, pause) {
			return
		}
	}
}

// await returns the next report, or nil if ctx or the link ends first.
func (l *handoverLink) await(ctx context.Context, link network.Conn, slot reportSlot) []byte {
	for ctx.Err() == nil && l.lasts(link) {
		select {
		case report := <-slot:
			return report
		case <-time.After(l.node.timing.tick):
		case <-ctx.Done():
		}
	}
	return nil
}

// exchange sends a report and delivers the reply. It then holds the stream until there is a next
// report, which it returns, or until the hub asks for one or fails.
func (l *handoverLink) exchange(ctx context.Context, hub peer.ID, report []byte, slot reportSlot, h transport.Handler) (next []byte, replied bool) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	s := l.call(ctx, hub)
	if s == nil || s.SetDeadline(time.Now().Add(reportPatience*l.node.timing.dial)) != nil {
		return nil, false
	}
	if _, err := s.Write(appendFrame(nil, report)); err != nil {
		return nil, false
	}
	reply, err := msgio.NewVarintReaderSize(s, handover.MaxReport).ReadMsg()
	if err != nil || len(reply) == 0 || s.SetDeadline(time.Time{}) != nil {
		return nil, false
	}
	h.Receive(transport.Frame{From: transport.PeerID(hub.String()), Data: reply})

	go func() {
		defer end()
		_, _ = io.ReadFull(s, make([]byte, 1)) // Both askAgain and a failure call for another report.
	}()
	select {
	case next = <-slot:
	case <-ctx.Done():
	}
	return next, true
}

// call returns a stream on which the hub has taken the pass of the newest secret that it serves, or nil.
func (l *handoverLink) call(ctx context.Context, hub peer.ID) network.Stream {
	for _, secret := range l.member.keys.Load().secrets {
		if s := l.node.call(ctx, hub, handoverProtocol, secret.Key); s != nil {
			return s
		}
	}
	return nil
}
