package node

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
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
	// Host is a libp2p host to use in place of one that the node makes, so Listen and
	// LAN must not be set. The node never closes it, and hangs up on none of its peers.
	// If it runs gossipsub already, give that as PubSub: see [libp2p.Config].
	Host   host.Host
	PubSub *pubsub.PubSub
	// NoIP leaves out libp2p, so that the node binds no port. The fields above, but
	// for Dir, must then not be set.
	NoIP bool

	// Radio is the LoRa radio, if there is one.
	Radio Radio

	// Links are transports of your own, which [Node.Run] runs, so each Open needs new
	// ones. They may name their peers in any way, and carry strangers too: the node seals
	// each frame under the crew's secret, which takes 32 bytes of a MaxFrame of at least 64.
	// A Medium may be shared or point to point, but not a Radio. Point to point, it is
	// enough that one of two members knows of the other.
	//
	// If one's Run ends, the node carries on without it: see [LinkStatus].
	Links []transport.Transport

	// Bridges bring in guests, at most one for each network. [Node.Run] runs them.
	Bridges []bridge.Bridge

	// Interval is the time between beacons, from one second. The default is a
	// minute, or two while still. A shortage of airtime stretches it.
	Interval time.Duration
	// Offline leaves out every link, whatever else is set, so that the node binds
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
	// Foreign, if set, is another MeshCore node that shares the radio, such as a bridge.
	Foreign lora.Foreign
}

// check finds the mistakes that show without opening anything.
func (c Config) check() error {
	switch {
	case c.Interval != 0 && c.Interval < time.Second:
		return fmt.Errorf("the interval is %s, and the least is 1s", c.Interval)
	case c.NoIP && !c.Offline && (len(c.Listen)+len(c.Peers) > 0 || c.LAN || c.Host != nil || c.PubSub != nil):
		return errors.New("NoIP leaves out libp2p, so Listen, Peers, LAN, Host and PubSub must not be set")
	}
	return checkBridges(c.Bridges)
}

// withDefaults fills in what the config leaves to the invite.
func (c Config) withDefaults(inv Invite) Config {
	if len(c.Peers) == 0 {
		c.Peers = inv.Hubs
	}
	c.Radio.LoRa = cmp.Or(c.Radio.LoRa, inv.LoRa)
	c.Radio.Region = cmp.Or(c.Radio.Region, inv.Region)
	c.Radio.HashSize = cmp.Or(c.Radio.HashSize, inv.HashSize)
	if c.Offline {
		c.Bridges = nil
	}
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
