package lora

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// used returns the Room.Used that the station's handler is given next.
func (s *station) used() time.Duration {
	packet, _ := s.Next(s.now, s)
	require.Nil(s.t, packet)
	return s.room.Used
}

func airtime(packets ...[]byte) (total time.Duration) {
	for _, packet := range packets {
		total += field.Airtime(len(packet))
	}
	return total
}

func TestAFrameUsesItsPacketsAirtimeForSenderAndHearer(t *testing.T) {
	for _, f := range []transport.Frame{near("hi"), far("hi"), urgent("help")} {
		ann, bob := newStation(t, "ann", FloodConfig{}), newStation(t, "bob", FloodConfig{MaxHops: -1})
		packet := ann.send(f)
		bob.hear(packet)
		assert.Equal(t, airtime(packet), ann.used())
		assert.Equal(t, airtime(packet), bob.used())
	}
}

func TestEveryRelayedCopyIsUsedAirtime(t *testing.T) {
	ann, bob, cat := stations(t)
	packet := ann.send(far("hi"))
	bobs, cats := bob.relay(packet)[0], cat.relay(packet)[0]
	assert.Equal(t, airtime(packet, bobs), bob.used(), "our own relay")
	bob.hear(cats)
	assert.Equal(t, airtime(packet, bobs, cats), bob.used(), "a copy of what we have heard")
	ann.hear(bobs, cats)
	assert.Equal(t, airtime(packet, bobs, cats), ann.used(), "copies of our own frame")
}

func TestBriefFramesHellosAndStrangersUseNothing(t *testing.T) {
	ann, bob, cat := stations(t)
	bundles := bob.relay(ann.send(near("")), ann.send(beacon(1)), ann.send(beacon(2), beacon(3)), flooded(make([]byte, 35)))
	require.NotEmpty(t, cat.hear(bundles...))
	for _, s := range []*station{ann, bob, cat} {
		assert.Zero(t, s.used(), s.name)
	}
}

func TestAFrameThatRidesWithABeaconUsesOnlyItsBytes(t *testing.T) {
	ann, bob, _ := stations(t)
	packet := ann.send(beacon(1), near(strings.Repeat("x", 40)))
	bob.hear(packet)
	want := airtime(packet) - airtime(packet[40:])
	assert.Equal(t, want, ann.used())
	assert.Equal(t, want, bob.used())
}

func TestAFrameThatCarriesOthersBeaconsUsesTheWholePacket(t *testing.T) {
	ann, bob, cat := stations(t)
	bob.hear(ann.send(beacon(1)))
	packet := bob.send(near("hi"))
	require.Len(t, cat.hear(packet), 2)
	assert.Equal(t, airtime(packet), bob.used())
	assert.Equal(t, airtime(packet), cat.used())
}

func TestAPacketHeardStandsForThoseThatWereMissed(t *testing.T) {
	for _, c := range []struct {
		oneIn   int
		relayed bool
		want    float64
	}{
		{oneIn: 1, want: 1},
		{oneIn: 3, want: 3},
		{oneIn: 20, want: 8},               // It was more likely out of range.
		{oneIn: 3, relayed: true, want: 1}, // The rest were not sent near us.
	} {
		ann, bob := newStation(t, "ann", FloodConfig{}), newStation(t, "bob", FloodConfig{MaxHops: -1})
		var counted float64 // packets, for the last one heard
		for range 100 {
			var packet []byte
			for range c.oneIn {
				ann.now += time.Minute
				packet = ann.send(far("hi"))
			}
			if c.relayed {
				packet = repeated(t, packet)
			}
			before := bob.used()
			bob.hear(packet)
			counted = float64(bob.used()-before) / float64(airtime(packet))
		}
		assert.InDelta(t, c.want, counted, 0.05, "%+v", c)
	}
}
