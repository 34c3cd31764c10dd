package radio

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// kissBench is a freshly booted modem.
func kissBench(t *testing.T) *bench {
	setup := recorded(t, "kiss", "setup and queries")
	b := newBench(setup.find("Ping"), setup.find("GetDeviceName"), setup.find("GetRadio before SetRadio"),
		setup.find("SetRadio"), setup.find("SetTxPower"))
	b.then[setup.find("SetRadio").asked] = setup.find("GetRadio")
	return b
}

func TestKISSFollowsTheTranscripts(t *testing.T) {
	overBoth(t, kissFirmware, kissBench, func(t *testing.T, b *bench, where string) {
		setup, transmit := recorded(t, "kiss", "setup and queries"), recorded(t, "kiss", "transmit")
		r := mustOpen(t, Config{Where: where, Settings: euNarrow, PowerDBm: new(14)})
		assert.Equal(t, Info{Firmware: "KISS modem on Test Board", Settings: euNarrow, PowerDBm: new(14)}, r.Info())
		assert.Contains(t, b.written(), transmit.find("TXDELAY 0").asked+"\xc0\x02\x3f\xc0"+"\xc0\x03\x01\xc0"+
			setup.find("SetTxPower").asked+setup.find("SetRadio").asked)

		for _, e := range recorded(t, "kiss", "receive") {
			b.say(e.answer)
			if e.heard != "" {
				assert.Equal(t, e.heard, string(<-r.Packets()))
			}
		}

		assert.Error(t, r.Send(t.Context(), nil))
		assert.ErrorContains(t, r.Send(t.Context(), make([]byte, 256)), "256 bytes")
		for _, note := range []string{"bytes that need escaping", "255 bytes"} {
			e := transmit.find(note)
			b.learn(e)
			assert.NoError(t, r.Send(t.Context(), []byte(e.aired)), note)
		}

		b.learn(transmit.find("")) // The chip refuses.
		assert.ErrorContains(t, r.Send(t.Context(), []byte(recorded(t, "kiss", "receive")[0].heard)), "failed to transmit")
	})
}

func TestKISSGetsItsSettingsAgainAfterAReboot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		setup, send := recorded(t, "kiss", "setup and queries"), recorded(t, "kiss", "transmit").find("255 bytes")
		tuning := setup.find("SetTxPower").asked + setup.find("SetRadio").asked
		b := kissBench(t)
		b.learn(send)
		r := mustStart(t, b.pipe(), kissFirmware, Config{Settings: euNarrow, PowerDBm: new(14)})
		b.written()

		require.NoError(t, r.Send(t.Context(), []byte(send.aired)))
		assert.NotContains(t, b.written(), tuning, "tuning for no reason would cut a reception short")

		b.learn(setup.find("GetRadio before SetRadio"))
		require.NoError(t, r.Send(t.Context(), []byte(send.aired)))
		assert.Contains(t, b.written(), tuning+send.asked)

		b.learn(setup.find("GetRadio before SetRadio"))
		time.Sleep(2 * heartbeat)
		assert.Equal(t, 1, strings.Count(b.written(), tuning), "a modem that only listens needs them too")
	})
}

func TestKISSModemThatReportsNothingIsTunedBeforeEachPacket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		setup, send := recorded(t, "kiss", "setup and queries"), recorded(t, "kiss", "transmit").find("255 bytes")
		b := newBench(setup.find("Ping"), setup.find("SetRadio"), send,
			exchange{asked: setup.find("GetDeviceName").asked, answer: setup.find("unknown").answer})
		r := mustStart(t, b.pipe(), kissFirmware, Config{Settings: euNarrow})
		assert.Equal(t, "KISS modem", r.Info().Firmware)

		time.Sleep(time.Minute)
		require.NoError(t, r.Send(t.Context(), []byte(send.aired)))
		assert.Contains(t, b.written(), setup.find("SetRadio").asked+send.asked)
	})
}

func TestKISSSendEndsOnlyWithTxDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transmit, heard := recorded(t, "kiss", "transmit"), recorded(t, "kiss", "receive")[0]
		send := transmit.find("255 bytes")
		b := kissBench(t)
		r := mustStart(t, b.pipe(), kissFirmware, Config{Settings: euNarrow})

		sent := make(chan error, 1)
		go func() { sent <- r.Send(t.Context(), []byte(send.aired)) }()
		synctest.Wait()
		b.say("\xc0\x06\xf1\x07\xc0" + heard.answer) // TxBusy settles nothing.
		assert.Equal(t, heard.heard, string(<-r.Packets()))
		time.Sleep(8 * time.Second)
		require.Empty(t, sent)
		b.say(send.answer)
		require.NoError(t, <-sent)

		start := time.Now()
		assert.ErrorContains(t, r.Send(t.Context(), []byte(send.aired)), "never reported")
		assert.Less(t, time.Since(start), 30*time.Second)
	})
}

func TestKISSModemOnSerialNeedsSettings(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), Config{Where: kissBench(t).onPTY(t)})
	assert.ErrorIs(t, err, errNoSettings)
}
