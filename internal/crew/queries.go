package crew

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Date returns the date as the member knows it, or zero if it does not.
func (m *Member) Date() time.Time { return m.clock.date() }

// Name returns what our links call us.
func (m *Member) Name() transport.PeerID { return peerName(m.own.inSlot(0).short) }

// LastBeacon returns the beacon that we last made for ourselves.
func (m *Member) LastBeacon() beacons.Beacon { return m.own.inSlot(0).last }

// Interval returns the usual time between beacons on a link, and whether a
// shortage of airtime has stretched it.
func (m *Member) Interval(id mvds.LinkID) (every time.Duration, stretched bool) {
	l := m.positions.links[id]
	return l.Every(), l.Stretched()
}

// Clashes returns how many beacons we have heard in our name, or a tracker's,
// that we never made, and the age of the last. A cloned disk, a restored backup
// or a forger explains them.
func (m *Member) Clashes() (count int, age *time.Duration) {
	return m.own.clashes, m.clock.age(m.own.lastClash)
}

// Text reads a stored message, if it is a text to the crew, to the user or from the user.
func (u User) Text(r mvds.Record) (Text, bool) {
	t, ok := u.BareText(r)
	if ok {
		u.m.texts.addDelivery(&t.Heading)
		if t.From = u.m.roster.unmarked(t.From); t.recipient.member != nil && t.recipient.listed() { // Otherwise only the mark says that it is a guest.
			t.To = u.m.roster.unmarked(t.To)
		}
		t.Shown = u.m.texts.receipts[receipt{refTo(t.ID), t.recipient.member, true}]
		t.AtHub = t.Ours && u.m.mail.client.AtHub(t.ID)
	}
	return t, ok
}

// BareText is Text without word of who holds it, whose cost grows with the crew.
func (u User) BareText(r mvds.Record) (Text, bool) {
	msg, ok := u.m.open(r)
	if !ok {
		return Text{}, false
	}
	return u.read(msg)
}

func (u User) read(msg message) (Text, bool) {
	t, ok := u.m.texts.read(msg)
	if !ok || !u.mayRead(t.Heading) {
		return Text{}, false
	}
	t.Ours = t.author == u.writer()
	return t, true
}

// Payload reads a stored message, if it is a payload to the crew, to us or from us,
// and has a type. The empty type stands for all.
func (m *Member) Payload(r mvds.Record, typ string) (Payload, bool) {
	msg, ok := m.open(r)
	if !ok {
		return Payload{}, false
	}
	p, ok := m.texts.readPayload(msg)
	if !ok || typ != "" && p.Type != typ {
		return Payload{}, false
	}
	m.texts.addDelivery(&p.Heading)
	return p, true
}

// EndedCalls lists the latest calls that we have seen cancelled, oldest first.
func (m *Member) EndedCalls() []EndedSOS { return slices.Clone(m.sos.ended.calls) }
