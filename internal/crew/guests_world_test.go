package crew_test

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
)

// guestNet is another network, on which every bridge hears all that is said.
type guestNet struct {
	bridge.Medium
	w       *world
	bridges []*member
	events  int
	// sent is all that has gone out, and tries counts failures too.
	sent  []sentLine
	tries int
	deaf  bool // no guest answers
	down  bool // nothing goes out
}

type sentLine struct {
	by string
	bridge.Message
}

var (
	meshtastic = bridge.Medium{Network: bridge.Meshtastic, MaxLine: 200, Copies: 1}
	meshCore   = bridge.Medium{Network: bridge.MeshCore, MaxLine: 139, Copies: 2}
	tak        = bridge.Medium{Network: bridge.TAK}
)

// bridge restarts some members with a bridge to a new network, and waits until all know of that.
func (w *world) bridge(medium bridge.Medium, members ...*member) *guestNet {
	n := &guestNet{Medium: medium, w: w, bridges: members}
	for _, m := range members {
		other := m.Crew.OnDelivery
		m.Crew.Bridges = append(m.Crew.Bridges, medium)
		m.Crew.OnDelivery = func(d crew.Delivery) {
			if d.Network != medium.Network {
				other(d)
				return
			}
			w.clock.After(time.Second, func() { n.deliver(m, d) })
		}
		m.restart()
	}
	for _, m := range w.members {
		w.until(m.Crew.Name+" knows the bridges", func() bool { return !m.Up() || len(m.Member.Bridges()[medium.Network]) == len(members) })
	}
	return n
}

func (n *guestNet) deliver(by *member, d crew.Delivery) {
	if n.tries++; !by.Up() {
		return
	}
	if n.down || n.deaf && d.To.ID != "" {
		by.Do(func() { by.Member.Delivered(d, errors.New("no ack")) })
		return
	}
	n.sent = append(n.sent, sentLine{by.Crew.Name, d.Message})
	by.Do(func() { by.Member.Delivered(d, nil) })
	for _, m := range n.bridges {
		if m != by && d.To.ID == "" && n.Copies > 0 {
			m.hearGuest(n.Network, bridge.Event{From: bridge.Guest{ID: "radio of " + by.Crew.Name}, OnChannel: true, Text: d.Line()})
		}
	}
}

func (m *member) hearGuest(network bridge.Network, e bridge.Event) (taken bool) {
	if m.Up() {
		m.Do(func() { taken = m.Member.HearGuest(network, e) })
	}
	return taken
}

// hear gives an event to some bridges, or to all, and reports whether the last took it.
func (n *guestNet) hear(e bridge.Event, at ...*member) (taken bool) {
	if n.events++; e.Key == "" {
		e.Key = fmt.Sprint(n.events)
	}
	if at == nil {
		at = n.bridges
	}
	for _, m := range at {
		taken = m.hearGuest(n.Network, e)
	}
	return taken
}

func (n *guestNet) lines() (all []string) {
	for _, s := range n.sent {
		all = append(all, s.Line())
	}
	return all
}

func (n *guestNet) awaitLine(line string) {
	n.w.Helper()
	n.w.until("guests are sent "+line, func() bool { return slices.Contains(n.lines(), line) })
}

var ann = bridge.Guest{ID: "!0000a001", Name: "Ann"}

func says(g bridge.Guest, words string) bridge.Event {
	return bridge.Event{From: g, OnChannel: true, Text: words}
}

func standsAt(g bridge.Guest, at beacons.Position) bridge.Event {
	return bridge.Event{From: g, OnChannel: true, Fix: &beacons.Fix{Position: at}}
}

// offChannel returns an event as it comes from someone who has not shown the channel's key.
func offChannel(e bridge.Event) bridge.Event {
	e.OnChannel, e.Direct = false, true
	return e
}

func (m *member) admit(who string)  { m.must(func(m *crew.Member) error { return m.AdmitGuest(who) }) }
func (m *member) ignore(who string) { m.must(func(m *crew.Member) error { return m.IgnoreGuest(who) }) }

// guests lists each name, with a ? if it waits and a - if it is ignored.
func (m *member) guests() (all []string) {
	for _, g := range m.Member.Guests() {
		switch {
		case g.Admitted:
			all = append(all, g.Name)
		case g.Ignored:
			all = append(all, g.Name+"-")
		default:
			all = append(all, g.Name+"?")
		}
	}
	return all
}

// copies counts the stored messages of a kind.
func (m *member) copies(kind byte) (n int) {
	for _, r := range m.records() {
		if r.Body[0] == kind {
			n++
		}
	}
	return n
}
