package lora

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

var (
	secret = [32]byte{1}
	field  = meshcore.Settings{FrequencyHz: 869_618_000, BandwidthHz: 62_500, SF: 8, CR: 8}
)

// station is a flood with its handler, on a virtual clock of its own.
type station struct {
	*Flood
	t       testing.TB
	name    transport.PeerID
	cfg     FloodConfig
	duty    float64
	now     time.Duration
	out, in []transport.Frame
	room    transport.Room // of the latest pull
}

// newStation returns a station that has said hello, so its flood knows its name.
func newStation(t testing.TB, name transport.PeerID, cfg FloodConfig) *station {
	cfg.Secret, cfg.Rand = secret, rand.New(rand.NewPCG(1, uint64(name[0])))
	s := &station{t: t, name: name, cfg: cfg, duty: 0.1}
	s.restart(cfg.State)
	s.send(near(""))
	return s
}

func stations(t testing.TB) (ann, bob, cat *station) {
	return newStation(t, "ann", FloodConfig{}), newStation(t, "bob", FloodConfig{}), newStation(t, "cat", FloodConfig{})
}

func (s *station) restart(state []byte) {
	var err error
	s.cfg.State, s.now = state, 0
	s.Flood, err = NewFlood(s.cfg)
	require.NoError(s.t, err)
	s.Tune(field, s.duty)
}

func (s *station) PeerUp(transport.PeerID)   {}
func (s *station) Receive(f transport.Frame) { s.in = append(s.in, f) }

func (s *station) Pull(room transport.Room) (transport.Frame, bool) {
	s.room = room
	for i, f := range s.out {
		if f.Priority >= room.Floor && (f.Brief || len(f.Data) <= room.Max && (!f.Far || !room.Riding)) {
			s.out, f.From = append(s.out[:i], s.out[i+1:]...), s.name
			return f, true
		}
	}
	return transport.Frame{}, false
}

func near(text string) transport.Frame {
	return transport.Frame{Data: []byte(text), Priority: transport.Normal}
}

func far(text string) transport.Frame {
	return transport.Frame{Data: []byte(text), Priority: transport.Normal, Far: true}
}

func urgent(text string) transport.Frame {
	return transport.Frame{Data: []byte(text), Priority: transport.Urgent, Far: true}
}

// beacon returns the nth of a series of brief frames of the least length.
func beacon(n int) transport.Frame {
	data := binary.BigEndian.AppendUint32([]byte("src"), uint32(n))
	return transport.Frame{Data: append(data, "latlon"...), Priority: transport.Live, Far: true, Brief: true}
}

// next waits for the station's next packet, but not beyond a given time.
func (s *station) next(end time.Duration) []byte {
	for s.now < end {
		packet, wake := s.Next(s.now, s)
		if packet != nil {
			s.now += field.Airtime(len(packet))
			s.Sent(s.now)
			return packet
		}
		require.Greater(s.t, wake, s.now, "a flood asks to be woken in the past")
		s.now = min(wake, end)
	}
	return nil
}

// send returns the packet in which some frames leave.
func (s *station) send(frames ...transport.Frame) []byte {
	s.out = append(s.out, frames...)
	packet := s.next(s.now + 2*time.Hour)
	require.Empty(s.t, s.out)
	return packet
}

// rest returns all that the station has yet to send.
func (s *station) rest() (packets [][]byte) {
	for end := s.now + 5*time.Minute; s.now < end; {
		if packet := s.next(end); packet != nil {
			packets = append(packets, packet)
		}
	}
	return packets
}

// hear returns the frames that packets bring.
func (s *station) hear(packets ...[]byte) []transport.Frame {
	s.in = nil
	for _, packet := range packets {
		s.Hear(s.now, packet, s)
	}
	return s.in
}

// meet has the station hear some peers, slowly enough that the channel stays quiet.
func (s *station) meet(peers int) {
	for i := range peers {
		s.now += 10 * time.Second
		s.hear(newStation(s.t, transport.PeerID([]byte{byte(i), byte(i >> 8), 0}), FloodConfig{}).send(near("hi")))
	}
}

// relay returns all that the station sends on hearing some packets.
func (s *station) relay(packets ...[]byte) [][]byte {
	s.hear(packets...)
	return s.rest()
}

func parse(t testing.TB, packet []byte) meshcore.Packet {
	p, err := meshcore.Parse(packet)
	require.NoError(t, err)
	return p
}

// repeated returns a packet as a stock repeater passes it on.
func repeated(t testing.TB, packet []byte) []byte {
	p := parse(t, packet)
	require.True(t, p.Flooded(), "a repeater ignores this packet")
	p, _ = p.Relayed([]byte{0x42, 0x43, 0x44})
	return p.Bytes()
}

func flooded(payload []byte) []byte {
	return meshcore.Packet{Route: meshcore.Flood, Type: meshcore.GroupData, Payload: payload}.Bytes()
}
