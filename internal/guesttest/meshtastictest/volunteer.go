package meshtastictest

import (
	"math"
	"slices"

	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

// Volunteer is a person with a stock radio, who sends on its primary channel. The radio acks
// direct texts, and answers a request for its position with the last that it sent.
type Volunteer struct {
	station
	name     string
	position []byte
	heard    map[wire.Port][]string
}

// Volunteer adds a volunteer who has scanned the link, and has sent nothing yet.
func (m *Mesh) Volunteer(name, link string) *Volunteer {
	v := &Volunteer{name: name, heard: map[wire.Port][]string{}}
	m.join(&v.station, link, v.hear)
	return v
}

// SendName tells all the volunteer's name.
func (v *Volunteer) SendName() {
	v.send(wire.Broadcast, wire.UserPort, wire.Marshal(wire.User{LongName: v.name}))
}

// SendPosition tells all an exact position, without the time of its fix.
func (v *Volunteer) SendPosition(lat, lon float64) {
	v.send(wire.Broadcast, wire.PositionPort, wire.Marshal(wire.Position{LatitudeI: units(lat), LongitudeI: units(lon), PrecisionBits: wire.Exact}))
}

// SendText sends a text to all.
func (v *Volunteer) SendText(text string) { v.send(wire.Broadcast, wire.TextPort, []byte(text)) }

// SendTextTo sends a text to one radio.
func (v *Volunteer) SendTextTo(r *Radio, text string) { v.send(r.num, wire.TextPort, []byte(text)) }

// SendBell sends a text that ends in the bell to all.
func (v *Volunteer) SendBell(text string) { v.SendText(text + wire.Bell) }

// SendWaypoint sets a waypoint, or moves the one with that id.
func (v *Volunteer) SendWaypoint(id uint32, name string, lat, lon float64) {
	v.send(wire.Broadcast, wire.WaypointPort, wire.Marshal(wire.Waypoint{ID: id, Name: name, LatitudeI: units(lat), LongitudeI: units(lon)}))
}

// Texts returns the texts received, direct or not, in order and with any bell ("\a") left in.
func (v *Volunteer) Texts() []string { return v.received(wire.TextPort) }

// Alerts returns the alerts received, in order.
func (v *Volunteer) Alerts() []string { return v.received(wire.AlertPort) }

func (v *Volunteer) received(port wire.Port) []string {
	v.mesh.mu.Lock()
	defer v.mesh.mu.Unlock()
	return slices.Clone(v.heard[port])
}

func (v *Volunteer) send(to wire.NodeNum, port wire.Port, payload []byte) {
	v.mesh.mu.Lock()
	defer v.mesh.mu.Unlock()
	if port == wire.PositionPort {
		v.position = payload
	}
	v.transmit(wire.Packet{To: to, Decoded: &wire.Data{PortNum: port, Payload: payload}})
}

func (v *Volunteer) hear(p wire.Packet) {
	switch d := p.Decoded; {
	case d.PortNum == wire.TextPort, d.PortNum == wire.AlertPort:
		v.heard[d.PortNum] = append(v.heard[d.PortNum], string(d.Payload))
	case d.PortNum == wire.PositionPort && d.WantResponse && v.position != nil:
		v.transmit(wire.Packet{To: p.From, Channel: p.Channel, Decoded: &wire.Data{PortNum: d.PortNum, Payload: v.position, RequestID: p.ID}})
	}
}

func units(degrees float64) int32 { return int32(math.Round(degrees * wire.UnitsPerDegree)) }
