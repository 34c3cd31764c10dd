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
	m.leads.restoreStatements()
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
	snapshot, err := store.Get(o.Last)
	if err != nil && !errors.Is(err, mvds.ErrNotFound) {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	maps.DeleteFunc(state, func(name string, _ []byte) bool { return !strings.HasPrefix(name, formerPrefix) })
	m.operations = operations{o}
	state = merged(state, parseSnapshot(snapshot))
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
	m := &Member{cfg: cfg, clock: &clock{wall: wall}, fullStore: &switchingStore{Store: store}, secrets: newSecrets(cfg, state[keyringName])}
	m.User = User{m: m}
	m.hubs = &hubReports{secrets: m.secrets, link: -1}
	if cfg.Mail {
		m.hubs.link = mvds.LinkID(len(cfg.Media) + 1)
	}
	return m, state, nil
}

// build makes the core and the parts for the current operation, and gives them its state and records.
// changes are applied to that state, and go in the next commit.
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
	m.restoreParts(state)
	for r, err := range records {
		if err != nil {
			return err
		}
		if !r.First && r.Key != snapshotKey {
			m.load(r)
		}
	}
	m.sos.ended.restore(state)
	return nil
}
