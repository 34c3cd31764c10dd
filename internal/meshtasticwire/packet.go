package meshtasticwire

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// NodeNum is a radio's address.
type NodeNum uint32

// Broadcast addresses every radio on a channel.
const Broadcast NodeNum = math.MaxUint32

// ID returns the address as the apps show it, such as "!1234abcd".
func (n NodeNum) ID() string { return fmt.Sprintf("!%08x", uint32(n)) }

// IsRadio reports whether the address can be that of one radio.
func (n NodeNum) IsRadio() bool { return n != 0 && n != Broadcast }

// ParseID returns the address of the one radio that has an ID.
func ParseID(id string) (NodeNum, error) {
	number, _ := strconv.ParseUint(strings.TrimPrefix(id, "!"), 16, 32)
	if n := NodeNum(number); n.IsRadio() && n.ID() == id {
		return n, nil
	}
	return 0, fmt.Errorf("%q is not a Meshtastic radio's ID", id)
}

// Packet is what travels on the mesh. Its times, and those of its payloads, are in Unix seconds.
type Packet struct {
	From NodeNum `pb:"1,fixed"`
	To   NodeNum `pb:"2,fixed"`
	// Channel is an index among the channels of the client's radio, if Decoded is set and PKIEncrypted is not.
	Channel uint32 `pb:"3"`
	// Decoded is nil if the radio has no key for the packet.
	Decoded  *Data  `pb:"4"`
	ID       uint32 `pb:"6,fixed"`
	RxTime   uint32 `pb:"7,fixed"`
	HopLimit uint32 `pb:"9"`
	WantAck  bool   `pb:"10"`
	Priority uint32 `pb:"11"`
	RxRSSI   int32  `pb:"12"`
	ViaMQTT  bool   `pb:"14"`
	// PKIEncrypted means that it came under the two radios' own keys, which needs no channel.
	PKIEncrypted bool `pb:"17"`
}

// AlertPriority puts a packet ahead of all but acks in a radio's queue.
const AlertPriority = 110

// Data is a packet's content.
type Data struct {
	PortNum      Port   `pb:"1"`
	Payload      []byte `pb:"2"`
	WantResponse bool   `pb:"3"`
	// RequestID is the packet that this one answers.
	RequestID uint32 `pb:"6,fixed"`
	// Emoji is not zero in a text that is a reaction to another.
	Emoji uint32 `pb:"8,fixed"`
}

// Port says what a payload is.
type Port uint32

// The ports. A text and an alert are bare UTF-8, and each other has the message of its name.
const (
	TextPort      Port = 1
	PositionPort  Port = 3
	UserPort      Port = 4
	RoutingPort   Port = 5
	WaypointPort  Port = 8
	AlertPort     Port = 11
	TelemetryPort Port = 67
)

// Bell, in a text, rings the radios that have a buzzer set up for it.
const Bell = "\a"

// UnitsPerDegree is the scale of a latitude or a longitude.
const UnitsPerDegree = 1e7

// Position is where a radio is, or last was.
type Position struct {
	LatitudeI  int32  `pb:"1,fixed"`
	LongitudeI int32  `pb:"2,fixed"`
	Altitude   *int32 `pb:"3"` // metres above sea level
	// Timestamp is when the fix was made. Most radios leave it out.
	Timestamp     uint32 `pb:"7,fixed"`
	PrecisionBits uint32 `pb:"23"`
}

// User is what a radio says of its owner.
type User struct {
	LongName string `pb:"2"`
}

// Routing is an ack, or the reason for none.
type Routing struct {
	ErrorReason Reason `pb:"3"`
}

// Reason is why a packet failed.
type Reason uint32

// Some reasons.
const (
	NoError        Reason = 0
	Unconfirmed    Reason = 5
	Undecryptable  Reason = 6
	DutyCycle      Reason = 9
	TheyLackOurKey Reason = 35
	RateLimited    Reason = 38
	WeLackTheirKey Reason = 39
)

// Waypoint is a named place. It replaces the one with the same ID.
type Waypoint struct {
	ID         uint32 `pb:"1"`
	LatitudeI  int32  `pb:"2,fixed"`
	LongitudeI int32  `pb:"3,fixed"`
	// Expire is zero for never. The apps delete a waypoint by giving it a time long past.
	Expire      uint32 `pb:"4"`
	Name        string `pb:"6"`
	Description string `pb:"7"`
}

// Telemetry is a radio's readings.
type Telemetry struct {
	DeviceMetrics DeviceMetrics `pb:"2"`
}

// DeviceMetrics are a radio's readings of itself.
type DeviceMetrics struct {
	// BatteryLevel is a percentage, or 101 on external power.
	BatteryLevel *uint32 `pb:"1"`
}
