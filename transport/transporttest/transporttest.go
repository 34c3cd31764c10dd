// Package transporttest checks that an implementation of [transport.Transport]
// keeps its contract. It sends again until a frame arrives, so a lossy
// transport passes, and it waits on the clock for up to a minute at each step.
package transporttest

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// End is a transport that has not run yet, and the name that others know it by.
type End struct {
	Name      transport.PeerID
	Transport transport.Transport
}

// Run runs the suite. For each subtest, pair returns two new ends that can
// reach each other once both run.
func Run(t *testing.T, pair func(t *testing.T) (a, b End)) {
	for _, c := range []struct {
		name string
		test func(t *testing.T, a, b *peer)
	}{
		{"describes its medium", describesMedium},
		{"carries frames both ways", carriesFrames},
		{"takes To as a hint if it is addressed", addressesFrames},
		{"pulls all there is when it starts", pullsAtStart},
		{"can be woken by its handler", wakesFromHandler},
		{"stops", stops},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := pair(t)
			c.test(t, &peer{End: a, t: t}, &peer{End: b, t: t})
		})
	}
}

func describesMedium(t *testing.T, a, b *peer) {
	m := a.Transport.Medium()
	assert.Positive(t, m.MaxFrame)
	assert.Equal(t, m, b.Transport.Medium())
	if m.Addressed {
		assert.True(t, m.Shared && !m.Radio, "an addressed medium is shared, and no radio")
	}
	if m.Radio {
		assert.True(t, m.Shared, "a radio is shared")
		assert.GreaterOrEqual(t, m.MaxFrame, transport.RadioFrame)
		assert.Len(t, a.Name, transport.RadioNameLen)
	}
}

func carriesFrames(t *testing.T, a, b *peer) {
	a.start()
	b.start()
	m := a.Transport.Medium()
	for i, size := range []int{0, 1, m.MaxFrame} {
		for _, way := range [][2]*peer{{a, b}, {b, a}} {
			from, to := way[0], way[1]
			sent := from.frame(to, size)
			sent.Far = m.Shared && i%2 == 1
			got := from.deliver(sent, to)
			assert.Equal(t, sent.Far, got.Far, "Far")
		}
	}

	// Nothing else came: no damaged frame, and none of the receiver's own.
	for _, way := range [][2]*peer{{a, b}, {b, a}} {
		from, to := way[0], way[1]
		for _, f := range to.heard() {
			assert.Equal(t, from.Name, f.From)
			assert.Contains(t, []int{0, 1, m.MaxFrame}, len(f.Data))
			assert.True(t, bytes.Equal(from.frame(to, len(f.Data)).Data, f.Data), "a frame of %d bytes was damaged", len(f.Data))
		}
	}
}

func addressesFrames(t *testing.T, a, b *peer) {
	if !a.Transport.Medium().Addressed {
		t.Skip("the medium is not addressed")
	}
	a.start()
	b.start()
	for size, to := range []transport.PeerID{"", a.Name + b.Name} {
		f := b.frame(a, size)
		f.To = to
		assert.Empty(t, b.deliver(f, a).To, "To, on a frame that went to all")
	}
	// Now that b has been heard, the way to it can be known.
	a.repeat(a.frame(b, 1), func() bool {
		return slices.ContainsFunc(b.heard(), func(f transport.Frame) bool { return f.To == b.Name && f.Addressable })
	})
}

func pullsAtStart(t *testing.T, a, b *peer) {
	a.queue(a.frame(b, 1), a.frame(b, 2), a.frame(b, 3))
	a.start()
	b.start()
	require.Eventually(t, a.drained, patience, poll, "frames were left, with no Wake")
}

func wakesFromHandler(t *testing.T, a, b *peer) {
	a.pulled = a.Transport.Wake
	b.received = func() {
		b.queue(b.frame(a, 2))
		b.Transport.Wake()
	}
	a.start()
	b.start()
	a.repeat(a.frame(b, 1), func() bool { return len(a.heard()) > 0 })
}

func stops(t *testing.T, a, b *peer) {
	wake := func() {
		for range 100 {
			a.Transport.Wake()
		}
	}
	a.finishes("Wake before Run", wake)
	a.start()
	b.start()
	b.deliver(b.frame(a, 1), a)

	a.stop()
	a.finishes("Wake after Run", wake)
	b.queue(b.frame(a, 2))
	b.Transport.Wake()
	time.Sleep(10 * poll) // The handler fails the test if it is used.
}
