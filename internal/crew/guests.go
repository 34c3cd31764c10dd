package crew

import (
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// guests is all that bridging takes, whatever the network.
type guests struct {
	clock   *clock
	bridges *bridges

	list     *guestList    // who has been heard, and who is let in
	inbound  *inbound      // what they have for the crew
	outbound *outbound     // what the crew has for them
	tickAt   time.Duration // when tick next has work; zero for at once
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

func (g *guests) restore(state map[string][]byte) {
	g.list.restore(state)
	g.outbound.restore(state)
}

func (g *guests) tick() {
	if g.clock.elapsed >= g.tickAt {
		g.tickAt = min(g.inbound.tick(), g.outbound.tick())
	}
}

// commitEnded has the next tick look at whatever the commit has changed.
func (g *guests) commitEnded(err error) {
	g.inbound.commitEnded(err)
	if g.tickAt = 0; err != nil {
		g.bridges.commitFailed()
	}
}

// maxGuestID is the most bytes in a [bridge.Guest.ID].
const maxGuestID = 128

// HearGuest is [bridge.Host.Hear], for our bridge to a network.
func (m *Member) HearGuest(network bridge.Network, e bridge.Event) bool {
	g, line := m.guests, e.Text
	if e.From.ID == "" {
		line = e.From.Name + ": " + e.Text
	}
	switch _, ours := g.bridges.ours[network]; {
	case !ours || len(e.From.ID) > maxGuestID:
		return false
	case e.Self:
		g.bridges.setRadio(guestTag(m.secrets.Origin, network, e.From))
		return false
	case e.OnChannel && bridge.IsLine(line):
		g.outbound.overhear(network, line)
		g.tickAt = 0
		return false
	}
	guest := g.list.hear(network, e)
	if guest == nil {
		return false
	}
	queued, admitted := guest.queue(e, m.clock), g.list.admits(guest)
	if admitted {
		g.outbound.onHeard(g.list.person(guest))
		g.tickAt = 0
		g.tick()
	}
	return queued && admitted && !guest.holdsTexts()
}

// Delivered takes the outcome of a [Config.OnDelivery].
func (m *Member) Delivered(d Delivery, err error) {
	m.guests.outbound.finish(d, err == nil)
	m.guests.tickAt = 0
}

func (m *Member) applyText(msg message, _ crewText) {
	if msg.count&(guestBit|toGuestsBit) != 0 {
		m.applyGuestText(msg)
	}
}

func (m *Member) applyDirectText(msg message, s sealed) {
	m.texts.applyDirect(msg, s)
	if _, unshown := m.texts.unshown[refTo(msg.id)]; unshown || msg.guest() != 0 {
		m.applyGuestText(msg)
	}
}

// applyGuestText takes a text that may be from a guest, or for one.
func (m *Member) applyGuestText(msg message) {
	t, ok := m.texts.read(msg)
	if !ok {
		return
	}
	if t.Guest != "" {
		m.texts.keepFirstCopy(msg, t.Text)
		m.bridges.noteText(t.author.member, msg.guest(), t.Time)
	}
	m.guests.outbound.addText(t)
}
