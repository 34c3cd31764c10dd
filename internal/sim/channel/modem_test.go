package channel

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// jam keeps the centre of a star busy until at least the given time.
func jam(ch *Channel, until time.Duration) {
	// Two stations overlap, since one alone goes unnoticed for a slot a frame.
	step := FieldRadio.Airtime(255) * 3 / 4
	for i := 0; time.Duration(i)*step < until; i++ {
		sendAt(ch, time.Duration(i)*step, 1+i%2, 255)
	}
}

func TestModemTakesOneQuietSlotInFour(t *testing.T) {
	t.Parallel()
	const packets = 4000
	ch := newChannel(star(0))
	modem := NewModem(ch.Stations()[0])
	left := packets
	var next func()
	next = func() {
		if left > 0 {
			left--
			modem.Send(make([]byte, 21), next)
			require.False(t, modem.Idle())
		}
	}
	next()
	for ch.Clock().Step() {
	}
	wait := ch.Clock().Now()/packets - FieldRadio.Airtime(21)
	assert.InEpsilon(t, 30*ms, wait, 0.05, "three slots, each of three symbols rounded to 10 ms")
	assert.True(t, modem.Idle())
}

func TestModemWaitsForQuietButNotForEver(t *testing.T) {
	t.Parallel()
	longest := FieldRadio.Airtime(255)
	start := func(jammed time.Duration) time.Duration {
		ch := newChannel(star(0, 0))
		jam(ch, jammed)
		ch.Clock().RunUntil(time.Second)
		var started time.Duration
		NewModem(ch.Stations()[0]).Send(make([]byte, 21), func() { started = ch.Clock().Now() - FieldRadio.Airtime(21) })
		ch.Clock().RunUntil(time.Hour)
		return started
	}
	assert.InDelta(t, longest+150*ms, start(time.Second), float64(150*ms))
	assert.Equal(t, time.Second+longest*3/2, start(time.Minute))
}
