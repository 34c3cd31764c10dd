package lora

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport"
)

var full = strings.Repeat("x", transport.RadioFrame)

// reported returns what a companion reports of some packets, beyond a line of repeaters.
func reported(t testing.TB, repeaters int, packets ...[]byte) (heard [][]byte) {
	for _, packet := range packets {
		for range repeaters {
			packet = repeated(t, packet)
		}
		if len(packet) <= 173 {
			heard = append(heard, packet)
		}
	}
	return heard
}

// sendAll returns every packet that a frame leads to.
func (s *station) sendAll(f transport.Frame) [][]byte {
	return append([][]byte{s.send(f)}, s.rest()...)
}

func TestEveryFrameCrossesEveryPath(t *testing.T) {
	for hashSize, longest := range map[int]int{1: 63, 2: 32, 3: 21} {
		for _, region := range []string{"", "alps"} {
			for repeaters := 1; repeaters <= longest; repeaters++ {
				cfg := FloodConfig{HashSize: hashSize, Region: region}
				ann, bob := newStation(t, "ann", cfg), newStation(t, "bob", cfg)
				for _, size := range []int{80, 98, 114, transport.RadioFrame} {
					for _, f := range []transport.Frame{near(full[:size]), far(full[:size]), urgent(full[:size])} {
						bob.rest()
						ann.relay(reported(t, repeaters, bob.send(far("here")))...)
						got := bob.hear(reported(t, repeaters, ann.sendAll(f)...)...)
						require.Len(t, got, 1, "%d bytes, %d repeaters, %+v", size, repeaters, cfg)
						require.Equal(t, f.Data, got[0].Data)
						require.Equal(t, f.Far, got[0].Far)
						require.Equal(t, f.Priority == transport.Urgent, got[0].Priority == transport.Urgent)
					}
				}
			}
		}
	}
}

func TestAnUrgentFrameCrosses16HopsUnforeseen(t *testing.T) {
	for hashSize := 1; hashSize <= 3; hashSize++ {
		cfg := FloodConfig{HashSize: hashSize, Region: "alps"}
		ann, bob := newStation(t, "ann", cfg), newStation(t, "bob", cfg)
		assert.Len(t, bob.hear(reported(t, 16, ann.sendAll(urgent(full))...)...), 1, hashSize)
	}
}

func TestHalvesAreSentOnlyWhereNeeded(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{Region: "alps"})
	assert.Len(t, ann.sendAll(urgent(full)), 1, "one-byte hashes leave room")

	cfg := FloodConfig{HashSize: 3}
	ann, bob := newStation(t, "ann", cfg), newStation(t, "bob", cfg)
	ann.relay(reported(t, 3, bob.send(far("close by")))...)
	assert.Len(t, ann.sendAll(far(full)), 1)

	ann.relay(reported(t, 9, bob.send(far("far off")))...)
	assert.Len(t, ann.sendAll(far(full)), 3)
	assert.Len(t, ann.sendAll(far("short")), 1)
	ann.now += repeaterMemory
	assert.Len(t, ann.sendAll(near(full)), 1, "a packet that is not flooded gains no path")
	ann.now += pathMemory
	assert.Len(t, ann.sendAll(far(full)), 1, "the long path is forgotten")
}

// The whole is all that earlier releases read and relay.
func TestTheWholeGoesFirstAndIsTakenOnce(t *testing.T) {
	cfg := FloodConfig{HashSize: 3}
	ann, bob := newStation(t, "ann", cfg), newStation(t, "bob", FloodConfig{MaxHops: -1})
	packets := ann.sendAll(urgent(full))
	require.Len(t, packets, 3)
	assert.Len(t, bob.hear(packets[0]), 1)
	assert.Empty(t, bob.hear(packets[1:]...))
	assert.Empty(t, bob.rest(), "halves are no sign of a lost counter")
	assert.Empty(t, ann.relay(reported(t, 1, packets...)...), "our own")
}

func TestARelayHalvesForTheLongPathThatItKnows(t *testing.T) {
	cfg := FloodConfig{HashSize: 3, Region: "alps"}
	ann, bob, cat := newStation(t, "ann", cfg), newStation(t, "bob", cfg), newStation(t, "cat", cfg)
	bob.relay(reported(t, 12, cat.send(beacon(1)))...)
	sent := ann.sendAll(far(full))
	require.Len(t, sent, 1)
	got := cat.hear(reported(t, 12, bob.relay(sent...)...)...)
	require.Len(t, got, 1)
	assert.True(t, got[0].Relayed)
}

