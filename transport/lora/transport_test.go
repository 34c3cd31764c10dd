package lora_test

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"strings"
	"sync"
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

var quickSettings = meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}

// operator is a transport on the virtual air, with the handler that it serves.
type operator struct {
	*lora.Transport
	t       *testing.T
	name    transport.PeerID
	stop    func()
	out, in chan transport.Frame
	ups     atomic.Int32

	mu  sync.Mutex
	log strings.Builder
}

func addRadio(t *testing.T, a *air.Air, name string) *air.Radio {
	r, err := a.AddRadio(name, air.Place{})
	require.NoError(t, err)
	return r
}

func newAir(t *testing.T, cfg air.Config) *air.Air {
	a := air.New(cfg)
	t.Cleanup(a.Close)
	return a
}

func operate(t *testing.T, name transport.PeerID, r interface{ Addr() string }, cfg lora.Config) *operator {
	o := &operator{t: t, name: name, out: make(chan transport.Frame, 100), in: make(chan transport.Frame, 100)}
	cfg.Radio.Where, cfg.Logger = r.Addr(), slog.New(slog.NewTextHandler(o, nil))
	if cfg.Radio.Settings == (meshcore.Settings{}) {
		cfg.Radio.Settings = quickSettings
	}
	var err error
	o.Transport, err = lora.New(cfg)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, o.Run(ctx, o)) })
	o.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(o.stop)
	return o
}

func (o *operator) Pull(room transport.Room) (f transport.Frame, ok bool) {
	_ = o.Status() // A handler may do this.
	if !room.Riding {
		select {
		case f, ok = <-o.out:
		default:
		}
	}
	return f, ok
}

func (o *operator) Receive(f transport.Frame) { o.in <- f }
func (o *operator) PeerUp(transport.PeerID)   { o.ups.Add(1) }

func (o *operator) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.log.Write(line)
}

func (o *operator) logged(text string) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Count(o.log.String(), text)
}

func (o *operator) say(text string) {
	o.out <- transport.Frame{From: o.name, Data: []byte(text), Priority: transport.Urgent, Far: true}
	o.Wake()
}

func (o *operator) hears(text string) (f transport.Frame) {
	o.t.Helper()
	select {
	case f = <-o.in:
		require.Equal(o.t, text, string(f.Data))
	case <-time.After(time.Minute):
		require.FailNow(o.t, "never heard", text)
	}
	return f
}

func (o *operator) until(holds func(lora.Status) bool) *operator {
	o.t.Helper()
	require.Eventually(o.t, func() bool { return holds(o.Status()) }, time.Minute, 5*time.Millisecond)
	return o
}

func isUp(s lora.Status) bool      { return s.Up }
func isFailing(s lora.Status) bool { return s.Err != nil }

func TestTransportCrossesARepeaterAndAMember(t *testing.T) {
	t.Parallel()
	a := newAir(t, air.Config{})
	x, y, z := addRadio(t, a, "ann"), addRadio(t, a, "bob"), addRadio(t, a, "cat")
	a.Link(x.Station, a.AddRepeater("hill", air.Place{}, nil), y.Station, z.Station)
	ann := operate(t, "ann", x, lora.Config{}).until(isUp)
	bob := operate(t, "bob", y, lora.Config{}).until(isUp)
	cat := operate(t, "cat", z, lora.Config{}).until(isUp)
	assert.Zero(t, cat.Status().Heard)

	ann.say("help")
	assert.False(t, bob.hears("help").Relayed)
	assert.Equal(t, transport.Frame{From: "ann", Data: []byte("help"), Priority: transport.Urgent, Far: true, Relayed: true}, cat.hears("help"))
	cat.until(func(s lora.Status) bool { return !s.Heard.IsZero() })

	status := ann.until(func(s lora.Status) bool { return s.Stats.Repeated > 0 }).Status()
	assert.Zero(t, status.Heard, "our own echo is not the crew")
	assert.Equal(t, "KISS modem on Virtual radio", status.Firmware)
	assert.Positive(t, status.Stats.Airtime)

	cat.say("coming")
	ann.hears("coming")
}

func TestTransportRidesOutItsRadio(t *testing.T) {
	t.Parallel()
	a := newAir(t, air.Config{RangeM: 1, Instant: true})
	bob := operate(t, "bob", addRadio(t, a, "bob"), lora.Config{}).until(isUp)
	r := addRadio(t, a, "ann")
	r.Unplug()
	ann := operate(t, "ann", r, lora.Config{}).until(isFailing)
	assert.False(t, ann.Status().Up)

	ann.say("said before there was a radio")
	r.Plug()
	bob.hears("said before there was a radio")

	r.Reboot()
	ann.say("said on the right frequency")
	bob.hears("said on the right frequency")

	r.Unplug()
	ann.until(isFailing).say("said while unplugged")
	r.Plug()
	bob.hears("said while unplugged")
	assert.NoError(t, ann.until(isUp).Status().Err)
	assert.EqualValues(t, 2, ann.ups.Load())
}

func TestTransportLogsAnAbsentRadioOnce(t *testing.T) {
	t.Parallel()
	a := newAir(t, air.Config{})
	r := addRadio(t, a, "ann")
	a.Close()
	ann := operate(t, "ann", r, lora.Config{})
	for range 3 { // Each try has an error of its own.
		last := ann.Status().Err
		ann.until(func(s lora.Status) bool { return !errors.Is(s.Err, last) })
	}
	assert.Equal(t, 1, ann.logged("radio is down"))
}

