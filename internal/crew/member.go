package crew

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Config describes a member.
type Config struct {
	// Secret is the crew's.
	Secret [32]byte
	Key    ed25519.PrivateKey
	Name   string
	// Interval is [beacons.Schedule.Interval].
	Interval time.Duration

	// Media describes the links, which must all be shared.
	Media []transport.Medium
	// Rand is the only source of chance.
	Rand *rand.Rand
	// OnFix, if set, is given each fix that a beacon adds to the view, with the
	// [Person.ID] of its source.
	OnFix func(id string, fix beacons.Fix)
}

// Member is one member of a crew. It is not safe for concurrent use.
type Member struct {
	*mvds.Core
	cfg   Config
	group mvds.GroupID
	clock clock

	roster
	self  *member
	count uint64 // of our last message

	lookout
	links  []*link
	own    []*beaconer
	tickAt time.Duration

	receipts
	answers map[call][]*member
	markers map[string]marker
}

// Load returns the member that a store holds, or a new one if it is empty. Its
// elapsed time is zero when the machine's clock reads wall.
//
// The member goes on reading committed messages from the store, through Get.
// Names in the store's State that begin "crew/" are its own.
func Load(cfg Config, store mvds.Store, wall time.Time) (*Member, error) {
	var err error
	if cfg.Name, err = CleanName(cfg.Name); err != nil {
		return nil, err
	}
	m := &Member{
		cfg: cfg, clock: clock{wall: wall}, roster: newRoster(), lookout: newLookout(), receipts: newReceipts(),
		group:   sha256.Sum256(append([]byte("posse/1 group"), cfg.Secret[:]...)),
		answers: map[call][]*member{}, markers: map[string]marker{},
	}
	m.self = m.member(publicKey(cfg.Key.Public().(ed25519.PublicKey)))
	m.Core, err = mvds.NewCore(
		mvds.Config{Self: peerName(m.self.key.source(0, 0)), Groups: []mvds.Group{{ID: m.group, Open: true, Home: true}}, Policy: m.judge},
		mvds.Env{Media: cfg.Media, Rand: cfg.Rand, Get: store.Get, OnStored: m.apply, OnLive: m.onBeacon, OnContact: m.onContact},
	)
	if err != nil {
		return nil, err
	}
	for id, medium := range cfg.Media {
		m.links = append(m.links, &link{id: mvds.LinkID(id), radio: medium.Radio, Schedule: beacons.Schedule{Interval: cfg.Interval}})
	}
	m.describe(m.self, description{name: cfg.Name}, mvds.Record{})
	if err := m.restore(store); err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	m.tidy()
	return m, nil
}

// restore reads the roster, then the view, and then all that depends on them.
// The store's own order will not do: a profile may have been replaced since the
// messages that it vouched for.
func (m *Member) restore(store mvds.Store) error {
	var trackers []mvds.Record
	for r, err := range store.Scan(0) {
		if err != nil {
			return err
		}
		if m.Restore(r); r.First && bytes.HasPrefix(r.Body, []byte{byte(kindProfile)}) {
			m.apply(r)
		} else if r.First {
			trackers = append(trackers, r)
		}
	}
	for _, r := range trackers {
		m.apply(r)
	}

	state, err := store.State()
	if err != nil {
		return err
	}
	m.restoreOwn(state)
	m.restoreView(state)

	for r, err := range store.Scan(0) {
		if err != nil {
			return err
		}
		if !r.First {
			m.apply(r)
		}
	}
	return nil
}

// Advance implements [mvds.Machine].
func (m *Member) Advance(elapsed time.Duration, wall time.Time) {
	m.clock.elapsed, m.clock.wall = elapsed, wall
	m.Core.Advance(elapsed, wall)
}

// Receive implements [mvds.Machine].
func (m *Member) Receive(id mvds.LinkID, f transport.Frame) {
	l := m.links[id]
	l.heardAt = stamp(m.clock.elapsed)
	if s, ok := peerSource(f.From); ok {
		if sighting := m.sightings[s]; sighting != nil {
			sighting.heard, sighting.via = m.clock.now(), l.via()
		}
	}
	m.Core.Receive(id, f)
}

// Pull implements [mvds.Machine].
func (m *Member) Pull(id mvds.LinkID, room transport.Room) (transport.Frame, bool) {
	l := m.links[id]
	if l.Turn, l.Load = room.Turn, room.Load; !l.up {
		m.start(l)
	}
	return m.Core.Pull(id, room)
}

// Poll implements [mvds.Machine].
func (m *Member) Poll() mvds.Work {
	if m.clock.elapsed >= m.tickAt {
		m.tick()
	}
	work := m.Core.Poll()
	work.Wake = min(work.Wake, m.tickAt)
	return work
}

// Unsaved implements [mvds.Machine].
func (m *Member) Unsaved() mvds.Batch {
	for _, b := range m.own {
		b.saving = b.issued
	}
	return m.Core.Unsaved()
}

// Saved implements [mvds.Machine].
func (m *Member) Saved(err error) {
	m.Core.Saved(err)
	if err == nil {
		for _, b := range m.own {
			m.announce(b)
		}
	}
	m.unsettled = m.unsettled || err != nil
	m.tidy()
}

// tidy posts what we owe and have not stored. It runs between commits, so
// nothing that it posted before is still on its way to the disk.
func (m *Member) tidy() {
	if m.unsettled {
		m.unsettled = false
		m.settleIDs()
	}
	m.postReceipts()
	m.insist()
}

// post signs and appends a message of ours, with the next count.
func (m *Member) post(k kind, content []byte) (mvds.ID, error) {
	m.count++
	return m.postAt(timestamp(m.clock.date()), body{k, m.self.key.handle(), m.count, content})
}

func (m *Member) postAt(timestamp int64, b body) (mvds.ID, error) {
	return m.Append(sign(m.cfg.Key, mvds.Message{Group: m.group, Timestamp: timestamp, Body: b.bytes()}))
}
