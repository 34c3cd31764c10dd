package crew

import (
	"hash/crc32"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// viewSenders is how many members send their view to a newcomer that can be addressed.
const viewSenders = 3

// onContact arranges to send the view to a neighbour who has appeared. On a radio that is
// whatever the next review picks. Elsewhere it is all of it, to as few as the link allows.
func (p *positions) onContact(id mvds.LinkID, name transport.PeerID) {
	// answerWait is how long we listen to those who answer our own arrival.
	const answerWait = time.Second
	l, t := p.links[id], &p.timers[id]
	switch t.contactAt = p.clock.instant(); {
	case l.radio:
	case !l.heard.Addressable || l.heard.From != name:
		p.oweView(t, 0, t.contactAt)
	case l.heard.To != "": // We are the newcomer, and add only what is news to the rest.
		p.oweView(t, answerWait, max(t.contactAt-instant(copyWindow), 1))
	default:
		p.own.sendLast(l, name)
		if p.sendsViewTo(l, name) {
			for _, source := range p.order {
				l.repairFor(name, p.latest(source))
			}
		}
	}
}

// oweView has the view sent to all after a wait, less what the link has carried since a time.
func (p *positions) oweView(t *linkTimers, wait time.Duration, since instant) {
	if !t.viewOwed {
		t.viewOwed, t.viewAt, t.viewSince = true, max(t.viewAt, p.clock.elapsed+wait), 0
	}
	t.viewSince, p.tickAt = max(t.viewSince, since), 0
}

// sendView sends a link's neighbours our own beacons, and those of the view that the link has
// not carried since a time.
func (p *positions) sendView(l *link, since instant) {
	p.own.sendLast(l, "")
	for _, source := range p.order {
		if p.history(source, l).flooded <= since {
			l.repair(p.latest(source))
		}
	}
}

// sendsViewTo reports whether we are among the few who send a newcomer the view. Members of
// one link have much the same. Each ranks itself among those that it has heard lately, in an
// order that differs from newcomer to newcomer.
func (p *positions) sendsViewTo(l *link, newcomer transport.PeerID) bool {
	place := func(s beacons.Source) uint32 { return crc32.ChecksumIEEE([]byte(peerName(s) + newcomer + peerName(s))) }
	ours, before := place(p.own.inSlot(0).short), 0
	for _, source := range p.order {
		if peerName(source) != newcomer && place(source) < ours && p.clock.within(5*l.Every()/2, p.history(source, l).firstHand) {
			before++
		}
	}
	return before < viewSenders
}