func TestTransportSavesBeforeItTransmits(t *testing.T) {
	t.Parallel()
	var aired atomic.Int32
	a := newAir(t, air.Config{RangeM: 1, Instant: true, Observe: func(tx air.Transmission) {
		if tx.From == "ann" {
			aired.Add(1)
		}
	}})
	saving, outcome := make(chan struct{}, 100), make(chan error)
	bob := operate(t, "bob", addRadio(t, a, "bob"), lora.Config{}).until(isUp)
	ann := operate(t, "ann", addRadio(t, a, "ann"), lora.Config{Save: func([]byte) error {
		saving <- struct{}{}
		return <-outcome
	}})
	finish := sync.OnceFunc(func() { close(outcome) })
	defer finish()

	ann.say("hello")
	<-saving
	bob.say("heard during a save")
	ann.hears("heard during a save")

	full := errors.New("disk full")
	outcome <- full
	outcome <- full
	<-saving
	<-saving
	assert.ErrorIs(t, ann.until(isFailing).Status().Err, full)
	assert.Equal(t, 1, ann.logged("disk full"))
	assert.Zero(t, aired.Load())

	finish()
	bob.hears("hello")
	ann.until(func(s lora.Status) bool { return s.Err == nil })
}

func TestTransportCarriesOnFromItsSavedState(t *testing.T) {
	t.Parallel()
	a := newAir(t, air.Config{RangeM: 1, Instant: true})
	bob := operate(t, "bob", addRadio(t, a, "bob"), lora.Config{MaxHops: -1}).until(isUp)
	r := addRadio(t, a, "ann")
	var saved [][]byte
	ann := operate(t, "ann", r, lora.Config{Save: func(state []byte) error {
		saved = append(saved, state)
		return nil
	}})
	ann.say("again")
	bob.hears("again")
	ann.stop()
	require.Len(t, saved, 2, "before the packet, and at the stop")
	assert.False(t, ann.Status().Up)

	// The first is what a crash would have left.
	again := operate(t, "ann", r, lora.Config{State: saved[0]})
	assert.Equal(t, ann.Status().Stats.Airtime, again.Status().Stats.Airtime)
	again.say("again")
	bob.hears("again")
}

func TestDutyFollowsTheBandUnlessGiven(t *testing.T) {
	t.Parallel()
	a := newAir(t, air.Config{})
	for _, c := range []struct {
		kHz      uint32
		duty     float64
		budget   time.Duration
		warnings int
	}{
		{915_000, 0, 360 * time.Second, 0},
		{868_100, 0, 36 * time.Second, 0},
		{915_000, 0.5, 30 * time.Minute, 0},
		{869_618, 0.5, 30 * time.Minute, 1},
	} {
		settings := quickSettings
		settings.FrequencyHz = c.kHz * 1000
		ann := operate(t, "ann", addRadio(t, a, "ann"), lora.Config{Radio: radio.Config{Settings: settings}, Duty: c.duty})
		assert.Equal(t, c.budget, ann.until(isUp).Status().Stats.Budget)
		assert.Equal(t, c.warnings, ann.logged("legal limit"))
	}
}

func TestNewRefusesABadConfig(t *testing.T) {
	port := radio.Config{Where: "COM3"}
	for want, cfg := range map[string]lora.Config{
		"not a serial port": {},
		"not 1000%":         {Radio: port, Duty: 10},
		"not NaN%":          {Radio: port, Duty: math.NaN()},
		"path hash":         {Radio: port, HashSize: 4},
		"saved state":       {Radio: port, State: []byte{1}},
	} {
		_, err := lora.New(cfg)
		assert.ErrorContains(t, err, want)
	}
	tr, err := lora.New(lora.Config{Radio: port})
	require.NoError(t, err)
	assert.False(t, tr.Status().Up)
}

// oneShot is a Foreign with one packet to send.
type oneShot struct {
	pulled bool
	sent   chan error
}

func (*oneShot) Hear(meshcore.Packet)              {}
func (*oneShot) Ready() <-chan struct{}            { return nil }
func (o *oneShot) Sent(_ time.Duration, err error) { o.sent <- err }

func (o *oneShot) Pull(bool) (meshcore.Packet, bool) {
	first := !o.pulled
	o.pulled = true
	return meshcore.Packet{Route: meshcore.Flood, Payload: []byte("x")}, first
}

func TestAForeignNodeLearnsThatItsPacketWentDownWithTheRadio(t *testing.T) {
	t.Parallel()
	r, other := addRadio(t, newAir(t, air.Config{Instant: true}), "ann"), &oneShot{sent: make(chan error, 1)}
	ann := operate(t, "ann", r, lora.Config{Foreign: other, Save: func([]byte) error { return errors.New("disk full") }}).until(isFailing)
	assert.Empty(t, other.sent, "the packet waits for the disk")
	r.Unplug()
	ann.until(func(s lora.Status) bool { return !s.Up })
	require.Len(t, other.sent, 1)
	assert.ErrorContains(t, <-other.sent, "went down")
}
