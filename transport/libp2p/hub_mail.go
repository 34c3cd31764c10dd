package libp2p

import (
	"context"
	"fmt"
	"io"

	"github.com/libp2p/go-libp2p/core/network"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/mail"
	"github.com/posse-mesh/posse/internal/topicname"
)

// hubMail is the mail that a hub has been asked to keep. The hub's lock guards it.
type hubMail struct {
	dir   string // empty if none is wanted
	quota int64

	server *mail.Server // nil unless it is open
	stop   func()
	err    error // why it is not
}

// MailErr says why mail cannot be kept, for all crews or for one, or returns nil. The hub
// forwards regardless. It tries twice a minute to open a directory that it could not,
// and a crew's fault lasts until a write for that crew has worked.
func (h *Hub) MailErr() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mail.server == nil {
		return h.mail.err
	}
	for _, c := range h.node.crews.current() {
		if err := h.mail.server.Err(c.String()); err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
	}
	return nil
}

func (h *Hub) mailBytes(topic string) int64 {
	if h.mail.server == nil {
		return 0
	}
	return h.mail.server.Bytes(topic)
}

func (h *Hub) setMail(dir string, quota int64) {
	if quota == 0 {
		dir = ""
	}
	if dir != h.mail.dir {
		if err := h.closeMail(); err != nil {
			h.node.logger.Warn("the mail did not close cleanly", "err", err)
		}
	}
	h.mail.dir, h.mail.quota = dir, quota
	if h.mail.server != nil {
		h.mail.server.SetQuota(quota)
	}
	h.openMail()
}

// openMail opens the mail, if it is wanted and not yet open.
func (h *Hub) openMail() {
	m, logger := &h.mail, h.node.logger
	if m.dir == "" || m.server != nil {
		return
	}
	server, err := mail.OpenServer(m.dir, m.quota, logger)
	switch {
	case err != nil && m.err == nil:
		logger.Error("cannot open the mail, so frames are forwarded but none is kept", "err", err)
	case err == nil && m.err != nil:
		logger.Info("the mail is open again")
	}
	if m.err = err; err != nil {
		return
	}
	m.server, m.stop = server, h.node.serveMail(server.Serve)
}

// deleteMail deletes what is kept under a topic, unless that is some crew's current one.
func (h *Hub) deleteMail(topic handover.Topic) {
	if r := h.relays[topic]; h.mail.server == nil || r != nil && !r.former() {
		return
	}
	if err := h.mail.server.Delete(topicname.Of(topic)); err != nil {
		h.node.logger.Warn("cannot delete the mail of a former topic", "topic", topicname.Of(topic), "err", err)
	}
}

// sweepMail deletes what a crash, or a time with mail turned off, has left under former topics.
func (h *Hub) sweepMail() {
	for topic := range h.relays {
		h.deleteMail(topic)
	}
}

// serveMail offers mail under the current topics. serve is called as a desk's is.
func (n *node) serveMail(serve func(ctx context.Context, topic, member string, conn io.ReadWriteCloser) error) (stop func()) {
	d := &desk{
		node:  n,
		hours: func(c *crew) context.Context { return c.term.Load().Context },
		serve: func(ctx context.Context, c *crew, s network.Stream) {
			_ = serve(ctx, c.String(), s.Conn().RemotePeer().String(), abruptStream{s}) // Whatever went wrong, the member will call again.
		},
	}
	return d.offer(mailProtocol)
}

func (h *Hub) closeMail() error {
	m := h.mail
	h.mail = hubMail{}
	if m.server == nil {
		return nil
	}
	m.stop()
	return m.server.Close()
}
