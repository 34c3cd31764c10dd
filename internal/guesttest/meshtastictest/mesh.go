// Package meshtastictest is a fake Meshtastic mesh, in which all hear each other and nothing is lost.
//
//	mesh := meshtastictest.NewMesh(t)
//	address := mesh.Radio(link).Listen() // for a bridge: tcp://127.0.0.1:PORT
//	ann := mesh.Volunteer("Ann", link)
//	ann.SendName()
//	ann.SendPosition(46.55, 7.98)
//	texts := ann.Texts()
//
// A link is a channel link, or "" for a radio as it is sold. Stations share a channel if they agree on
// its key and name, whatever their LoRa settings. All know each other's public keys. Methods may be
// called from any goroutine.
package meshtastictest

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

// Mesh is the air between radios and volunteers.
type Mesh struct {
	t testing.TB

	// mu guards the mesh and all that is on it.
	mu       sync.Mutex
	stations []*station
	lastID   uint32
}

// NewMesh returns an empty mesh, which ends with the test.
func NewMesh(t testing.TB) *Mesh { return &Mesh{t: t} }

// station is what a radio and a volunteer have in common.
type station struct {
	mesh     *Mesh
	num      wire.NodeNum
	channels []wire.ChannelSettings
	lora     wire.LoRa
	receive  func(wire.Packet)
}

func (m *Mesh) join(s *station, link string, receive func(wire.Packet)) {
	*s = station{
		mesh: m, receive: receive,
		channels: []wire.ChannelSettings{{PSK: []byte{1}, ModuleSettings: &wire.ModuleSettings{PositionPrecision: 13}}},
		lora:     wire.LoRa{UsePreset: true, Region: wire.US, HopLimit: 3, TxEnabled: true},
	}
	if link != "" {
		s.Scan(link)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.num = 0x1234ab01 + wire.NodeNum(len(m.stations))
	m.stations = append(m.stations, s)
}

// ID returns the address as the apps show it, such as "!1234ab01".
func (s *station) ID() string { return s.num.ID() }

// Scan replaces the channels with those of a link, and the LoRa settings if it has them.
// A client is not told.
func (s *station) Scan(link string) {
	set, err := wire.ParseLink(link)
	require.NoError(s.mesh.t, err)
	s.mesh.mu.Lock()
	defer s.mesh.mu.Unlock()
	s.channels, s.lora = set.Settings, *cmp.Or(set.LoRaConfig, &s.lora)
}

// transmit hands a packet to those who can read it, and reports whether there were any.
// A text for one station needs no channel, and is acked.
func (s *station) transmit(p wire.Packet) (heard bool) {
	if int(p.Channel) >= len(s.channels) {
		return false
	}
	s.mesh.lastID++
	channel := s.channels[p.Channel]
	p.From, p.ID, p.RxTime, p.RxRSSI = s.num, cmp.Or(p.ID, s.mesh.lastID), uint32(time.Now().Unix()), -90
	p.PKIEncrypted = p.To != wire.Broadcast && p.Decoded.PortNum == wire.TextPort
	for _, other := range s.mesh.stations {
		index := slices.IndexFunc(other.channels, func(c wire.ChannelSettings) bool {
			return p.PKIEncrypted || c.Name == channel.Name && bytes.Equal(c.PSK, channel.PSK)
		})
		if other == s || index < 0 || p.To != wire.Broadcast && p.To != other.num {
			continue
		}
		p.Channel, heard = uint32(index), true
		other.receive(p)
		if p.WantAck && p.To == other.num {
			s.receive(routing(other.num, p, wire.NoError))
		}
	}
	return heard
}

// routing returns an ack of p, or the reason for none.
func routing(from wire.NodeNum, p wire.Packet, reason wire.Reason) wire.Packet {
	payload := wire.Marshal(wire.Routing{ErrorReason: reason})
	return wire.Packet{From: from, To: p.From, Decoded: &wire.Data{PortNum: wire.RoutingPort, Payload: payload, RequestID: p.ID}}
}
