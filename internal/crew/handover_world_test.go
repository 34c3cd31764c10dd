package crew_test

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport"
)

// What a crew does with its leads and secrets.

func pinOf(name string) handover.Pin {
	return handover.Key(keyOf(name).Public().(ed25519.PublicKey)).Pin()
}

// led makes a crew that has met, whose first member is its lead. Any radios all hear each other.
func (w *world) led(has links, names ...string) []*member {
	var members []*member
	for _, name := range names {
		m := w.add(name, has)
		m.Crew.Lead = pinOf(names[0])
		members = append(members, m)
	}
	together(members...)
	w.meet(members...)
	return members
}

// ledCrowd is led for many members on radios, named m0, m1 and so on.
func (w *world) ledCrowd(members int) []*member {
	var names []string
	for i := range members {
		names = append(names, fmt.Sprint("m", i))
	}
	return w.led(radio, names...)
}

// together puts some radios in range of each other, and of no others.
func together(members ...*member) {
	for _, m := range members {
		m.neighbours = slices.DeleteFunc(slices.Clone(members), func(other *member) bool { return other == m || other.Modem == nil })
	}
}

// invite makes a machine that has an invite from a member, and is not yet started.
func (m *member) invite(name string, has links) *member {
	newcomer, k := m.w.add(name, has), m.Member.Keyring()
	if newcomer.Crew.Lead = k.Position.Lead; k.HandedOver() {
		p := handover.Position{Lead: k.Position.Lead, Handover: k.Position.Handover}
		p.Epoch, p.Topic, p.Operation = k.Position.Epoch, k.Position.Topic, k.Position.Operation
		newcomer.Crew.Keyring = &crew.Keyring{Secret: k.Secret, Seed: k.Seed, Origin: k.Origin, Position: p, Invited: true}
	}
	return newcomer
}

func (m *member) secret() [32]byte { return m.Member.Keyring().Secret }

func (m *member) remove(name string) {
	m.w.Helper()
	m.must(func(m *crew.Member) error { return m.Remove(name) })
}

func (m *member) begin(name string) {
	m.w.Helper()
	m.must(func(m *crew.Member) error { return m.BeginOperation(name) })
}

// appoint makes a lead, and waits until some members know.
func (m *member) appoint(name string, told ...*member) {
	m.w.Helper()
	m.must(func(m *crew.Member) error { return m.Appoint(name) })
	for _, other := range told {
		m.w.until("the appointment arrives", func() bool { return other.standing(name).Lead })
	}
}

func (m *member) refuses(cause string, deed func(*crew.Member) error) {
	m.w.Helper()
	m.Do(func() { require.ErrorContains(m.w, deed(m.Member), cause) })
}

func (m *member) standing(name string) (found crew.Membership) {
	m.Do(func() {
		for _, s := range m.Member.Members() {
			if s.Name == name {
				found = s
			}
		}
	})
	return found
}

// agree waits until some members are under one secret, and in its operation.
func (w *world) agree(members ...*member) time.Duration {
	w.Helper()
	return w.until("all are under one secret", func() bool {
		return !slices.ContainsFunc(members, func(m *member) bool {
			return m.secret() != members[0].secret() || m.Member.Operation().Group != members[0].Member.Operation().Group
		})
	})
}

func (m *member) awaitDispute(kind crew.DisputeKind) (found crew.Dispute) {
	m.w.Helper()
	m.w.until(m.Crew.Name+" knows where it stands", func() bool {
		return slices.ContainsFunc(m.Member.Disputes(), func(d crew.Dispute) bool { found = d; return d.Kind == kind })
	})
	return found
}

// chat returns the texts of the current operation.
func (m *member) chat() (texts []crew.Text) {
	for r, err := range m.Member.Operation().Store(m.Store).Scan(0) {
		require.NoError(m.w, err)
		if t, ok := m.Member.Text(r); ok {
			texts = append(texts, t)
		}
	}
	return texts
}

func (m *member) awaitWords(words string) (found crew.Text) {
	m.w.Helper()
	m.w.until(m.Crew.Name+" reads "+words, func() bool {
		return slices.ContainsFunc(m.chat(), func(t crew.Text) bool { found = t; return t.Text == words })
	})
	return found
}

func (m *member) operations() (names []string) {
	for _, o := range m.Member.Operations() {
		names = append(names, o.Name)
	}
	return names
}

func (m *member) airtimeSince(t time.Duration) (sum time.Duration) {
	for _, sent := range m.aired {
		if sent.start >= t {
			sum += sent.end - sent.start
		}
	}
	return sum
}

// hello returns a frame that says only that someone with a made-up name is there.
func hello(name int) []transport.Frame {
	return []transport.Frame{{From: transport.PeerID([]byte{1, byte(name >> 8), byte(name)})}}
}
