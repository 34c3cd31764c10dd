package crew

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strings"
	"time"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/mail/client"
	"github.com/posse-mesh/posse/mvds"
)

// Load returns the member that a store holds, or a new one if it is empty. Its
// elapsed time is zero when the machine's clock reads wall.
//
// The member goes on reading committed messages from the store, but only those of the
// current operation. Names in the store's State that begin "crew/" are its own.
func Load(cfg Config, store mvds.Store, wall time.Time) (*Member, error) {
	m, state, err := newMember(cfg, store, wall)
	if err != nil {
		return nil, err
	}
	if m.operations, err = loadOperations(store, state[operationsName], m.secrets.Keyring); err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	m.operations = m.operations.named(m.secrets.Keyring)
	if cfg.OnOperation != nil {
		cfg.OnOperation(m.Operation())
	}
	if err := m.build(state, nil, m.Operation().Store(store).Scan(0)); err != nil {
		return nil, err
	}
	m.leads.recall()
	m.stragglers.begin()
	m.followHandovers()
	if m.Switching() { // The store is older than the keyring that we were given.
		m.core.Put(keyringName, m.secrets.Bytes())
	}
	m.postPending()
	return m, nil
}

// LoadPast returns the member as it was when an operation ended. It is only to be read.
func LoadPast(cfg Config, store mvds.Store, o Operation, wall time.Time) (*Member, error) {
	m, state, err := newMember(cfg, store, wall)
	if err != nil {
		return nil, err
	}
	closing, err := store.Get(o.Last)
	if err != nil && !errors.Is(err, mvds.ErrNotFound) {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	maps.DeleteFunc(state, func(name string, _ []byte) bool { return !strings.HasPrefix(name, formerPrefix) })
	m.operations = operations{o}
	state = merged(state, closingState(closing))
	if then, err := decodeGob[handover.Position](state[positionName]); err == nil {
		m.secrets.Position = then
	}
	return m, m.build(state, nil, o.Store(store).Scan(0))
}

// newMember returns a member with only what outlasts an operation, and the store's state.
func newMember(cfg Config, store mvds.Store, wall time.Time) (_ *Member, state map[string][]byte, err error) {
	if cfg.Name, err = CleanName(cfg.Name); err != nil {
		return nil, nil, err
	}
	if state, err = store.State(); err != nil {
		return nil, nil, fmt.Errorf("reading the store: %w", err)
	}
	m := &Member{cfg: cfg, clock: &clock{wall: wall}, whole: &switchingStore{Store: store}, secrets: newSecrets(cfg, state[keyringName])}
	m.User = User{m: m}
	m.hubs = &hubReports{secrets: m.secrets, link: -1}
	if cfg.Mail {
		m.hubs.link = mvds.LinkID(len(cfg.Media) + 1)
	}
	return m, state, nil
}

// build makes the core and the parts for the current operation, and gives them its state and records.
// Any changes to that state go in the next commit.
func (m *Member) build(state, changes map[string][]byte, records iter.Seq2[mvds.Record, error]) error {
	if err := m.buildParts(); err != nil {
		return err
	}
	for _, name := range sortedKeys(changes) {
		m.core.Put(name, changes[name])
	}
	m.roster.setRemoved(m.secrets.Position.Removed)
	// We are in the roster from the start. A stored profile replaces this one.
	m.applyProfile(message{author: m.roster.self}, profile{description: description{name: m.cfg.Name}})
	if err := m.restore(merged(state, changes), records); err != nil {
		return fmt.Errorf("reading the store: %w", err)
	}
	m.sos.resumeIntents()
	return nil
}

func (m *Member) buildParts() error {
	cfg, clock, key, origin := m.cfg, m.clock, publicKeyOf(m.cfg.Key), m.secrets.Origin
	group, store := m.Operation().Group, m.Operation().Store(m.whole)
	core, err := mvds.NewCore(
		mvds.Config{Self: peerName(key.firstShortID()), Groups: []mvds.Group{{ID: group, Open: true, Home: true}}, Policy: m.judge},
		mvds.Env{
			Media: cfg.Media, Rand: cfg.Rand, Get: store.Get,
			OnStored: m.onStored, OnUnsaved: m.onUnsaved, OnLive: m.onLive, OnContact: m.onContact,
		},
	)
	if err != nil {
		return err
	}
	core.Advance(clock.elapsed, clock.wall)
	core.Restore(mvds.Record{Seq: m.Operation().After}) // New records go beyond those of past operations.
	links := make([]*link, len(cfg.Media))
	for id, medium := range cfg.Media {
		links[id] = newLink(core, clock, group, mvds.LinkID(id), medium, cfg)
	}
	m.core, m.group, m.store, m.orphans = core, group, store, nil
	m.publisher = newPublisher(core, clock, group, origin, cfg.Key)
	m.roster = newRoster(m.publisher, cfg.Rand, key)
	m.leads = newLeads(core, clock, cfg.Rand, m.secrets, m.publisher, m.roster)
	m.own = newOwnSources(core, clock, cfg.Rand, links)
	m.positions = newPositions(core, clock, cfg.Rand, links, m.roster, m.own, cfg.OnFix)
	m.attendance = newAttendance(core, clock, m.secrets, m.publisher, m.roster, m.positions, m.leads)
	m.stragglers = &stragglers{
		core: core, clock: clock, rand: cfg.Rand, store: store, secrets: m.secrets, roster: m.roster,
		leads: m.leads, attendance: m.attendance, links: links, check: m.check,
	}
	m.texts = newTexts(core, clock, cfg.Rand, m.publisher, m.roster, m.attendance, newPairKeys(cfg.Key, origin))
	m.sos = newSOSCalls(core, clock, cfg.Rand, m.publisher, m.roster, m.own, m.positions, m.leads, m.attendance)
	m.tracks = newTracks(clock, m.publisher, m.roster)
	m.plan = newPlan()
	m.markers = newMarkers(clock, cfg.Rand, m.plan, m.roster)
	m.shapes = &shapes{rand: cfg.Rand, plan: m.plan, roster: m.roster, tracks: m.tracks}
	m.admissions = newAdmissions(m.publisher)
	m.bridges = newBridges(cfg.Bridges, m.publisher, m.roster, m.positions, m.admissions)
	m.guests = m.newGuests()
	m.mail = newMail(cfg, core, store, group, m.secrets, m.roster, m.own, m.positions)
	m.mail.client.Advance(clock.elapsed, clock.date())
	m.kinds = m.newKindTable()
	return nil
}

// restore loads the roster, then the positions, and then the other messages.
// One pass in the store's order would not do: a profile that has been replaced
// comes after the messages that need it to name their author.
func (m *Member) restore(state map[string][]byte, records iter.Seq2[mvds.Record, error]) error {
	maps.DeleteFunc(state, func(_ string, value []byte) bool { return value == nil })
	m.mail.inUse = client.KnowsHubs(state)
	var trackers []mvds.Record
	for r, err := range records {
		if err != nil {
			return err
		}
		m.core.Restore(r)
		m.mail.onStored(r)
		if r.First && bytes.HasPrefix(r.Body, []byte{byte(kindProfile)}) {
			m.load(r)
		} else if r.First {
			trackers = append(trackers, r)
		}
	}
	for _, r := range trackers {
		m.load(r)
	}
	m.own.restore(state)
	m.tracks.former.restore(state)
	m.positions.restore(state)
	m.mail.client.Restore(state)
	m.guests.restore(state)
	m.sos.history.restore(state, m.group)
	for r, err := range records {
		if err != nil {
			return err
		}
		if !r.First && r.Key != closingKey {
			m.load(r)
		}
	}
	m.sos.ended.restore(state)
	return nil
}
