package lora

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/posse-mesh/posse/internal/ctxtime"
	"github.com/posse-mesh/posse/internal/radiocheck"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

const (
	defaultDuty = 0.1
	// retryEvery is the pause after a radio has failed, or a save.
	retryEvery = time.Second
	// statusEvery is the most by which a [Status] lags the passing of time.
	statusEvery = 5 * time.Second
)

// Config describes a [Transport].
type Config struct {
	// Radio says where the radio is and how to set it up.
	Radio radio.Config
	// Secret is shared by all who are to hear each other.
	Secret [32]byte
	// Duty is the share of any rolling hour that we may be on air, up to 1.
	// Zero means 0.1, or the band's legal limit if that is lower. A share above
	// that limit is obeyed, with a warning.
	Duty float64
	// MaxHops, Region and HashSize are as in [FloodConfig].
	MaxHops  int
	Region   string
	HashSize int
	// State is what Save was last given, if anything.
	State []byte
	// Save makes the state durable. It is called before each transmission,
	// which waits until it succeeds, and when Run ends. Calls do not overlap.
	// Without it, a restart forgets the airtime spent and the frames heard.
	Save func(state []byte) error
	// KeepOnAir puts being heard before the state, with a warning. A damaged State
	// is then no error, and leaves only urgent frames for an hour. Save is also
	// called when Run starts, and a transmission goes ahead if it fails or hangs.
	// The duty cycle is then kept from memory, so a restart can exceed it.
	KeepOnAir bool
	// Foreign, if not nil, shares the radio.
	Foreign Foreign
	// Logger is told when the radio comes and goes. Nil means [slog.Default].
	Logger *slog.Logger
}

// Status is how a [Transport] is doing.
type Status struct {
	// Up means that the radio is open and answers.
	Up bool
	// Err says why the radio is down, or why it does not transmit though it is
	// up. It is nil if neither is so, and until the first try to open it ends.
	Err error
	// Firmware and Settings are the radio's, as of when it was last up.
	Firmware string
	Settings meshcore.Settings
	// Heard is when a new frame last came from a holder of the secret, or zero.
	Heard time.Time
	Stats FloodStats
}

// Transport runs a [Flood] over a radio. It rides out the radio's absence.
type Transport struct {
	cfg        Config
	epoch      time.Time // the flood's time zero
	woken      chan struct{}
	published  atomic.Pointer[Status]
	warned     atomic.Pointer[[]string]
	newSecrets atomic.Pointer[[]transport.Secret] // the current one first

	// These belong to the goroutine of Run. Others see only what is published,
	// so no lock is held while the handler is called.
	flood  *Flood
	status Status
	logged map[string]bool // causes of failure, since things were last well
	saver  saver           // lent to transmit

	setUpWarnings []string
	unsaved       error         // why we transmit without saving
	unknownUntil  time.Duration // airtime that we have lost count of may be under an hour old
}

var _ transport.Transport = (*Transport)(nil)

// New checks the config. It does not touch the radio.
func New(cfg Config) (*Transport, error) {
	if err := cfg.Radio.Validate(); err != nil {
		return nil, err
	}
	if !(cfg.Duty >= 0 && cfg.Duty <= 1) {
		return nil, fmt.Errorf("lora: a duty cycle is at most 100%% and not negative, so not %.4g%%", 100*cfg.Duty)
	}
	floodCfg := FloodConfig{
		Secret: cfg.Secret, MaxHops: cfg.MaxHops, Region: cfg.Region, HashSize: cfg.HashSize, State: cfg.State,
		Rand: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
	}
	flood, err := NewFlood(floodCfg)
	lost := err != nil && cfg.KeepOnAir
	if lost { // Any other fault shows again without the state.
		floodCfg.State = nil
		flood, err = NewFlood(floodCfg)
	}
	if err != nil {
		return nil, err
	}
	flood.foreign.node = cfg.Foreign
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	if cfg.Save == nil {
		cfg.Save = func([]byte) error { return nil }
	}
	t := &Transport{
		cfg: cfg, epoch: time.Now(), woken: make(chan struct{}, 1),
		flood: flood, logged: map[string]bool{}, saver: saver{save: cfg.Save},
	}
	t.tune(cfg.Radio.Settings) // So that the budget shows while the radio is absent.
	if lost {
		flood.counter = lostCounter
		flood.leap(t.epoch)
		t.leaveReserve()
	}
	t.publish()
	return t, nil
}

// Medium implements [transport.Transport].
func (*Transport) Medium() transport.Medium { return FloodMedium() }

// Wake implements [transport.Transport].
func (t *Transport) Wake() {
	select {
	case t.woken <- struct{}{}:
	default:
	}
}

// Status may be called at any time, from inside a handler too.
func (t *Transport) Status() Status { return *t.published.Load() }

