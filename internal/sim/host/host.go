// Package host runs one member on a virtual clock. It stands where the daemon
// has its goroutines, disk and sockets, and runs the same crew.Member and
// lora.Flood. A [Hub] does the same for a hub's mail.
package host

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Epoch is the true date when a run begins.
var Epoch = time.Date(2027, time.March, 6, 8, 0, 0, 0, time.UTC)

// Modem is a radio that sends one packet at a time.
type Modem interface {
	Idle() bool
	Send(packet []byte, done func())
}

// Host is one machine. Set the exported fields, then call Start.
type Host struct {
	Clock *channel.Clock
	Rand  *rand.Rand
	// Crew's Media, Rand and OnSecrets are filled in. Its Secret is the crew's first, even if it has a Keyring.
	Crew crew.Config
	// Store outlives a crash.
	Store *mvds.MemoryStore
	// Modem and Publish are the radio and the IP link. Either may be nil.
	Modem   Modem
	Publish func(transport.Frame)
	// Mail gives the member a link to hubs. See [Host.Dial].
	Mail bool
	// Radio is what the modem is tuned to. Zero means [channel.FieldRadio].
	Radio meshcore.Settings
	// NeverCrashes spares the work of encoding the flood's state, which only a
	// restart reads. Writing it takes as long as ever.
	NeverCrashes bool
	// ClockError is how wrong the machine's date is.
	ClockError time.Duration

	// The hooks are optional.

	// Disk gives the time that a write takes, and whether it fails.
	Disk func() (time.Duration, error)
	// BeforeStep runs at the start of every step, and may use the member.
	BeforeStep func()
	// OnUnsaved runs as a commit begins, OnCommit once it is on disk, and
	// OnSaved once the member knows the outcome.
	OnUnsaved func(mvds.Batch)
	OnCommit  func(mvds.Batch)
	OnSaved   func(mvds.Batch, error)
	// OnPull sees each frame that the member gives to its radio or its IP link.
	OnPull func(transport.Frame)

	floodState []byte
	*life
}

// life is everything that a crash destroys.
type life struct {
	Member *crew.Member
	Flood  *lora.Flood

	born            time.Duration
	links           []*link
	radio, ip       *link
	mail, handovers *link
	secrets         []transport.Secret         // the current one first
	calls           map[transport.PeerID]*call // by the hub's name
	poll            *channel.Timer
	saving          bool
	sending         bool
}

// link is the member as one transport sees it.
type link struct {
	host *Host
	id   mvds.LinkID
	pump *channel.Timer
}

// Start boots the machine from what it has stored.
func (h *Host) Start() error {
	l := &life{born: h.Clock.Now()}
	h.life, l.poll = l, h.timer(l, func() { h.Do(func() {}) })
	cfg := h.Crew
	cfg.Rand, cfg.Media, cfg.OnSecrets = h.Rand, nil, h.rekey
	l.secrets = []transport.Secret{{Key: cfg.Secret}}
	if cfg.Keyring != nil {
		l.secrets[0].Key = cfg.Keyring.Secret
	}
	attach := func(medium transport.Medium, pump func()) *link {
		k := &link{h, mvds.LinkID(len(l.links)), h.timer(l, pump)}
		l.links, cfg.Media = append(l.links, k), append(cfg.Media, medium)
		k.pump.Set(l.born)
		return k
	}
	var err error
	if h.Modem != nil {
		if l.Flood, err = lora.NewFlood(lora.FloodConfig{Secret: l.secrets[0].Key, Rand: h.Rand, State: h.floodState}); err != nil {
			return err
		}
		l.Flood.Tune(cmp.Or(h.Radio, channel.FieldRadio), channel.Duty)
		l.radio = attach(lora.FloodMedium(), h.pumpRadio)
	}
	if h.Publish != nil {
		l.ip = attach(transport.Medium{MaxFrame: 256 << 10, Shared: true, Addressed: true}, h.pumpIP)
	}
	if cfg.Mail = h.Mail; h.Mail {
		l.mail, l.calls = &link{h, mvds.LinkID(len(l.links)), h.timer(l, h.pumpMail)}, map[transport.PeerID]*call{}
		l.handovers = &link{h, l.mail.id + 1, h.timer(l, h.pumpHandovers)}
		l.links = append(l.links, l.mail, l.handovers)
	}
	if l.Member, err = crew.Load(cfg, h.Store, h.date()); err != nil {
		return err
	}
	l.poll.Set(l.born)
	return nil
}

// Crash stops the machine at once.
func (h *Host) Crash() {
	if h.Up() {
		for _, name := range slices.Sorted(maps.Keys(h.calls)) {
			h.calls[name].drop()
		}
	}
	h.life = nil
}

// Backup copies the machine's disk. Restore stops the machine, and puts the copy back.
func (h *Host) Backup() (restore func()) {
	saved, floodState := clone(h.Store), h.floodState
	return func() {
		h.Crash()
		h.Store, h.floodState = clone(saved), floodState
	}
}

// clone ignores errors, since a memory store has none.
func clone(store *mvds.MemoryStore) *mvds.MemoryStore {
	var all mvds.Batch
	for r := range store.Scan(0) {
		all.Add = append(all.Add, r)
	}
	all.State, _ = store.State()
	copied := &mvds.MemoryStore{}
	_ = copied.Commit(all)
	return copied
}

// Up reports whether the machine is running.
func (h *Host) Up() bool { return h.life != nil }

func (h *Host) date() time.Time { return Epoch.Add(h.Clock.Now()).Add(h.ClockError) }

func (h *Host) elapsed() time.Duration { return h.Clock.Now() - h.born }

// during returns f, made to do nothing once the life has ended.
func (h *Host) during(l *life, f func()) func() {
	return func() {
		if h.life == l {
			f()
		}
	}
}

func (h *Host) timer(l *life, f func()) *channel.Timer { return h.Clock.NewTimer(h.during(l, f)) }

// wake has a timer fire by a time on the elapsed scale.
func (h *Host) wake(t *channel.Timer, at time.Duration) {
	if at < mvds.Never-h.born && (!t.Pending() || h.born+at < t.Due()) {
		t.Set(h.born + at)
	}
}

// Do runs one step, in which f may use the member.
func (h *Host) Do(f func()) {
	now := h.elapsed()
	h.Member.Advance(now, h.date())
	if h.BeforeStep != nil {
		h.BeforeStep()
	}
	f()
	work := h.Member.Poll()
	for _, id := range work.Pull {
		h.wake(h.links[id].pump, now)
	}
	h.wake(h.poll, work.Wake)
	if work.Save && !h.saving {
		h.saving = true
		h.Clock.After(0, h.during(h.life, h.commit))
	}
}

func (h *Host) write() (time.Duration, error) {
	if h.Disk == nil {
		return 10 * time.Millisecond, nil
	}
	return h.Disk()
}

// commit takes three steps, so that a crash can fall between any two.
func (h *Host) commit() {
	var batch mvds.Batch
	h.Do(func() {
		if batch = h.Member.Unsaved(); h.OnUnsaved != nil {
			h.OnUnsaved(batch)
		}
	})
	took, err := h.write()
	h.Clock.After(took/2, h.during(h.life, func() {
		if err == nil {
			err = h.Store.Commit(batch)
		}
		if err == nil && h.OnCommit != nil {
			h.OnCommit(batch)
		}
	}))
	h.Clock.After(took, h.during(h.life, func() {
		h.saving = false
		h.Do(func() { h.Member.Saved(err) })
		if h.OnSaved != nil {
			h.OnSaved(batch, err)
		}
	}))
}
