package lora_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// disk keeps a state until it is full.
type disk struct {
	full  atomic.Bool
	state atomic.Pointer[[]byte]
}

func (d *disk) config() lora.Config {
	cfg := lora.Config{KeepOnAir: true, Save: func(state []byte) error {
		if d.full.Load() {
			return errors.New("disk full")
		}
		d.state.Store(&state)
		return nil
	}}
	if state := d.state.Load(); state != nil {
		cfg.State = *state
	}
	return cfg
}

func (o *operator) warnsOf(text string) func(lora.Status) bool {
	return func(lora.Status) bool {
		return slices.ContainsFunc(o.Warnings(), func(w string) bool { return strings.Contains(w, text) })
	}
}

// beyondARepeater returns Ann's radio, and Bob, who cannot tell a reused counter from an echo.
func beyondARepeater(t *testing.T) (*air.Radio, *operator) {
	a := newAir(t, air.Config{Instant: true})
	x, y := addRadio(t, a, "ann"), addRadio(t, a, "bob")
	a.Link(x.Station, a.AddRepeater("hill", air.Place{}, nil), y.Station)
	return x, operate(t, "bob", y, lora.Config{MaxHops: -1}).until(isUp)
}

func (o *operator) tells(listener *operator, texts ...string) {
	o.t.Helper()
	for _, text := range texts {
		o.say(text)
		listener.hears(text)
	}
}

func TestKeepOnAirOutlastsAFullDisk(t *testing.T) {
	t.Parallel()
	r, bob := beyondARepeater(t)
	var d disk
	ann := operate(t, "ann", r, d.config())
	ann.tells(bob, "saved")
	d.full.Store(true)
	ann.tells(bob, "one", "two", "three")
	assert.NoError(t, ann.until(ann.warnsOf("disk full")).Status().Err)
	assert.Equal(t, 1, ann.logged("disk full"))
	ann.stop()

	// Counters leap by the clock, which must pass those that were used.
	for stopped := time.Now().Unix(); time.Now().Unix() <= stopped+2; {
		time.Sleep(10 * time.Millisecond)
	}
	ann = operate(t, "ann", r, d.config())
	ann.tells(bob, "after a restart")
	ann.until(ann.warnsOf("started on a failing disk"))

	d.full.Store(false)
	for i := 0; ann.warnsOf("disk full")(ann.Status()); i++ {
		ann.tells(bob, fmt.Sprint("mended ", i))
	}
}

func TestKeepOnAirWaitsOnlyOnceForADiskThatHangs(t *testing.T) {
	t.Parallel()
	r, bob := beyondARepeater(t)
	var calls atomic.Int32
	hang := make(chan struct{})
	defer close(hang)
	ann := operate(t, "ann", r, lora.Config{KeepOnAir: true, Save: func([]byte) error {
		calls.Add(1)
		<-hang
		return nil
	}})
	ann.tells(bob, "one", "two", "three")
	ann.until(ann.warnsOf("the disk does not answer"))
	assert.EqualValues(t, 1, calls.Load())
}

func TestKeepOnAirSendsUrgentFramesWithADamagedState(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"cut short": func(state []byte) []byte { return state[:2] },
		"a bit flipped in its airtime": func(state []byte) []byte {
			state[12] ^= 0x40
			return state
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, bob := beyondARepeater(t)
			var d disk
			ann := operate(t, "ann", r, d.config())
			ann.tells(bob, "one", "two", "three")
			ann.stop()

			cfg := d.config()
			cfg.State = damage(cfg.State)
			ann = operate(t, "ann", r, cfg)
			ann.tells(bob, "help")
			// Bob can hear the frame before Ann's status counts it.
			stats := ann.until(ann.warnsOf("only an SOS")).until(func(s lora.Status) bool { return s.Stats.Sent > 0 }).Status().Stats
			assert.Equal(t, transport.Urgent, stats.Floor)
			assert.Greater(t, stats.Airtime, stats.Budget*9/10)
		})
	}
}

func TestKeepOnAirStillRefusesABadConfig(t *testing.T) {
	_, err := lora.New(lora.Config{Radio: radio.Config{Where: "COM3"}, HashSize: 4, KeepOnAir: true})
	assert.ErrorContains(t, err, "path hash")
}

func TestACompanionsWarningsAreShownAndLoggedOnce(t *testing.T) {
	t.Parallel()
	uhf, err := meshcore.ParseSettings("eu-433")
	require.NoError(t, err)
	c := addCompanion(t, newAir(t, air.Config{}), "ann", air.Prefs{Settings: quickSettings, PowerDBm: 20, Region: "alps"})
	ann := operate(t, "ann", c, lora.Config{Radio: radio.Config{Settings: uhf}}).until(isUp)
	ann.say("hello")
	ann.until(func(s lora.Status) bool { return s.Stats.Sent > 0 })
	for _, text := range []string{"direct messages", "at 20 dBm", "owner floods in"} {
		assert.True(t, ann.warnsOf(text)(ann.Status()), text)
		assert.Equal(t, 1, ann.logged(text), text)
	}
}

func TestAMemberInAnotherRegionIsNamed(t *testing.T) {
	t.Parallel()
	a := newAir(t, air.Config{RangeM: 1, Instant: true})
	ann := operate(t, "ann", addRadio(t, a, "ann"), lora.Config{Region: "alps"}).until(isUp)
	bob := operate(t, "bob", addRadio(t, a, "bob"), lora.Config{}).until(isUp)
	ann.tells(bob, "hello")
	bob.tells(ann, "hello to you")
	ann.until(ann.warnsOf(`We flood in the region "alps", and a member`))
	bob.until(bob.warnsOf("We flood in no region, and a member"))
}
