package crew

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/client"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Config describes a member.
type Config struct {
	// Secret is shared by the whole crew.
	Secret [32]byte
	Key    ed25519.PrivateKey
	Name   string
	// Interval is [beacons.Schedule.Interval].
	Interval time.Duration

	// Media describes the links, which must all be shared.
	Media []transport.Medium
	// OwnLinks lists those that are the application's own, and so neither radio nor IP.
	OwnLinks []mvds.LinkID
	// Mail adds a link to the mail of hubs, whose ID follows those of Media.
	Mail bool
	// Rand is the only source of chance.
	Rand *rand.Rand
	// OnFix, if set, is given each fix that a beacon adds to the view, with the
	// [Person.ID] of its source.
	OnFix func(id string, fix beacons.Fix)
}

// Member is one member of a crew. It is not safe for concurrent use.
type Member struct {
	core  *mvds.Core
	clock *clock
	group mvds.GroupID
	kinds kindTable
	// orphans are the stored messages whose author is not known, because its profile is
	// damaged. They are applied when a peer replaces that.
	orphans []mvds.Seq
	store   mvds.Store

	publisher *publisher
	roster    *roster
	own       *ownSources
	positions *positions
	texts     *texts
	sos       *sosCalls
	markers   *markers
	tracks    *tracks
	mail      *mail
}

// Load returns the member that a store holds, or a new one if it is empty. Its
// elapsed time is zero when the machine's clock reads wall.
//
// The member goes on reading committed messages from the store, through Get.
// Names in the store's State that begin "crew/" are its own.
func Load(cfg Config, store mvds.Store, wall time.Time) (*Member, error) {
	name, err := CleanName(cfg.Name)
	if err != nil {
		return nil, err
	}
	m, err := newMember(cfg, store, wall)
	if err != nil {
		return nil, err
	}
	// We are in the roster from the start. A stored profile replaces this one.
	m.applyProfile(message{author: m.roster.self}, profile{description: description{name: name}})
	if err := m.restore(); err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	m.sos.resumeIntents()
	m.postPending()
	return m, nil
}

// newMember builds the core and the parts, all empty.
func newMember(cfg Config, store mvds.Store, wall time.Time) (*Member, error) {
	key, clock := publicKeyOf(cfg.Key), &clock{wall: wall}
	group := mvds.GroupID(sha256.Sum256(append([]byte("posse/1 group"), cfg.Secret[:]...)))
	m := &Member{clock: clock, group: group, store: store}
	core, err := mvds.NewCore(
		mvds.Config{Self: peerName(key.shortID(0, 0)), Groups: []mvds.Group{{ID: group, Open: true, Home: true}}, Policy: m.judge},
		mvds.Env{
			Media: cfg.Media, Rand: cfg.Rand, Get: store.Get,
			OnStored: m.onStored, OnUnsaved: m.onUnsaved, OnLive: m.onLive, OnContact: m.onContact,
		},
	)
	if err != nil {
		return nil, err
	}
	links := make([]*link, len(cfg.Media))
	for id, medium := range cfg.Media {
		links[id] = newLink(core, clock, group, mvds.LinkID(id), medium, cfg)
	}

	m.core = core
	m.publisher = newPublisher(core, clock, group, cfg.Key)
	m.roster = newRoster(m.publisher, cfg.Rand, key)
	m.own = newOwnSources(core, clock, cfg.Rand, links)
	m.positions = newPositions(core, clock, cfg.Rand, links, m.roster, m.own, cfg.OnFix)
	m.texts = newTexts(core, clock, cfg.Rand, m.publisher, m.roster, newPairKeys(cfg.Key, group))
	m.sos = newSOSCalls(core, clock, cfg.Rand, m.publisher, m.roster, m.own, m.positions)
	m.markers = newMarkers(clock, m.publisher, m.roster)
	m.tracks = newTracks(clock, m.publisher, m.roster)
	m.mail = newMail(cfg, core, store, group, m.roster, m.own, m.positions)
	m.kinds = m.newKindTable()
	return m, nil
}

// restore loads the roster, then the positions, and then the other messages.
// One pass in the store's order would not do: a profile that has been replaced
// comes after the messages that need it to name their author.
func (m *Member) restore() error {
	state, err := m.store.State()
	if err != nil {
		return err
	}
	m.mail.inUse = client.KnowsHubs(state)

	var trackers []mvds.Record
	for r, err := range m.store.Scan(0) {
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

	for r, err := range m.store.Scan(0) {
		if err != nil {
			return err
		}
		if !r.First {
			m.load(r)
		}
	}
	m.sos.ended.restore(state)
	return nil
}
