package crew

import (
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// guests passes texts, positions, markers and calls between the crew and our bridges, whatever their network.
//
// An event from a bridge is split into items, which wait in its guest's [guestQueue]. Once the
// [guestList] admits the guest, [inbound] posts each item in a tracker's name, within the [guestRates].
// [outbound] sends the other way.
type guests struct {
	clock   *clock
	bridges *bridges

	list     *guestList    // who has been heard, and who is let in
	inbound  *inbound      // what they have for the crew
	outbound *outbound     // what the crew has for them
	tickAt   time.Duration // when tick next has work; zero for at once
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
	g.tickAt = 0
	if err != nil {
		g.bridges.commitFailed()
	}
}

// maxGuestID is the most bytes in a [bridge.Guest.ID].
const maxGuestID = 128

// hear implements [Member.HearGuest].
func (g *guests) hear(network bridge.Network, e bridge.Event) bool {
	line := e.Text // as it was on the guests' channel
	if e.From.ID == "" {
		line = e.From.Name + ": " + e.Text
	}
	switch _, ours := g.bridges.ours[network]; {
	case !ours || len(e.From.ID) > maxGuestID:
		return false
	case e.Self:
		g.bridges.setRadio(guestTag(g.list.origin, network, e.From))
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
	queued, admitted := guest.queue(e, g.clock), g.list.admits(guest)
	if admitted {
		g.outbound.onHeard(g.list.person(guest))
		g.tickAt = 0
		g.tick()
	}
	return queued && admitted && !guest.holdsTexts()
}

// delivered implements [Member.Delivered].
func (g *guests) delivered(d Delivery, err error) {
	g.outbound.finish(d, err == nil)
	g.tickAt = 0
}
