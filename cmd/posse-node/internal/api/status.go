package api

import (
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/transport/libp2p"
)

// Status is how a node is doing.
type Status struct {
	Name  string `json:"name"`
	ID    string `json:"id"`
	Topic string `json:"topic"`
	// User is who asked. Any but the owner gets no Topic, Addrs, Page, peers, CoTError or CalTopoError.
	User User `json:"user"`
	// Operation is the name of the current one.
	Operation string `json:"operation"`
	// NeedsInvite means that the crew has changed its secret without us. The first of the Warnings then says how.
	NeedsInvite bool `json:"needs_invite"`
	// Addrs are where other nodes can dial it, each with /p2p/.
	Addrs []string `json:"addrs"`
	// Page is the page's URL, with its token.
	Page string `json:"page"`
	// Radio is nil if none is configured, and so is GPS.
	Radio *Radio `json:"radio"`
	IP    IP     `json:"ip"`
	GPS   *GPS   `json:"gps"`
	Clock Clock  `json:"clock"`
	// Clashes counts the times that another node has used our id, and
	// ClashAgeS is the age of the last.
	Clashes   int      `json:"clashes"`
	ClashAgeS *float64 `json:"clash_age_s"`
	// StoreError says why nothing can be saved, if that is so.
	StoreError *string `json:"store_error"`
	// Warnings are sentences for a person, about handovers that the node does not follow, damaged data,
	// wrong clocks, guests who are kept waiting, and a fixed place that is far from the crew.
	Warnings []string `json:"warnings"`
	// Bridges are the node's own, and only its owner gets them. BridgedBy names the members known to bridge to each network.
	Bridges   []Bridge                    `json:"bridges"`
	BridgedBy map[bridge.Network][]string `json:"bridged_by"`
	// CoTError says why the feed for TAK is failing, if there is one and it is.
	CoTError *string `json:"cot_error"`
	// CalTopoError says why the last report to CalTopo failed, if it did.
	CalTopoError *string `json:"caltopo_error"`
}

// Radio is the state of the LoRa link.
type Radio struct {
	Up bool `json:"up"`
	// AirtimeS is what was used in the last hour, out of BudgetS.
	AirtimeS float64 `json:"airtime_s"`
	BudgetS  float64 `json:"budget_s"`
	// Error says why it is down, or why it does not transmit though it is up.
	Error *string `json:"error"`
	// Firmware and Settings are nil until it has been up.
	Firmware *string `json:"firmware"`
	Settings *string `json:"settings"`
	// HeardTime is when the crew was last heard on it.
	HeardTime *time.Time `json:"heard_time"`
	// IntervalS is the usual time between beacons.
	IntervalS float64 `json:"interval_s"`
	// Slowed says why that is longer than was asked, if it is.
	Slowed *string `json:"slowed"`
	// Warnings are sentences for a person, about the radio and its settings.
	Warnings []string `json:"warnings"`
	// Counts of packets: ours, the crew's, and other people's.
	Sent     uint64 `json:"sent"`
	Received uint64 `json:"received"`
	Foreign  uint64 `json:"foreign"`
}

// IP is the state of the libp2p link.
type IP struct {
	// Neighbours counts the members and hubs that are one hop away.
	Neighbours int `json:"neighbours"`
	// Peers are those that the node was told to dial.
	Peers []Peer `json:"peers"`
	// IntervalS is the usual time between beacons.
	IntervalS float64 `json:"interval_s"`
}

// Peer is the state of one configured peer.
type Peer struct {
	Addrs []string `json:"addrs"`
	Up    bool     `json:"up"`
	Error *string  `json:"error"`
}

// PeerOf gives a peer's status in the API's form.
func PeerOf(p libp2p.PeerStatus) Peer {
	peer := Peer{Up: p.Up}
	for _, addr := range p.Addrs {
		peer.Addrs = append(peer.Addrs, addr.String())
	}
	if p.Err != nil {
		peer.Error = new(p.Err.Error())
	}
	return peer
}

// GPS is the state of the node's source of positions.
type GPS struct {
	// Kind is "gpsd", "serial", "replay" or "fixed".
	Kind string `json:"kind"`
	// Connected says that valid lines are coming, with or without a fix.
	Connected bool       `json:"connected"`
	Error     *string    `json:"error"`
	FixTime   *time.Time `json:"fix_time"`
	BadLines  int        `json:"bad_lines"`
	// WrongDate says that the receiver's date has needed correcting.
	WrongDate bool `json:"wrong_date"`
}

// Clock is what the node knows of the time.
type Clock struct {
	// Machine is the machine's clock, right or wrong.
	Machine time.Time `json:"machine"`
	// Date is what the node goes by: GPS time if it has had any, or else the
	// machine's. It is nil if neither can be believed.
	Date *time.Time `json:"date"`
}

// BridgeOf gives a bridge's status in the API's form.
func BridgeOf(network bridge.Network, s bridge.Status) Bridge {
	b := Bridge{Network: network, Warnings: append([]string{}, s.Warnings...)}
	if s.Err != nil {
		b.Error = new(s.Err.Error())
	}
	return b
}
