package air

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// eager takes the first quiet slot.
var eager = access{persistence: 255}

func (s *Station) timeToTurn(p access) time.Duration {
	start := time.Now()
	s.awaitTurn(p, quick)
	return time.Since(start)
}

// jam keeps the channel busy at a station, from now until at least d has passed.
func (w watched) jam(at *Station, d time.Duration) {
	for after := time.Duration(0); after < d+longest; after += longest / 2 {
		jammer := w.station("jammer")
		w.SetHeard(jammer, at, true)
		w.blurt(jammer, after, quick)
	}
	time.Sleep(unnoticed(quick))
}

func TestCarrierSense(t *testing.T) {
	blind := unnoticed(quick)
	for name, c := range map[string]struct {
		access      access
		hidden      bool
		ready, wait time.Duration
	}{
		"waits for a neighbour":           {access: eager, ready: blind, wait: longest - blind},
		"misses a packet that just began": {access: eager, ready: blind - 1},
		"misses a hidden terminal":        {access: eager, ready: blind, hidden: true},
		"is skipped in full duplex":       {access: access{fullDuplex: true}, ready: blind},
		"comes before TXDELAY, not after": {access: access{persistence: 255, txDelay: longest / 2}, wait: longest / 2},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, a watched, ann, bo, _ *Station) {
				a.SetHeard(ann, bo, !c.hidden)
				a.blurt(ann, 0, quick)
				time.Sleep(c.ready)
				assert.Equal(t, c.wait, bo.timeToTurn(c.access))
			})
		})
	}
}

func TestModemTakesOneQuietSlotInFour(t *testing.T) {
	inBubble(t, func(t *testing.T, _ watched, ann, _, _ *Station) {
		const turns = 4000
		var waited time.Duration
		for range turns {
			waited += ann.timeToTurn(bootAccess)
		}
		assert.InEpsilon(t, 3*bootAccess.slot, waited/turns-bootAccess.txDelay, 0.05)
	})
}

func TestModemSendsRegardlessOnAJammedChannel(t *testing.T) {
	inBubble(t, func(t *testing.T, a watched, ann, _, _ *Station) {
		a.jam(ann, time.Second)
		assert.Equal(t, longest*3/2, ann.timeToTurn(access{slot: time.Hour}))
	})
}

func TestRepeaterWaitsForQuietButNotForEver(t *testing.T) {
	for jammed, wait := range map[time.Duration]time.Duration{time.Second: time.Second, 10 * time.Second: mastPatience} {
		inBubble(t, func(t *testing.T, a watched, _, _, _ *Station) {
			hill := a.AddRepeater("hill", Place{}, nil)
			a.jam(hill, jammed)
			start := time.Now()
			hill.device.hear(Transmission{Packet: flood(1), Settings: quick})
			for (<-a.log).From != "hill" {
			}
			assert.WithinRange(t, time.Now(), start.Add(wait), start.Add(wait+5*mastBackoff))
		})
	}
}

func TestModemKeepsItsAccessParametersUntilItBoots(t *testing.T) {
	var m modem
	for _, frame := range []string{"\x01\x02", "\x02\x7f", "\x03\x04", "\x05\x01", "\x12\x00", "\x02"} {
		reply, _ := m.obey(frame)
		assert.Empty(t, reply)
	}
	assert.Equal(t, access{txDelay: 20 * time.Millisecond, persistence: 127, slot: 40 * time.Millisecond, fullDuplex: true}, m.access)
	m.boot()
	assert.Equal(t, bootAccess, m.access)
}