// Run implements [transport.Transport]. Every fault of a radio can pass, so it
// returns only when ctx ends.
func (t *Transport) Run(ctx context.Context, h transport.Handler) error {
	h = stamping{rekeying{h, t}, t}
	if t.cfg.KeepOnAir {
		t.checkDisk(ctx)
	}
	open := func(ctx context.Context) (*radio.Radio, error) { return radio.Open(ctx, t.cfg.Radio) }
	for ctx.Err() == nil {
		r, err := open(ctx)
		if err == nil {
			open = r.Reopen
			err = t.carry(ctx, r, h)
		}
		if t.status.Up = false; ctx.Err() == nil {
			t.report("radio is down", err)
		}
		t.publish()
		ctxtime.Sleep(ctx, retryEvery)
	}
	t.saver.wait()
	if err := t.save(t.flood.State(t.now())); err != nil {
		t.report("radio stopped", err)
		t.publish()
	}
	return nil
}

// carry runs the flood until the radio goes down or ctx ends, and closes the radio.
func (t *Transport) carry(ctx context.Context, r *radio.Radio, h transport.Handler) error {
	t.up(r.Info())
	h.PeerUp("") // Whoever is in range can be reached anew.

	var (
		packet []byte       // taken from the flood, and not yet sent
		result chan outcome // not nil during a try to send it
	)
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		r.Close()
		if result != nil {
			<-result
			t.flood.Sent(t.now())
		}
		t.flood.foreign.sent(errRadioDown)
	}()
	for {
		now, wait := t.now(), statusEvery
		if packet == nil {
			var wake time.Duration
			if packet, wake = t.flood.Next(now, h); packet == nil {
				wait = min(wait, wake-now)
			}
		}
		if packet != nil && result == nil {
			result = make(chan outcome, 1)
			go t.transmit(ctx, r, t.flood.State(now), packet, result)
		}
		t.publish()

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-t.woken:
		case <-t.flood.foreign.ready():
		case <-time.After(wait):
		case heard, up := <-r.Packets():
			if !up {
				return r.Err()
			}
			t.takeSecrets()
			t.flood.Hear(t.now(), heard, h)
		case o := <-result:
			t.flood.Sent(t.now())
			if result = nil; !errors.Is(o.err, errUnsaved) {
				packet = nil
				t.flood.foreign.sent(o.err)
			}
			if err := cmp.Or(ctx.Err(), r.Err()); err != nil {
				return err
			}
			t.noteSave(o.unsaved)
			t.report("radio does not transmit", o.err)
		}
	}
}

var (
	errUnsaved   = errors.New("lora: cannot save the radio's state")
	errRadioDown = errors.New("lora: the radio went down")
)

// outcome is how a try to transmit went.
type outcome struct {
	err     error
	unsaved error // why it went ahead without saving
}

// transmit runs beside carry, so that reception goes on meanwhile. Saving comes
// first: after a crash we must not reuse a counter, or forget airtime spent.
func (t *Transport) transmit(ctx context.Context, r *radio.Radio, state, packet []byte, result chan<- outcome) {
	var o outcome
	if t.cfg.KeepOnAir {
		o.unsaved = t.saver.try(ctx, state)
	} else if o.err = t.save(state); o.err != nil {
		ctxtime.Sleep(ctx, retryEvery)
	}
	if o.err == nil {
		o.err = r.Send(ctx, packet)
	}
	result <- o
}

func (t *Transport) save(state []byte) error {
	if err := t.cfg.Save(state); err != nil {
		return fmt.Errorf("%w: %w", errUnsaved, err)
	}
	return nil
}

func (t *Transport) up(info radio.Info) {
	t.cfg.Logger.Info("radio is up", "firmware", info.Firmware, "settings", info.Settings.String())
	t.status.Up, t.status.Firmware = true, info.Firmware
	t.report("", nil)
	t.tune(info.Settings)
	t.setUpWarnings = radiocheck.Radio(info, t.cfg.Duty, t.cfg.Region)
}

func (t *Transport) tune(settings meshcore.Settings) {
	t.status.Settings = settings
	t.flood.Tune(settings, cmp.Or(t.cfg.Duty, min(defaultDuty, settings.DutyLimit())))
	if t.cfg.KeepOnAir && t.flood.budget.overspent() {
		t.leaveReserve()
	}
}

// report notes the outcome of a try. Of a run of failures, it logs only the
// first with each cause.
func (t *Transport) report(what string, err error) {
	const mostCauses = 8
	if t.status.Err = err; err == nil {
		clear(t.logged)
		return
	}
	cause := err
	for errors.Unwrap(cause) != nil { // The wrappers hold what varies, such as a local port.
		cause = errors.Unwrap(cause)
	}
	if !t.logged[cause.Error()] && len(t.logged) < mostCauses {
		t.logged[cause.Error()] = true
		t.cfg.Logger.Warn(what, "err", err)
	}
}

func (t *Transport) publish() {
	t.status.Stats = t.flood.Stats(t.now())
	t.warn(t.now())
	t.published.Store(new(t.status))
}

func (t *Transport) now() time.Duration { return time.Since(t.epoch) }

// stamping is a handler that notes when it last received. The flood holds back
// echoes and replays, which say nothing of who is there.
type stamping struct {
	transport.Handler
	transport *Transport
}

func (s stamping) Receive(f transport.Frame) {
	if f.Secret == s.transport.flood.keys.id {
		s.transport.status.Heard = time.Now()
	}
	s.Handler.Receive(f)
}
