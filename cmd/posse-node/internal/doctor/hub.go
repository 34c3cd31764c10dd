package doctor

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/hubdir"
	"github.com/posse-mesh/posse/transport/libp2p"
)

// nearlyFull is the share of its quota from which a crew's mail is said to be full.
const nearlyFull = 0.9

// HubSetup is a hub's directory, and what its hub.toml asks for.
type HubSetup struct {
	Dir      hubdir.Dir
	Config   libp2p.HubConfig
	Announce []multiaddr.Multiaddr
	Metrics  string
	// Unreadable says why hub.toml cannot be used, if that is so.
	Unreadable error
}

// Hub judges a hub: by what it says if it runs, and otherwise by trying its addresses and its peers.
func Hub(ctx context.Context, setup HubSetup) []Finding {
	var f findings
	s, err := setup.Dir.Status(ctx, setup.Config.Topics)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch {
	case err != nil:
		f.add("hub", Problem, "%v", err)
	case s.Running:
		f.add("hub", OK, "running")
		f.reach(ctx, s, setup.Announce)
		f.crews(s)
		f.peers(s.Peers)
		f.warnings("settings", s.Warnings)
	default:
		f.add("hub", Warning, "it is not running. Start it with `posse-node relay`.")
		f.stoppedHub(ctx, setup, s)
	}
	if setup.Unreadable != nil {
		f.add("settings", Problem, "%v", setup.Unreadable)
	}
	if _, err := setup.Dir.ReadKey(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.add("data", Problem, "%v", err)
	}
	if s.MailError != nil {
		f.add("mail", Problem, "%s. Free some space, or move %s aside while the hub is stopped: members will fill it again.", *s.MailError, setup.Dir.Mail())
	}
	if err := tryWriting(string(setup.Dir)); err != nil {
		f.add("disk", Problem, "the hub can forward, but cannot keep mail or save handovers: %v. Free some space, or make the directory writable.", err)
	}
	return f
}

// reach dials each address that a running hub announces, as a member would.
func (f *findings) reach(ctx context.Context, s api.Hub, announce []multiaddr.Multiaddr) {
	found := len(*f)
	for _, text := range s.Addrs {
		addr, _ := multiaddr.NewMultiaddr(text) // The hub has just written it.
		if where, _ := peer.SplitAddr(addr); multiaddr.Contains(announce, where) {
			f.announced(probePeers(ctx, currentTopics(s), []multiaddr.Multiaddr{addr})[0])
		} else if len(*f) == found && !manet.IsIPLoopback(addr) {
			f.add("address", OK, "%s", addr)
		}
	}
	if len(*f) == found {
		f.add("address", Warning, "only this machine can reach the hub. Listen on /ip4/0.0.0.0/tcp/4001, or behind a web proxy set `announce`.")
	}
}

func currentTopics(s api.Hub) (topics []string) {
	for _, crew := range s.Crews {
		topics = append(topics, crew.Topic)
	}
	return topics
}

func (f *findings) announced(p api.Peer) {
	if p.Up {
		f.add("address", OK, "%s leads to the hub", p.Addrs[0])
	} else { // It is no problem for certain: some routers do not turn a connection back inside.
		f.add("address", Warning, "%s does not lead to the hub from here: %s. Check the name, the firewall, and any port forward or proxy.", p.Addrs[0], text(p.Error))
	}
}

func (f *findings) crews(s api.Hub) {
	for _, crew := range s.Crews {
		stored := humanize.IBytes(uint64(crew.MailBytes))
		if crew.Members == 0 {
			f.add("crew", Warning, "%s: nobody is connected. Members need the hub's address in --peer or in their invite, and a way through the firewall.", crew.Topic)
		} else {
			f.add("crew", OK, "%s: %d connected, %s of mail", crew.Topic, crew.Members, stored)
		}
		if quota := s.MailQuotaBytes; quota != nil && *quota > 0 && float64(crew.MailBytes) >= nearlyFull*float64(*quota) {
			f.add("mail", Warning, "%s has %s, and past its quota the oldest goes. Raise `mail` if members are away for long.", crew.Topic, stored)
		}
	}
}

func (f *findings) stoppedHub(ctx context.Context, setup HubSetup, s api.Hub) {
	cfg := setup.Config
	if setup.Unreadable != nil {
		return
	}
	if len(cfg.Topics) == 0 || len(cfg.Listen) == 0 {
		f.add("settings", Warning, "%s does not give both `for` and `listen`, so relay needs flags, and the addresses and peers are not tried", setup.Dir.Settings())
		return
	}
	if err := tryListening(cfg, setup.Metrics); err != nil {
		f.add("address", Problem, "%v", err)
	} else {
		f.add("address", OK, "each one can be listened on")
	}
	f.peers(probePeers(ctx, slices.Concat(cfg.Topics, currentTopics(s)), cfg.Peers))
}

func tryListening(cfg libp2p.HubConfig, metrics string) error {
	hub, err := libp2p.NewHub(libp2p.HubConfig{Topics: cfg.Topics, Listen: cfg.Listen, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	defer hub.Close()
	if metrics == "" {
		return nil
	}
	listener, err := net.Listen("tcp", metrics)
	if err != nil {
		return err
	}
	return listener.Close()
}
