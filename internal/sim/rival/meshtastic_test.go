package rival

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

var longFast = meshcore.Settings{FrequencyHz: 908_750_000, BandwidthHz: 250_000, SF: 11, CR: 5}

// meshtasticatorPlaces are where Meshtasticator (a304b7d, CC BY 4.0) puts its
// nodes with seed 44, in metres.
var meshtasticatorPlaces = [][2]float64{
	{-1372, 630}, {-2831, 535}, {21, 2074}, {-2673, 1406}, {-2718, 2293},
	{-1831, -636}, {-295, 2122}, {-2636, 3157}, {-2392, 2509}, {-989, 2887},
	{1362, 2594}, {-4612, 1032}, {-1098, -1187}, {-2604, 2009}, {563, 1319},
	{-2903, 3478}, {-3174, 1485}, {743, -1499}, {295, -1913}, {-1489, 2023},
	{-143, 2195}, {-1236, 4270}, {-1647, 2119}, {2153, -599}, {-1142, -1016},
	{-1347, 3815}, {-5764, 2008}, {-1809, 4123}, {3086, -1958}, {-2803, 262},
	{-3093, -1657}, {-4865, -700}, {-2845, 217}, {-6327, 2919}, {-7034, 3732},
	{-1931, 4860}, {-4406, -1916}, {-1271, 2738}, {-838, 5014}, {-3186, 3780},
}

// suburbanLinks applies the 3GPP suburban model to the first n places.
func suburbanLinks(n int) channel.Links {
	const powerDBm, noiseDBm, sensitivityDBm = 30, -119.25, -131.5
	links := channel.Graph(n)
	links.Floor = sensitivityDBm - noiseDBm
	for from, a := range meshtasticatorPlaces[:n] {
		for to, b := range meshtasticatorPlaces[:n] {
			if from != to {
				km := math.Hypot(a[0]-b[0], a[1]-b[1]) / 1000
				links.SNR[from][to] = powerDBm - (147.85 + 44.9*math.Log10(km)) - noiseDBm
			}
		}
	}
	return links
}

// The expected figures are Meshtasticator's own, on the same places: static,
// with no link offsets or outside interference, its airtime formula corrected,
// and 56-byte broadcasts at exponential gaps of 1,000 s for two hours.
func TestReachAgreesWithMeshtasticator(t *testing.T) {
	t.Parallel()
	const seeds, meanGap = 3, 1000 * time.Second
	window := channel.Window{End: 2 * time.Hour, Stop: 2*time.Hour + time.Minute, FreshFor: 5 * time.Minute}
	for nodes, want := range map[int]float64{10: 0.984, 20: 0.862, 40: 0.703} {
		var reach, frames float64
		for seed := range uint64(seeds) {
			clock := new(channel.Clock)
			ch := channel.New(clock, channel.Config{Radio: longFast, Links: suburbanLinks(nodes), Seed: seed})
			tally := channel.NewTally(clock, nodes, window)
			m := NewMeshtastic(ch, ch.Stations())
			m.delivered, m.positionSize = tally.Delivered, 56
			for _, n := range m.nodes {
				rng := channel.Rand(seed, "traffic", n.id)
				gap := func() time.Duration { return time.Duration(rng.ExpFloat64() * float64(meanGap)) }
				for at := gap(); at < window.End; at += gap() {
					clock.At(at, func() {
						tally.Made(n.id, at)
						n.sendPosition()
					})
				}
			}
			clock.RunUntil(window.Stop)
			reach += tally.Score().Reach / seeds
			frames += float64(len(m.aired)) / float64(tally.Score().Beacons) / seeds
		}
		t.Logf("%d nodes: reach %.3f against %.3f, with %.2f frames a message", nodes, reach, want, frames)
		assert.InDelta(t, want, reach, 0.10, "%d nodes", nodes)
	}
}

func TestOneOverheardRelayCancelsAnother(t *testing.T) {
	t.Parallel()
	ch := newChannel(channel.Graph(3, [2]int{0, 1}, [2]int{0, 2}, [2]int{1, 2}), 0, 1)
	m := NewMeshtastic(ch, ch.Stations())
	m.delivered = func(int, int, time.Duration) {}
	m.nodes[0].sendPosition()
	ch.Clock().RunUntil(time.Minute)
	assert.Len(t, m.aired, 2)
}

