package channel

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// flooded returns a distinct packet that has been relayed some times.
func flooded(n byte, hops int) meshcore.Packet {
	payload := make([]byte, 19)
	payload[0] = n
	return meshcore.Packet{Route: meshcore.Flood, Type: meshcore.GroupData, Path: make([]byte, hops), Payload: payload}
}

// echo is a packet that the repeater at the centre of a star sent.
type echo struct {
	meshcore.Packet
	start time.Duration
}

func overhear(t *testing.T, ch *Channel, station int) *[]echo {
	var echoes []echo
	ch.Stations()[station].OnReceive = func(data []byte, _ float64) {
		p, err := meshcore.Parse(data)
		require.NoError(t, err)
		echoes = append(echoes, echo{p, ch.Clock().Now() - FieldRadio.Airtime(len(data))})
	}
	return &echoes
}

func TestRepeaterRelaysOnceWithinItsDelay(t *testing.T) {
	t.Parallel()
	ch := newChannel(star(0))
	NewRepeater(ch.Stations()[0])
	echoes := overhear(t, ch, 1)
	for i := range 400 {
		data := flooded(byte(i/2), 0).Bytes()
		ch.Clock().At(time.Duration(i)*time.Minute, func() { ch.Stations()[1].Transmit(data, func() {}) })
	}
	ch.Clock().RunUntil(10 * time.Hour)

	require.Len(t, *echoes, 200)
	var delays []float64
	for _, e := range *echoes {
		assert.Equal(t, 1, e.Hops())
		delay := e.start%time.Minute - FieldRadio.Airtime(21)
		delays = append(delays, float64(delay)/float64(FieldRadio.Airtime(22)))
	}
	assert.InDelta(t, 0.1, slices.Min(delays), 0.1)
	assert.InDelta(t, 2.4, slices.Max(delays), 0.1)
}

func TestRepeaterOnABusyChannel(t *testing.T) {
	t.Parallel()
	ch := newChannel(star(0, 0, 0))
	r := NewRepeater(ch.Stations()[0])
	ch.Stations()[0].OnReceive = nil // so that it does not relay the jam
	echoes := overhear(t, ch, 3)
	jam(ch, time.Hour)
	ch.Clock().RunUntil(time.Second)
	r.Originate(flooded(0, 0))
	for i := range 40 {
		r.receive(flooded(byte(1+i), 3-i%4).Bytes(), 0)
	}
	ch.Clock().RunUntil(time.Hour)

	require.Len(t, *echoes, 32, "its buffers")
	assert.InDelta(t, 5180*ms, (*echoes)[0].start, float64(180*ms), "it gives way for four seconds")
	assert.True(t, slices.IsSortedFunc(*echoes, func(a, b echo) int { return a.Hops() - b.Hops() }), "fewest hops first")
}
