package lora

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// forEachFarFrame runs a scenario for each sort of frame that is relayed.
func forEachFarFrame(t *testing.T, scenario func(*testing.T, transport.Frame)) {
	for what, f := range map[string]transport.Frame{"brief": beacon(1), "far": far("hi"), "urgent": urgent("help")} {
		t.Run(what, func(t *testing.T) { scenario(t, f) })
	}
}

func TestAFrameIsRelayedOnce(t *testing.T) {
	forEachFarFrame(t, func(t *testing.T, f transport.Frame) {
		ann, bob, cat := stations(t)
		packet := ann.send(f)
		heard := bob.hear(packet)
		require.Len(t, heard, 1)
		assert.False(t, heard[0].Relayed)
		relays := bob.rest()
		require.Len(t, relays, 1)

		heard = cat.hear(relays...)
		require.Len(t, heard, 1)
		assert.Equal(t, f.Data, heard[0].Data)
		assert.True(t, heard[0].Relayed)

		assert.Empty(t, bob.hear(cat.rest()...))
		assert.Empty(t, bob.relay(repeated(t, packet)))
		assert.EqualValues(t, 1, bob.Stats(bob.now).Relayed)
	})
}

func TestOurOwnFrameIsNeitherTakenNorRelayed(t *testing.T) {
	forEachFarFrame(t, func(t *testing.T, f transport.Frame) {
		ann, bob, _ := stations(t)
		assert.Empty(t, ann.hear(bob.relay(ann.send(f))...))
		assert.Empty(t, ann.rest())
	})
}

func TestTheHopLimit(t *testing.T) {
	forEachFarFrame(t, func(t *testing.T, f transport.Frame) {
		for limit, want := range map[int]int{-1: 0, 0: 3, 1: 1, maxHops: maxHops} {
			packets, relays := [][]byte{newStation(t, "ann", FloodConfig{}).send(f)}, -1
			for ; len(packets) > 0; relays++ {
				next := newStation(t, transport.PeerID([]byte{byte(relays), 0, 0}), FloodConfig{MaxHops: limit})
				require.Len(t, next.hear(packets...), 1)
				packets = next.rest()
			}
			assert.Equal(t, want, relays, "MaxHops %d", limit)
		}

		ann, bob, _ := stations(t)
		assert.Empty(t, bob.relay(repeated(t, repeated(t, repeated(t, ann.send(f))))), "repeaters' hops count")
	})
}

func TestANearFrameIsNotRelayed(t *testing.T) {
	ann, bob, _ := stations(t)
	assert.Empty(t, bob.relay(ann.send(near("hi"))))
	assert.Len(t, bob.in, 1)
}

func TestOverhearingCancelsARelay(t *testing.T) {
	forEachFarFrame(t, func(t *testing.T, f transport.Frame) {
		ann, bob, _ := stations(t)
		packet := ann.send(f)
		bob.hear(packet)
		for _, name := range []transport.PeerID{"cat", "dan", "eve", "fay"} {
			bob.hear(newStation(t, name, FloodConfig{}).relay(packet)...)
		}
		assert.Empty(t, bob.rest())
		assert.EqualValues(t, 1, bob.Stats(bob.now).Cancelled)
	})
}

func TestABundleKeepsEachFramesHops(t *testing.T) {
	ann, bob, cat := stations(t)
	bundles := bob.relay(ann.send(beacon(1)), repeated(t, repeated(t, ann.send(beacon(2)))))
	require.Len(t, bundles, 1)
	require.Len(t, cat.hear(bundles...), 3, "two brief frames, and bob's empty one")

	heard := newStation(t, "dan", FloodConfig{}).hear(cat.rest()...)
	require.Len(t, heard, 1, "the second has used up its hops")
	assert.Equal(t, beacon(1).Data, heard[0].Data)
}

func TestHeldFramesRideWithOurOwn(t *testing.T) {
	ann, bob, cat := stations(t)
	bob.hear(ann.send(beacon(1)))
	assert.Len(t, cat.hear(bob.send(beacon(2), near("ack"))), 3)
	assert.Empty(t, bob.rest())
}

func TestAnUrgentRelayGoesFirst(t *testing.T) {
	ann, bob, cat := stations(t)
	bob.hear(ann.send(far("first")), ann.send(urgent("help")))
	bob.now += 30 * time.Second // The modem was busy.
	bob.out = append(bob.out, near("ours"))
	var order []string
	for _, f := range cat.hear(bob.rest()...) {
		order = append(order, string(f.Data))
	}
	assert.Equal(t, []string{"help", "first", "ours"}, order)
}

