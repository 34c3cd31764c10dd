package crew

import (
	"slices"
	"strings"

	"github.com/posse-mesh/posse/mvds"
)

// parts is what a [Member] builds afresh for each operation. The package comment says what each one does.
type parts struct {
	core  *mvds.Core
	group mvds.GroupID
	store mvds.Store
	kinds kindTable
	// orphans are the stored messages whose author is not known, because its profile is
	// damaged. They are applied when a peer replaces that.
	orphans []mvds.Seq

	publisher  *publisher
	roster     *roster
	leads      *leads
	own        *ownSources
	positions  *positions
	attendance *attendance
	stragglers *stragglers
	texts      *texts
	sos        *sosCalls
	tracks     *tracks
	plan       *plan
	markers    *markers
	shapes     *shapes
	admissions *admissions
	bridges    *bridges
	guests     *guests
	mail       *mail
}

func (m *Member) buildParts() error {
	cfg, clock, key, origin := m.cfg, m.clock, publicKeyOf(m.cfg.Key), m.secrets.Origin
	group, store := m.Operation().Group, m.Operation().Store(m.fullStore)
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
	m.texts = newTexts(core, cfg.Rand, m.publisher, m.roster, m.attendance, newPairKeys(cfg.Key, origin))
	m.sos = newSOSCalls(core, clock, cfg.Rand, m.publisher, m.roster, m.own, m.positions, m.leads, m.attendance)
	m.tracks = newTracks(m.publisher, m.roster)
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

// restoreParts gives the parts what they have put in the store's State. By then the roster is
// loaded, and no other message has been applied.
func (m *Member) restoreParts(state map[string][]byte) {
	m.own.restore(state)
	m.tracks.former.restore(state)
	m.positions.restore(state)
	m.mail.client.Restore(state)
	m.guests.restore(state)
	m.sos.history.restore(state, m.group)
}

// ofOperation reports whether a name in the store's State ends with its operation.
func ofOperation(name string) bool {
	return slices.ContainsFunc([]string{viewPrefix, endedPrefix, historyPrefix, contactPrefix, passedPrefix}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// postPending posts the messages that no user asks for, such as profiles and receipts.
// It runs between commits, when whatever it posted before has either been stored or been lost.
func (m *Member) postPending() {
	m.roster.postOwnProfiles(m.own.sources())
	m.sos.reviveCallers()
	m.texts.postReceipts()
	if !m.Switching() {
		m.attendance.postPending()
		m.bridges.announce()
		_ = m.publisher.postAll(m.markers.repairs()) // They are tried again.
	}
}

func (m *Member) newGuests() *guests {
	list := &guestList{core: m.core, clock: m.clock, origin: m.secrets.Origin, roster: m.roster, admissions: m.admissions, bridges: m.bridges}
	return &guests{
		clock: m.clock, bridges: m.bridges, list: list,
		inbound: &inbound{
			clock: m.clock, roster: m.roster, own: m.own, positions: m.positions, texts: m.texts, sos: m.sos,
			markers: m.markers, bridges: m.bridges, list: list, rates: guestRates{clock: m.clock, links: m.positions.links},
		},
		outbound: &outbound{
			core: m.core, clock: m.clock, roster: m.roster, texts: m.texts, sos: m.sos, bridges: m.bridges, list: list,
			send: m.cfg.OnDelivery, passed: map[string]bool{}, lines: map[heardLine]*copies{},
		},
	}
}
