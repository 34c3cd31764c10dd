package radio

import (
	"errors"
	"net"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/serialport"
)

func TestProbeFollowsTheTranscripts(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]firmware{"kiss": kissFirmware, "companion": companionFirmware, "repeater": unprobed} {
		t.Run(name, func(t *testing.T) {
			e := recorded(t, "probe", name)[0]
			e.answer = "ets Jun  8 2016 -> boot\r\n\xc0>\x90\x00" + e.answer // Noise, and a false start for both.
			port, _, err := serialport.Open(newBench(e).onPTY(t), "")
			require.NoError(t, err)
			l := newLine(port)
			defer l.close()

			kind, err := probe(t.Context(), l)
			assert.Equal(t, want, kind)
			assert.Equal(t, want == unprobed, errors.Is(err, errConsole), err)
		})
	}
}

func TestProbeFreesACompanionThatHoldsHalfAFrame(t *testing.T) {
	t.Parallel()
	cut := recorded(t, "probe", "companion after an interrupted frame")
	flush := cut.find("176 zero bytes")
	b := newBench(flush, recorded(t, "companion", "setup and queries").find("APP_START"))
	b.then[flush.asked] = cut.find("query")
	assert.Contains(t, mustOpen(t, Config{Where: b.onPTY(t)}).Info().Firmware, "companion")
}

// fussyPort is a board that hears nothing unless DTR is as it likes.
type fussyPort struct {
	net.Conn
	likesDTR, dtr, rts, wasReset bool
}

func (p *fussyPort) SetDTR(on bool) error { return p.set(on, p.rts) }
func (p *fussyPort) SetRTS(on bool) error { return p.set(p.dtr, on) }

func (p *fussyPort) set(dtr, rts bool) error {
	p.dtr, p.rts, p.wasReset = dtr, rts, p.wasReset || rts && !dtr
	return nil
}

func (p *fussyPort) Write(b []byte) (int, error) {
	if p.dtr != p.likesDTR || p.rts != p.likesDTR {
		return len(b), nil
	}
	return p.Conn.Write(b)
}

func TestProbeTriesBothDTRSettings(t *testing.T) {
	for _, likesDTR := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			port := &fussyPort{Conn: companionBench(t).pipe(), likesDTR: likesDTR, dtr: true, rts: true}
			mustStart(t, port, unprobed, Config{}).Close()
			assert.False(t, port.wasReset)
		})
	}
}

func TestProbeGivesUpOnSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.ErrorIs(t, new(Radio).start(t.Context(), newBench().pipe(), unprobed), errUnknown)
	})
}
