package node

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Config describes a node. Only Dir is needed: the node then listens on loopback
// alone, and dials only the hubs of its invite.
type Config struct {
	// Dir is a directory that has been through [Init].
	Dir string

	// Listen lists libp2p multiaddrs, such as /ip4/0.0.0.0/tcp/4001. The default
	// is a free TCP port on loopback.
	Listen []string
	// Peers are multiaddrs of members and hubs to stay connected to, each ending
	// in /p2p/ID. The default is the invite's hubs.
	Peers []string
	// LAN listens on all interfaces, and finds the crew's nodes by mDNS.
	LAN bool
	// Radio is the LoRa radio, if there is one.
	Radio Radio

	// Interval is the time between beacons, from one second. The default is a
	// minute, or two while still. A shortage of airtime stretches it.
	Interval time.Duration
	// Offline leaves out both links, whatever else is set, so that the node binds
	// no port and sends nothing. It is for reading or importing into a directory.
	Offline bool
	// Logger is told of faults as they come and go. The default is [slog.Default].
	Logger *slog.Logger
}

// Radio describes a MeshCore radio. It may be absent when the node starts.
type Radio struct {
	// Where is a serial port, kiss+tcp://HOST:PORT or companion+tcp://HOST:PORT.
	// If it is empty there is no radio.
	Where string
	// LoRa is the modulation: see [meshcore.ParseSettings]. The default is the
	// invite's. With neither, a companion keeps its own, and a KISS modem is refused.
	LoRa meshcore.Settings
	// PowerDBm is the transmit power. Nil leaves the radio its own.
	PowerDBm *int
	// Duty is the share of any rolling hour that we may be on air, up to 1. The
	// default is 0.1, or the band's legal limit if that is lower.
	Duty float64
	// MaxHops is the hop count below which we relay, up to 15. Zero means 3, and a
	// negative number that we never do.
	MaxHops int
	// Region confines our floods to the stock repeaters that allow it. The default
	// is the invite's, or none.
	Region string
	// HashSize is how many bytes name each relay in our floods, from 1 to 3. The
	// default is the invite's, or 1.
	HashSize int
}

// withDefaults fills in what the config leaves to the invite.
func (c Config) withDefaults(inv Invite) Config {
	if len(c.Peers) == 0 {
		c.Peers = inv.Hubs
	}
	c.Radio.LoRa = cmp.Or(c.Radio.LoRa, inv.LoRa)
	c.Radio.Region = cmp.Or(c.Radio.Region, inv.Region)
	c.Radio.HashSize = cmp.Or(c.Radio.HashSize, inv.HashSize)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c
}

func parseAddrs(what string, texts []string) ([]multiaddr.Multiaddr, error) {
	var addrs []multiaddr.Multiaddr
	for _, text := range texts {
		addr, err := multiaddr.NewMultiaddr(text)
		if err != nil {
			return nil, invalid(fmt.Errorf("%s: %w", what, err))
		}
		addrs = append(addrs, addr)
	}
	return addrs, nil
}

// parsePeers is parseAddrs for addresses to dial.
func parsePeers(what string, texts []string) ([]multiaddr.Multiaddr, error) {
	addrs, err := parseAddrs(what, texts)
	for _, addr := range addrs {
		if where, id := peer.SplitAddr(addr); len(where) == 0 || id == "" {
			return nil, invalid(fmt.Errorf("%s %q is not an address that ends in /p2p/ID", what, addr))
		}
	}
	return addrs, err
}