func TestNeighbourTrafficIsFloodedOnlyNearARepeater(t *testing.T) {
	ann, bob, _ := stations(t)
	serial := 0
	floods := func() (frame, bundle bool) {
		serial += 2
		frame = parse(t, bob.send(near("hi"))).Flooded()
		bundles := bob.relay(ann.send(beacon(serial)), ann.send(beacon(serial+1)))
		require.Len(t, bundles, 1)
		return frame, parse(t, bundles[0]).Flooded()
	}
	frame, bundle := floods()
	assert.False(t, frame || bundle)

	bob.hear(repeated(t, bob.send(far("anyone?"))))
	frame, bundle = floods()
	assert.True(t, frame && bundle, "a repeater has echoed us")

	bob.now += repeaterMemory
	frame, bundle = floods()
	assert.False(t, frame || bundle, "and has been silent since")
}

func TestACrowdLeavesABundleToTheRepeaterThatSentIt(t *testing.T) {
	for what, c := range map[string]struct {
		peers, echoes int
		flooded       bool
	}{
		"a crowd":                    {peers: manyPeers, echoes: 2},
		"the repeater has missed it": {peers: manyPeers, flooded: true},
		"a small crew":               {peers: 12, echoes: 2, flooded: true},
	} {
		t.Run(what, func(t *testing.T) {
			ann, bob, cat := stations(t)
			bob.meet(c.peers)
			bob.hear(repeated(t, bob.send(far("anyone?"))))

			packet := ann.send(beacon(1), beacon(2))
			bob.hear(packet)
			for range c.echoes {
				bob.hear(repeated(t, packet))
			}
			relays := bob.rest()
			if !c.flooded {
				assert.Empty(t, relays)
				return
			}
			require.Len(t, relays, 1)
			assert.Len(t, cat.hear(repeated(t, relays[0])), 3, "two brief frames, and bob's empty one")
		})
	}
}

func TestItTakesTwoCopiesToCancelAnUrgentRelay(t *testing.T) {
	for copies, want := range map[int]int{1: 1, 2: 0} {
		ann, bob, _ := stations(t)
		packet := ann.send(urgent("help"))
		bob.hear(packet)
		for _, name := range []transport.PeerID{"cat", "dan"}[:copies] {
			bob.hear(newStation(t, name, FloodConfig{}).relay(packet)...)
		}
		assert.Len(t, bob.rest(), want, "after %d copies", copies)
	}
}

// relayWaits returns, in order and in full frames, how long a station that knows
// some senders waits to relay each of many frames.
func relayWaits(t *testing.T, senders int, f transport.Frame) (waits []float64) {
	ann, bob, _ := stations(t)
	bob.meet(senders - 1)
	for range 1000 {
		ann.now, bob.now = ann.now+time.Minute, bob.now+time.Minute
		bob.hear(ann.send(f))
		heard := bob.now
		packet := bob.next(heard + time.Minute)
		require.NotNil(t, packet)
		waits = append(waits, float64(bob.now-field.Airtime(len(packet))-heard)/float64(bob.turn))
	}
	slices.Sort(waits)
	return waits
}

func TestInACrowdRelaysWaitLongerAndFewGoEarly(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		senders        int
		frame          transport.Frame
		window, median float64 // in frames, and as a share of that
	}{
		{2, far("hi"), 4, 0.5},
		{2, urgent("help"), 2, 0.5},
		{64, far("hi"), 4, 0.5},
		{65, far("hi"), 4.06, 0.5},
		{256, far("hi"), 9.55, 0.77},
		{256, urgent("help"), 4.77, 0.77},
	} {
		waits := relayWaits(t, c.senders, c.frame)
		assert.GreaterOrEqual(t, waits[0], 0.0)
		assert.InEpsilon(t, c.window, waits[len(waits)-1], 0.01, "%d senders", c.senders)
		assert.InDelta(t, c.median, waits[len(waits)/2]/c.window, 0.04, "%d senders", c.senders)
	}
}

func TestARepeaterMakesNeighbours(t *testing.T) {
	ann, bob, _ := stations(t)
	heard := bob.hear(repeated(t, ann.send(far("hi"))))
	require.Len(t, heard, 1)
	assert.False(t, heard[0].Relayed)
}
