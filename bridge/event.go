package bridge

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
)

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
