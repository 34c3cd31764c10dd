package libp2p

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"

	"github.com/posse-mesh/posse/internal/ctxtime"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/hubstate"
	"github.com/posse-mesh/posse/internal/topicname"
)

// diskRetry is how many ticks pass before what failed on the disk is tried again.
const diskRetry = 30

// HubConfig describes a [Hub].
type HubConfig struct {
	// Topics are those of the crews to serve, each from [Topic]. The hub follows
	// a crew's handovers from there, on the signature of a lead.
	Topics []string
	// Leads names, for some of Topics, the lead to trust: by its pin, which is 24 hex
	// digits. For the others the hub trusts the first that a member tells it of.
	Leads map[string]string
	// Key is the libp2p identity. It is part of the hub's address, so keep it
	// across restarts. If it is nil, one is made up.
	Key ed25519.PrivateKey
	// Listen lists TCP, QUIC and plain WebSocket addresses. The default is a
	// free TCP port on loopback alone.
	Listen []multiaddr.Multiaddr
	// Peers are other hubs to stay connected to. Each ends in /p2p/ID.
	Peers []multiaddr.Multiaddr
	// MailDir is a directory of the hub's own, in which it keeps sealed mail for
	// members who are away. MailBytes is how much it keeps for each crew: past
	// that the oldest goes. With no MailBytes it keeps none.
	MailDir   string
	MailBytes int64
	// StateDir is where the hub saves how far it has followed each crew. The default is
	// MailDir. With neither, it begins from Topics at each start.
	StateDir string
	// Logger is told when a member comes or goes, and if this machine hinders
	// us. Nil means [slog.Default].
	Logger *slog.Logger
}

func (cfg HubConfig) check() error {
	if len(cfg.Topics) == 0 {
		return errors.New("a hub needs a topic to forward")
	}
	if cfg.MailBytes < 0 {
		return fmt.Errorf("MailBytes is %d, and cannot be negative", cfg.MailBytes)
	}
	if cfg.MailBytes > 0 && cfg.MailDir == "" {
		return errors.New("MailBytes needs a MailDir")
	}
	if _, err := cfg.crews(); err != nil {
		return err
	}
	_, err := groupPeers(cfg.Peers)
	return err
}

// crews returns the topics, each with the lead who is named for it or the zero Pin.
func (cfg HubConfig) crews() (map[handover.Topic]handover.Pin, error) {
	for name := range cfg.Leads {
		if !slices.Contains(cfg.Topics, name) {
			return nil, fmt.Errorf("a lead is named for %q, which is not among the topics", name)
		}
	}
	crews := map[handover.Topic]handover.Pin{}
	for _, name := range cfg.Topics {
		topic, err := topicname.Parse(name)
		var lead handover.Pin
		if text, named := cfg.Leads[name]; named && err == nil {
			lead, err = hubstate.ParseLead(text)
		}
		if err != nil {
			return nil, err
		}
		crews[topic] = lead
	}
	return crews, nil
}

// CheckTopic says why topic cannot have come from [Topic], or returns nil.
func CheckTopic(topic string) error {
	_, err := topicname.Parse(topic)
	return err
}

// Hub forwards frames between members that cannot reach each other, and can keep
// mail for those who are not up together. It can read neither, yet takes only
// what a member made, and that only once.
type Hub struct {
	node *node
	*services
}

// services are what a hub does for its crews, which [Hub.Reconfigure] changes.
type services struct {
	mu     sync.Mutex // held through each change of the configuration, and each report
	state  *hubstate.Crews
	relays map[handover.Topic]*relay
	mail   hubMail
}

// NewHub returns a Hub that has bound its addresses. Run or Close it.
func NewHub(cfg HubConfig) (*Hub, error) { return newHub(cfg, defaultTiming) }

func newHub(cfg HubConfig, timing timing) (*Hub, error) {
	if err := cfg.check(); err != nil {
		return nil, fmt.Errorf("libp2p: %w", err)
	}
	n, err := newNode(nodeConfig{
		key: cfg.Key, listen: cfg.Listen, topics: cfg.Topics, mesh: hubMesh(), timing: timing, logger: cfg.Logger,
	})
	if err != nil {
		return nil, fmt.Errorf("libp2p: %w", err)
	}
	h := &Hub{node: n, services: &services{state: hubstate.New(n.logger), relays: map[handover.Topic]*relay{}}}
	n.undo = append(n.undo, func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		return h.closeMail()
	})
	stop := h.serveHandovers()
	n.undo = append(n.undo, func() error { stop(); return nil })
	if err := h.Reconfigure(cfg); err != nil {
		return nil, errors.Join(err, n.close())
	}
	return h, nil
}

// Reconfigure makes h follow cfg, apart from its Key and Logger. It hangs up only on the
// crews and peers that cfg no longer names, and on those who came by a QUIC address that has
// gone. If cfg is wrong, or one of its new addresses cannot be bound, nothing changes.
func (h *Hub) Reconfigure(cfg HubConfig) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.reconfigure(cfg); err != nil {
		return fmt.Errorf("libp2p: %w", err)
	}
	return nil
}

func (h *Hub) reconfigure(cfg HubConfig) error {
	if h.node.life.Err() != nil {
		return errors.New("the hub is closed")
	}
	if err := cfg.check(); err != nil {
		return err
	}
	if err := h.node.listeners.set(h.node.host, cfg.Listen); err != nil {
		return err
	}
	h.setMail(cfg.MailDir, cfg.MailBytes)
	gone, err := h.node.dialer.configure(cfg.Peers)
	for _, p := range gone {
		go hangUp(h.node.host.Network(), p) // Closing a dead link can be slow.
	}
	crews, _ := cfg.crews() // check has passed them.
	h.state.Configure(cmp.Or(cfg.StateDir, cfg.MailDir), crews)
	err = errors.Join(err, h.setTopics())
	h.sweepMail()
	for _, r := range h.relays { // There may be a new topic for its members, or another lead.
		r.askAgain()
	}
	return err
}

// retryDisk waits out a disk that was full or missing, until ctx ends.
func (h *Hub) retryDisk(ctx context.Context) {
	for ctxtime.Sleep(ctx, diskRetry*h.node.timing.tick) {
		h.mu.Lock()
		h.state.Save()
		h.openMail()
		h.sweepMail()
		h.mu.Unlock()
	}
}

// Run serves until ctx ends or h is closed, and leaves h closed. It returns
// what Close does.
func (h *Hub) Run(ctx context.Context) error {
	h.node.run(ctx, h.logMembers, h.retryDisk)
	return h.Close()
}

// ID returns the identity that ends each of our addresses.
func (h *Hub) ID() peer.ID { return h.node.host.ID() }

// Addrs returns the addresses at which others can dial us, each with /p2p/.
// Loopback comes last.
func (h *Hub) Addrs() []multiaddr.Multiaddr { return h.node.addrs() }

// Status reports on peers and traffic, for all topics together.
func (h *Hub) Status() Status { return h.node.status() }

// Close frees the addresses, and ends Run. It may be called more than once.
func (h *Hub) Close() error { return h.node.close() }
