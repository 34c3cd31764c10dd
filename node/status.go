package node

import (
	"cmp"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
	"github.com/posse-mesh/posse/transport/lora"
)

// Status is how a node is doing.
type Status struct {
	// Name is the one given to [Init], and ID is our [Person.ID].
	Name, ID string
	// Topic is [Invite.Topic], under the current secret.
	Topic string
	// Operation is the name of the current one.
	Operation string
	// Addrs are the multiaddrs at which others can dial us, each with /p2p/.
	Addrs []string

	// IP is zero, and Radio nil, if there is no such link.
	IP    IPStatus
	Radio *RadioStatus
	// Links has one for each of [Config.Links], unless the node is offline.
	Links []LinkStatus
	// Bridges has one for each of [Config.Bridges], unless the node is offline. BridgedBy
	// names the members who are known to bridge to each network, ourselves included.
	Bridges   []BridgeStatus
	BridgedBy map[bridge.Network][]string
	// RadioWarnings are sentences for a person, about the radio, its settings and its saved state.
	RadioWarnings []string
	// Sync counts the messages stored, pending and dropped, on all links.
	Sync mvds.Stats
	// StoreErr is why the latest write to the disk failed, or nil if it did not.
	StoreErr error
	// Warnings are sentences for a person, about handovers that we do not follow, damaged data, wrong
	// clocks, links that have ended and guests who are kept waiting.
	Warnings []string
	// NeedsInvite means that the crew has changed its secret without us. The first of the Warnings then says how.
	NeedsInvite bool

	// Clashes counts signs of another node with our identity: beacons in our name,
	// or a tracker's, that we never made, and IP links that it took from us.
	// ClashAge is the age of the last. The cause is a cloned disk, a restored
	// backup or a forger.
	Clashes  int
	ClashAge *time.Duration

	// ClockPlausible says whether the machine's clock could be right.
	ClockPlausible bool
	// Date is what the node goes by: GPS time, or else the machine's, or else what
	// it has overheard. It is zero if the node does not know the date.
	Date time.Time
}

// IPStatus is the state of the libp2p link.
type IPStatus struct {
	libp2p.Status
	// Interval is the usual time between beacons.
	Interval time.Duration
}

// RadioStatus is the state of the LoRa link.
type RadioStatus struct {
	lora.Status
	// Interval is the usual time between beacons.
	Interval time.Duration
	// Slowed says why beacons are rarer than was asked. It is empty if they are not.
	Slowed string
}

// LinkStatus is the state of one of [Config.Links].
type LinkStatus struct {
	// Heard is when a member's frame last arrived, or zero.
	Heard time.Time
	// FramesIn counts the frames taken from members, FramesOut those given to the
	// transport, and Foreign those that arrived and that no member had sealed.
	FramesIn, FramesOut, Foreign uint64
	// Err is why the transport's Run has ended, or nil if it has not. It is not run again.
	Err error
}

// Status reports on the node. It does no I/O.
func (n *Node) Status() Status {
	s := Status{
		Name: n.identity.Name, StoreErr: n.storeErr(), ClockPlausible: beacons.Plausible(time.Now()),
	}
	if n.ip != nil {
		s.IP.Status = n.ip.Status()
		for _, addr := range n.ip.Addrs() {
			s.Addrs = append(s.Addrs, addr.String())
		}
	}
	for _, l := range n.own {
		s.Links = append(s.Links, LinkStatus(l.Status()))
	}
	for _, b := range n.cfg.Bridges {
		s.Bridges = append(s.Bridges, BridgeStatus{b.Medium().Network, b.Status()})
	}
	var secret [32]byte
	n.driver.Do(func() {
		s.ID, s.Sync, s.Date = n.member.TrackKey(0), n.member.Stats(), n.member.Date()
		secret, s.Operation = n.member.Keyring().Secret, n.member.Operation().Name
		s.Clashes, s.ClashAge = n.member.Clashes()
		s.Warnings, s.NeedsInvite = n.warnings(s.Sync), n.member.CutOff()
		s.BridgedBy = n.member.Bridges()
		if n.ip != nil {
			s.IP.Interval, _ = n.member.Interval(n.ip.id)
		}
		if n.radio != nil {
			every, stretched := n.member.Interval(n.radio.id)
			status := n.radio.Status()
			s.RadioWarnings = n.radio.Warnings()
			s.Radio = &RadioStatus{Status: status, Interval: every, Slowed: whySlowed(status.Stats, stretched)}
		}
	})
	s.Topic = libp2p.Topic(secret)
	s.Clashes += s.IP.Supplanted
	if age := time.Since(s.IP.SupplantedAt); s.IP.Supplanted > 0 && (s.ClashAge == nil || age < *s.ClashAge) {
		s.ClashAge = &age
	}
	return s
}

func whySlowed(s lora.FloodStats, stretched bool) string {
	switch {
	case s.Floor == transport.Urgent:
		return "the airtime budget is spent or unknown, and what is left is kept for an SOS"
	case s.Floor > transport.Live:
		return "the airtime budget is running out, and what is left is kept for texts and SOS"
	case !stretched:
		return ""
	case s.Load > 1:
		return "the channel is busy, or airtime is being used faster than the budget lasts"
	}
	return "at this modulation, the channel has no room for the whole crew to beacon that often"
}

func (n *Node) storeErr() error {
	return cmp.Or(n.driver.Err(), n.operation().recorder.err(), n.keyringCopy.err())
}
