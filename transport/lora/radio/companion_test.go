package radio

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// companionBench is a companion on its factory settings.
func companionBench(t *testing.T) *bench {
	setup := recorded(t, "companion", "setup and queries")
	return newBench(setup.find("DEVICE_QUERY"), setup.find("APP_START"), setup.find("GET_STATS 0"),
		setup.find("SET_RADIO_PARAMS"), setup.find("TX power 14"), setup.find("GET_DEFAULT_FLOOD_SCOPE"))
}

func TestCompanionFollowsTheTranscripts(t *testing.T) {
	overBoth(t, companionFirmware, companionBench, func(t *testing.T, b *bench, where string) {
		setup, raw := recorded(t, "companion", "setup and queries"), recorded(t, "companion", "raw send and raw receive log")
		r := mustOpen(t, Config{Where: where, Settings: euNarrow, PowerDBm: new(14)})
		assert.Equal(t, Info{Firmware: "companion v1.17.1 on Test Board", Settings: euNarrow, PowerDBm: new(14), Companion: true}, r.Info())
		assert.Contains(t, b.written(), setup.find("TX power 14").asked+setup.find("SET_RADIO_PARAMS").asked)

		for _, e := range append(recorded(t, "companion", "receive channel data"), raw...) {
			if e.heard != "" && e.answer != "" {
				b.say(e.answer)
				assert.Equal(t, e.heard, string(<-r.Packets()))
			}
		}

		for _, note := range []string{"181-byte raw packet", "bad header version"} {
			assert.Error(t, r.Send(t.Context(), []byte(raw.find(note).asked[5:])), note)
		}
		for _, e := range []exchange{raw[0], raw.find("scoped"), raw.find("174-byte raw packet")} {
			b.learn(e)
			assert.NoError(t, r.Send(t.Context(), []byte(e.aired)), e.note)
		}
	})
}

func TestCompanionIsLeftAsItsOwnerSetIt(t *testing.T) {
	setup := recorded(t, "companion", "setup and queries")
	factory := euNarrow
	factory.CR = 5
	for _, cfg := range []Config{{}, {Settings: factory, PowerDBm: new(22)}} {
		synctest.Test(t, func(t *testing.T) {
			b := companionBench(t)
			r := mustStart(t, b.pipe(), companionFirmware, cfg)
			assert.Equal(t, factory, r.Info().Settings)

			b.say("\x3e\x01\x00\x83") // One of the owner's messages is waiting.
			time.Sleep(time.Minute)
			require.NoError(t, r.Err())
			assert.Equal(t, setup.find("DEVICE_QUERY").asked+setup.find("APP_START").asked+setup.find("GET_DEFAULT_FLOOD_SCOPE").asked,
				strings.ReplaceAll(b.written(), setup.find("GET_STATS 0").asked, ""))
		})
	}
}

func TestCompanionNeverHoldsTwoOfOurPackets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := recorded(t, "companion", "raw send and raw receive log")[0]
		idle := recorded(t, "companion", "setup and queries").find("GET_STATS 0")
		busy := exchange{asked: idle.asked, answer: idle.answer[:len(idle.answer)-1] + "\x01"}
		b := companionBench(t)
		b.learn(send, busy)
		b.then[send.asked] = busy
		r := mustStart(t, b.pipe(), companionFirmware, Config{Settings: euNarrow})

		sent := make(chan error, 1)
		go func() { sent <- r.Send(t.Context(), []byte(send.aired)) }()
		time.Sleep(time.Minute + queuePoll/2)
		assert.NotContains(t, b.written(), send.asked, "an earlier packet still waits")

		b.learn(idle)
		time.Sleep(time.Minute)
		assert.Equal(t, 1, strings.Count(b.written(), send.asked))
		require.Empty(t, sent, "ours still waits")

		b.learn(idle)
		start := time.Now()
		require.NoError(t, <-sent)
		assert.GreaterOrEqual(t, time.Since(start), euNarrow.Airtime(len(send.aired)))
	})
}

func TestCompanionOutlivesAFrameCutByAReboot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		raw := recorded(t, "companion", "raw send and raw receive log")
		b := companionBench(t)
		r := mustStart(t, b.pipe(), companionFirmware, Config{})

		b.say(raw.find("173-byte packet").answer[:10])
		time.Sleep(30 * time.Second)
		b.say("boot -> ok\r\n" + raw.find("raw log").answer)
		assert.Equal(t, raw.find("raw log").heard, string(<-r.Packets()))
	})
}

func TestCompanionVersions(t *testing.T) {
	version := func(v string) func(*testing.T) *bench {
		return func(t *testing.T) *bench {
			b := companionBench(t)
			b.learn(recorded(t, "companion", "older firmware "+v).find("DEVICE_QUERY"))
			return b
		}
	}
	t.Parallel()
	t.Run("v1.15 is too old", func(t *testing.T) {
		overBoth(t, companionFirmware, version("v1.15.0"), func(t *testing.T, _ *bench, where string) {
			_, err := Open(t.Context(), Config{Where: where})
			assert.ErrorContains(t, err, "(companion v1.15.0 on Test Board) is too old: flash")
		})
	})
	t.Run("v1.16 will do", func(t *testing.T) {
		overBoth(t, companionFirmware, version("v1.16.0"), func(t *testing.T, _ *bench, where string) {
			assert.Contains(t, mustOpen(t, Config{Where: where}).Info().Firmware, "v1.16.0")
		})
	})
}

func TestCompanionRefusesMorePowerThanItHas(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), Config{Where: companionBench(t).onTCP(t, companionFirmware), PowerDBm: new(27)})
	assert.ErrorContains(t, err, "22 dBm at most")
}

func TestInspectOnlyAsksACompanion(t *testing.T) {
	t.Parallel()
	setup, b := recorded(t, "companion", "setup and queries"), companionBench(t)
	info, err := Inspect(t.Context(), Config{Where: b.onTCP(t, companionFirmware), Settings: euNarrow, PowerDBm: new(14)})
	require.NoError(t, err)
	assert.Equal(t, "869.618,62.5,8,5", info.Settings.String())
	assert.Equal(t, new(22), info.PowerDBm)
	assert.Equal(t, setup.find("DEVICE_QUERY").asked+setup.find("APP_START").asked+setup.find("GET_DEFAULT_FLOOD_SCOPE").asked, b.written())
}