func TestARelayPassesOnWhatItJoined(t *testing.T) {
	cfg := FloodConfig{HashSize: 3, Region: "alps", MaxHops: maxHops}
	for _, repeaters := range []int{1, 9} {
		ann, bob, cat := newStation(t, "ann", cfg), newStation(t, "bob", cfg), newStation(t, "cat", cfg)
		relayed := bob.relay(reported(t, repeaters, ann.sendAll(urgent(full))[1:]...)...)
		assert.Len(t, cat.hear(relayed...), 1)
		for _, packet := range relayed {
			assert.LessOrEqual(t, len(packet), 173)
			assert.Equal(t, parse(t, packet).Scoped("alps"), parse(t, packet))
		}
	}
}

func TestHalvesLeaveTheAirToRelaysInBetween(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{HashSize: 3})
	packet := ann.send(urgent(full))
	for range 2 {
		left, airtime := ann.now, field.Airtime(len(packet))
		packet = ann.next(ann.now + time.Minute)
		assert.GreaterOrEqual(t, ann.now-field.Airtime(len(packet))-left, 2*airtime)
	}
}

func TestHalvesJoinInAnyOrderAndOnlyIfGenuine(t *testing.T) {
	ann, bob := newStation(t, "ann", FloodConfig{HashSize: 3}), newStation(t, "bob", FloodConfig{})
	one, two := ann.sendAll(urgent(full))[1:], ann.sendAll(urgent(strings.ToUpper(full)))[1:]
	require.Len(t, one, 2)
	k, data, err := ann.keys.channel.Open(parse(t, one[0]).Payload)
	require.NoError(t, err)
	data[len(data)-1] ^= 1
	assert.Empty(t, bob.hear(flooded(ann.keys.channel.Seal(k, data)), one[1]))
	assert.EqualValues(t, 1, bob.Stats(bob.now).Damaged)
	assert.Len(t, bob.hear(two[1], one[0], one[0], two[0], one[1]), 2)
}

func TestGoldenHalves(t *testing.T) {
	packets := newStation(t, "ann", FloodConfig{HashSize: 3}).sendAll(urgent(full))
	require.Len(t, packets, 3)
	assert.Equal(t, goldenHalves, fmt.Sprintf("%x", slices.Concat(packets[1:]...)))
}

const goldenHalves = "19802ffefb613b3e16c25318b0f93e7e189d0275d6b1ff584b2bc651b0622d1522e9927ec5b1ff584b2bc651b0622d1522e9927ec5b1ff584b2bc651b0622d1522e9927ec53e5ce1d9f9682f22a174c630fd7291df" +
	"19802fb5a34631cb14c20607ab2d563c9c39ecb68db1ff584b2bc651b0622d1522e9927ec5b1ff584b2bc651b0622d1522e9927ec5b1ff584b2bc651b0622d1522e9927ec53e5ce1d9f9682f22a174c630fd7291df"

// A repeater waits in proportion to a packet's airtime. So a half gains on the whole
// at every hop, and where it catches up they collide.
func TestHalvesSurviveALongLineOfRepeaters(t *testing.T) {
	const repeaters, tries = 12, 40
	var line [][2]int
	for i := range repeaters + 1 {
		line = append(line, [2]int{i, i + 1})
	}
	cfg, clock := FloodConfig{HashSize: 3}, new(channel.Clock)
	ch := channel.New(clock, channel.Config{Radio: field, Links: channel.Graph(repeaters+2, line...), Seed: 1})
	for _, s := range ch.Stations()[1 : repeaters+1] {
		channel.NewRepeater(s)
	}
	ann, bob, joined := newStation(t, "ann", cfg), newStation(t, "bob", cfg), 0
	ch.Stations()[repeaters+1].OnReceive = func(packet []byte, _ float64) { joined += len(bob.hear(reported(t, 0, packet)...)) }

	for range tries {
		ann.hear(reported(t, repeaters, bob.send(far("here")))...)
		ann.out = append(ann.out, far(full))
		end := ann.now + 5*time.Minute
		for packet := ann.next(end); packet != nil; packet = ann.next(end) {
			clock.RunUntil(ann.now - field.Airtime(len(packet)))
			ch.Stations()[0].Transmit(packet, func() {})
		}
		clock.RunUntil(end)
	}
	assert.Greater(t, joined, tries*3/4)
}
