package crew

import (
	"iter"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/client"
	"github.com/posse-mesh/posse/mvds"
)

// This file implements [client.Owner], whose comments say what each method does.

// mailID names a member in mail. Its name on the links would not do, since that can pass
// to another member while the mail waits at a hub.
func mailID(a *member) client.MemberID { return client.MemberID(a.key[:]) }

func (m *mail) Holders(id mvds.ID) (holders []client.MemberID) {
	for _, name := range m.core.Holders(id) {
		if a := m.roster.named(name); a != nil {
			holders = append(holders, mailID(a))
		}
	}
	return holders
}

func (m *mail) Learn(who client.MemberID, held []mvds.ID) bool {
	for _, a := range m.roster.withHandle(handle(who[:])) {
		if name := peerName(a.primary().short); mailID(a) == who && m.roster.named(name) == a {
			m.core.Learn(name, held...)
			return true
		}
	}
	return false
}

func (m *mail) Members(c client.Circle) iter.Seq[client.MemberID] {
	return func(yield func(client.MemberID) bool) {
		for s := range m.others(c) {
			if s.slot == 0 && !yield(mailID(s.owner)) {
				return
			}
		}
	}
}

func (m *mail) Beacons(c client.Circle) iter.Seq[beacons.Beacon] {
	return func(yield func(beacons.Beacon) bool) {
		for _, s := range m.own.all {
			if c == client.Ours && s.sendable() && !yield(s.last) {
				return
			}
		}
		for s := range m.others(c) {
			if b, ok := m.positions.view.Get(s.short); ok && !yield(b) {
				return
			}
		}
	}
}

// others yields the sources of a circle that are not ours.
func (m *mail) others(c client.Circle) iter.Seq[*source] {
	return func(yield func(*source) bool) {
		if links := m.positions.links; c == client.Ours || c == client.OffGrid && len(links) == 1 && links[0].via == ViaIP {
			return
		}
		for _, s := range m.roster.sources {
			if !m.roster.ours(s) && (c == client.Everyone || m.positions.offGrid(s.short)) && !yield(s) {
				return
			}
		}
	}
}

// OnBeacon passes nothing on, since it is not news: other links get it among their repairs.
// One of our own matters only if we have lost its ts, for the hub would refuse our next.
func (m *mail) OnBeacon(b beacons.Beacon) {
	switch s := m.own.withShortID(b.Source); {
	case b.TS == beacons.FirstTS:
	case s == nil:
		m.positions.acceptCarried(b)
	case b.TS.After(s.last.TS):
		m.own.onClash(s, b)
	}
}

func (m *mail) Read(seq mvds.Seq) (mvds.Record, bool) {
	if r, ok := m.unsaved[seq]; ok {
		return r, true
	}
	r, err := m.store.Get(seq)
	return r, err == nil && m.core.Verify(r)
}

func (m *mail) Import(msg mvds.Message) error { return m.core.Import(msg) }
func (m *mail) Holds(id mvds.ID) bool         { return m.core.Holds(id) }
func (m *mail) Put(name string, value []byte) { m.core.Put(name, value) }

func (m *mail) Defer(wait time.Duration) {
	for _, l := range m.positions.links {
		if l.via == ViaIP {
			m.core.Defer(l.id, wait)
		}
	}
}
