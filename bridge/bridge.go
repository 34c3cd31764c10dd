// Package bridge is the contract between a node and another network, whose people are
// the crew's guests.
//
// A [Bridge] only translates. The node admits and names guests, drops repeats and loops, limits
// rates, splits long texts, and takes turns with the other members who bridge the same network.
package bridge

import (
	"context"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Network is where a guest is.
type Network string

// The networks.
const (
	MeshCore   Network = "meshcore"
	Meshtastic Network = "meshtastic"
	TAK        Network = "tak"
)

var titles = map[Network]string{MeshCore: "MeshCore", Meshtastic: "Meshtastic", TAK: "TAK"}

// Title returns the network's name as its makers write it, or "" if it is unknown.
func (n Network) Title() string { return titles[n] }

// Label marks a name as a guest's, as in "Ann (TAK guest)", unless it is marked already or the network is unknown.
func (n Network) Label(name string) string {
	if mark := " (" + n.Title() + " guest)"; n.Title() != "" && !strings.Contains(name, mark) {
		return name + mark
	}
	return name
}

// Bridge carries positions, texts and calls from one network, and texts and calls to it.
// Its methods may be called from any goroutine.
type Bridge interface {
	// Medium describes the network.
	Medium() Medium
	// Run gives h what it hears until ctx ends. It rides out every fault, and is called once.
	Run(ctx context.Context, h Host)
	// Send returns nil once m has gone out and, if it is for one guest and the network can
	// tell, has arrived. Any other is tried again later. Several may be under way, one for each recipient.
	Send(ctx context.Context, m Message) error
	// Status does no I/O.
	Status() Status
}

// Medium is what never changes about a bridge.
type Medium struct {
	Network Network
	// MaxLine is the most bytes in a [Message.Line], from 100 up. Zero means that there is no limit.
	MaxLine int
	// Copies is how many times a message for all must be overheard from other members' bridges
	// for ours to leave it out. Zero means that bridges cannot hear each other.
	Copies int
}

// Status is how a bridge is doing.
type Status struct {
	// Err says why it carries nothing, if that is so.
	Err error
	// Warnings are sentences for a person, about its settings.
	Warnings []string
}

// Host is the node's side of a bridge. Its methods may be called from any goroutine.
type Host interface {
	// Hear takes all that is heard, repeats and other bridges' lines included. It reports whether the event
	// is on its way to the crew, which is when to ack it. One that is not may still go later: the node keeps the last
	// few of a guest who waits to be admitted, or who is over its rate.
	Hear(Event) bool
	// Contacts lists the admitted guests that this node has heard on the network. They outlast a restart.
	Contacts() []Contact
	// Keys change with the crew's secret, so ask each time.
	Keys() Keys
}

// Keys are derived one way from a node's secrets, and differ for each network.
type Keys struct {
	// Channel is the key of the guests' channel, which every member has.
	Channel [32]byte
	// Former are the last few keys that it had, which a removed member may know.
	Former [][32]byte
	// Own is this node's alone, and never changes.
	Own [32]byte
}

// Guest is someone on a bridge's network.
type Guest struct {
	// ID is what the network knows the guest by, in at most 128 bytes. It is empty if that is only the name.
	ID string
	// Name is the guest's own claim, in any bytes. It is empty if it is not known.
	Name string
}

// Contact is an admitted guest.
type Contact struct {
	Guest
	// PersonID is how the crew knows the guest. It is empty until the guest is on the map.
	PersonID string
	// Paired means that of all members' bridges, ours is the one to poll the guest.
	Paired bool
}

// Event is something heard of a guest. With only From set, it says that the guest is there.
type Event struct {
	From Guest
	// OnChannel means that it came under the key of the guests' channel, which admits the guest.
	OnChannel bool
	// Direct means that it was sent to this bridge alone.
	Direct bool
	// Self means that From is no guest, but the bridge's own radio as other bridges hear it.
	Self bool
	// Key tells the event from the guest's others. It is the same in each repeat, and at every
	// bridge. Only a text must have one.
	Key string
	// Time is when it was received. Zero means now.
	Time time.Time

	// Fix is where the guest is. Its Time is zero unless the network says when it was measured.
	Fix *beacons.Fix
	// BatteryPct is a level that came without a position.
	BatteryPct *float64
	// Text is for the crew, or for the one person whose ID is To. With a Call, it is that call's. Where
	// guests are known by name alone, another bridge's line is given as that name and the text after it.
	Text, To string
	Call     Call
	Marker   *Marker
}

// Call is a change in a guest's call for help.
type Call uint8

// The changes. Zero is none.
const (
	Raise Call = iota + 1
	Cancel
)

// Marker is a place that a guest has set, moved or deleted.
type Marker struct {
	// ID is what the network knows the place by.
	ID, Name, Note string
	beacons.Position
	Deleted bool
}
