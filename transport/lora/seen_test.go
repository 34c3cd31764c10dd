package lora

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAWindowAgreesWithASetOfCounters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const start counter = 0xFFFF80 // so that it wraps
		w, used, top := window{top: start}, map[int]bool{}, 0
		for _, step := range rapid.SliceOf(rapid.IntRange(-70, 70)).Draw(t, "steps") {
			n := top + step
			require.Equal(t, !used[n] && n > top-64, w.accept(start.plus(n)))
			used[n], top = true, max(top, n)
		}
	})
}

func (s *station) nthBrief(n int) []byte {
	return flooded(s.keys.channel.Seal(uint16(kindBrief), beacon(n).Data))
}

func (s *station) nthSender(k kind, n int) []byte {
	return flooded(s.keys.seal(long{kind: k, sender: name{0, byte(n >> 8), byte(n)}, counter: counter(n)}))
}

func TestCapsOnBriefFrames(t *testing.T) {
	ann, _, _ := stations(t)
	for n := range maxSeen + 1 {
		require.Len(t, ann.hear(ann.nthBrief(n)), 1)
	}
	assert.Len(t, ann.held, maxHeld)
	assert.EqualValues(t, maxSeen+1-maxHeld, ann.Stats(ann.now).Overflow)
	assert.Empty(t, ann.hear(ann.nthBrief(1)))
	assert.Len(t, ann.hear(ann.nthBrief(0)), 1, "the oldest is forgotten")
}

func TestCapOnSenders(t *testing.T) {
	ann, _, _ := stations(t)
	for n := range maxSenders + 1 {
		require.Len(t, ann.hear(ann.nthSender(kindFar, n)), 1)
	}
	ann.restart(ann.State(ann.now))
	assert.Empty(t, ann.hear(ann.nthSender(kindFar, 1)))
	assert.Len(t, ann.hear(ann.nthSender(kindFar, 0)), 1, "the oldest is forgotten")
}

func TestCapOnRelaysSparesAnUrgentOne(t *testing.T) {
	ann, bob, cat := stations(t)
	bob.hear(ann.send(urgent("help")))
	for n := range 2 * maxRelays {
		bob.hear(bob.nthSender(kindFar, n))
	}
	relays := bob.rest()
	assert.Len(t, relays, maxRelays)
	var texts string
	for _, f := range cat.hear(relays...) {
		texts += string(f.Data)
	}
	assert.Equal(t, "help", texts)
}

// It is not parallel, because it weighs the whole heap.
func TestAMillionBadPacketsLeaveMemoryFlat(t *testing.T) {
	ann, _, _ := stations(t)
	luck, noise := rand.NewChaCha8([32]byte{}), make([]byte, 21)
	heapAfter := func(from, to int) int64 {
		for n := from; n < to; n++ {
			// Most are noise. The rest are sealed, each from a new sender or source.
			packet := noise
			switch _, _ = luck.Read(noise); n % 50 {
			case 0:
				packet = ann.nthBrief(n)
			case 1:
				packet = ann.nthSender(kindFar, n)
			}
			ann.now += time.Millisecond
			ann.hear(packet)
		}
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	half := heapAfter(0, 500_000)
	assert.Less(t, heapAfter(500_000, 1_000_000)-half, int64(256<<10))
	stats := ann.Stats(ann.now)
	assert.EqualValues(t, 960_000, stats.Damaged+stats.Foreign)
}