func TestFullQueueDropsTheLeastPressing(t *testing.T) {
	t.Parallel()
	ch := newChannel(chain(2), 0, 1)
	mac := NewMeshtastic(ch, ch.Stations()).nodes[0].mac
	mac.enqueue(packet{id: 100, kind: position})
	for id := range packetID(queueLen - 1) {
		mac.enqueue(packet{id: id, kind: position, hopStart: 1})
	}
	assert.Equal(t, queueLen-1, mac.find(100), "our own position waits behind relays")
	mac.enqueue(packet{id: 200, kind: ack})
	assert.Equal(t, 0, mac.find(200))
	assert.Equal(t, -1, mac.find(100))
}

func TestContentionWindows(t *testing.T) {
	t.Parallel()
	for snr, slots := range map[float64]int{-25: 8, -20: 8, -10: 16, 0: 64, 10: 256, 40: 256} {
		assert.Equal(t, slots, snrWindow(snr), "SNR %v", snr)
	}
	var l load
	l.add(20*time.Second, 15*time.Second)
	assert.Equal(t, 25, l.percent(30*time.Second))
	assert.Zero(t, l.percent(90*time.Second))
}

// senders returns who sent each copy of a packet, in order.
func senders(m *Meshtastic, id packetID) []int {
	var relays []int
	for _, p := range m.aired {
		if p.id == id {
			relays = append(relays, p.relay)
		}
	}
	return relays
}

func TestTextLearnsARouteAndFallsBackToFlooding(t *testing.T) {
	t.Parallel()
	// 0 reaches 2 through 1. Station 3 is a dead end beside 0.
	links := channel.Graph(4, [2]int{0, 1}, [2]int{1, 2}, [2]int{0, 3})
	links.SNR[3][0] = 9 // so that the two relays do not destroy each other
	links.SNR[1][0] = 20
	ch := newChannel(links, 0, 1)
	m := NewMeshtastic(ch, ch.Stations())
	send := func() (packetID, bool) {
		id := m.lastID + 1
		return id, m.textUntilAcked(m.nodes[0], 2)
	}

	id, acked := send()
	require.True(t, acked)
	assert.ElementsMatch(t, []int{0, 1, 3}, senders(m, id), "a flood")

	id, acked = send()
	require.True(t, acked)
	assert.Equal(t, []int{0, 1}, senders(m, id), "routed")

	ch.Stations()[1].OnReceive = nil
	id, acked = send()
	assert.False(t, acked)
	assert.Equal(t, []int{0, 0, 0, 3}, senders(m, id), "two routed tries, then a flood")
}

func TestTextToANeighbourCostsThreeFrames(t *testing.T) {
	t.Parallel()
	ch := newChannel(chain(2), 0, 1)
	airtime, confirmed := NewMeshtastic(ch, ch.Stations()).DirectTexts(0)
	assert.Equal(t, 1, confirmed)
	assert.Equal(t, channel.FieldRadio.Airtime(54)+2*channel.FieldRadio.Airtime(29), airtime)
}

func TestTextsAreResentUntilAcked(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10) {
		ch := newChannel(channel.Field(12, seed).Links, 0.3, seed)
		_, confirmed := NewMeshtastic(ch, ch.Stations()).DirectTexts(0)
		assert.Equal(t, 11, confirmed, "seed %d", seed)
	}
}

func TestPositionIs42Bytes(t *testing.T) {
	t.Parallel()
	ch := newChannel(chain(2), 0, 1)
	NewMeshtastic(ch, ch.Stations()[:1]).nodes[0].sendPosition()
	ch.Clock().RunUntil(time.Minute)
	assert.Equal(t, channel.FieldRadio.Airtime(42), ch.Airtime(0, time.Minute))
}

func TestBroadcastIsRepeatedUntilItsAuthorHearsARelay(t *testing.T) {
	t.Parallel()
	for loss, want := range map[float64]struct{ senders, readers []int }{
		0: {[]int{0, 1, 2}, []int{1, 2}},
		1: {[]int{0, 0, 0}, nil},
	} {
		ch := newChannel(chain(3), loss, 1)
		m := NewMeshtastic(ch, ch.Stations())
		var readers []int
		m.Broadcast(0, "OK", func(member int) { readers = append(readers, member) })
		ch.Clock().RunUntil(time.Hour)
		assert.Equal(t, want.senders, senders(m, m.lastID))
		assert.Equal(t, want.readers, readers)
		assert.Equal(t, 3*channel.FieldRadio.Airtime(24), ch.Airtime(0, time.Hour))
	}
}
