package libp2p

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-msgio"

	"github.com/posse-mesh/posse/internal/handover"
)

var errNotNow = errors.New("the report cannot be taken now")

// serveHandovers takes reports under every topic, the former ones too.
func (h *Hub) serveHandovers() (stop func()) {
	d := &desk{node: h.node, hours: func(c *crew) context.Context { return c.life }, serve: h.serveReport}
	return d.offer(handoverProtocol)
}

// serveReport answers one report, and then holds the stream to ask for the next.
func (h *Hub) serveReport(_ context.Context, c *crew, s network.Stream) {
	if s.SetDeadline(time.Now().Add(reportPatience*h.node.timing.dial)) != nil {
		return
	}
	report, err := msgio.NewVarintReaderSize(s, handover.MaxReport).ReadMsg()
	if err != nil {
		return
	}
	reply, valid, err := h.takeReport(handover.Topic(c.gate.crew), s.Conn().RemotePeer(), report)
	if err != nil {
		return
	}
	if _, err := s.Write(appendFrame(nil, reply)); err != nil || s.SetDeadline(time.Time{}) != nil {
		return
	}
	defer context.AfterFunc(valid, func() { _, _ = s.Write([]byte{askAgain}) })()
	_, _ = io.ReadFull(s, make([]byte, 1)) // Nothing more comes but the stream's end.
}

// takeReport returns the reply to a report, and what ends when that reply is out of date.
func (h *Hub) takeReport(under handover.Topic, from peer.ID, report []byte) (reply []byte, valid context.Context, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.relays[under]
	if r == nil || h.node.life.Err() != nil || !r.reports.take(from, len(report)) {
		return nil, nil, errNotNow
	}
	valid = r.replies.Context
	reply, left, err := h.state.Take(under, report)
	if err != nil {
		h.node.refuse(DropMalformed, from)
		return nil, nil, err
	}
	if err := h.setTopics(); err != nil && h.node.life.Err() == nil {
		h.node.logger.Error("cannot forward all of a crew's topics", "err", err)
	}
	for _, was := range left {
		h.deleteMail(was.Current)
		for _, topic := range append(was.Former, was.Current) {
			if r := h.relays[topic]; r != nil {
				r.askAgain()
			}
		}
	}
	return reply, valid, nil
}
