package crew

import (
	"hash/crc32"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// A newcomer that can be addressed is sent the view by as many members as together send
// about viewBeacons, and by no fewer than minViewSenders. Some of them may just have gone.
const viewBeacons, minViewSenders = 256, 3

// viewUpdate is how much of the view to send to all of a link's neighbours, because some are new.
type viewUpdate uint8

const (
	noView    viewUpdate = iota
	viewNews             // the beacons that the link has not carried lately
	wholeView            // all of them
)

// onContact arranges to send the view to a neighbour who has appeared. On a radio that is
// whatever the next review picks. Elsewhere it is all of it, to as few as the link allows.
func (p *positions) onContact(id mvds.LinkID, name transport.PeerID) {
	// answerWait is how long we listen to those who answer our own arrival.
	const answerWait = time.Second
	l, t := p.links[id], &p.timers[id]
	t.contactAt = p.clock.instant()
	switch {
	case l.radio:
	case !l.heard.Addressable || l.heard.From != name:
		t.pendingView, p.tickAt = wholeView, 0
	case l.heard.To == "":
		p.own.sendLast(l, name)
		if p.sendsViewTo(l, name) {
			for _, source := range p.order {
				l.repairFor(name, p.latest(source))
			}
		}
	case t.pendingView == noView: // It has answered us, so we are the newcomer.
		t.pendingView, t.viewAt, p.tickAt = viewNews, p.clock.elapsed+answerWait, 0
	}
}

// sendView sends all of a link's neighbours our own beacons and the view.
func (p *positions) sendView(l *link, update viewUpdate) {
	if update == wholeView || !p.clock.within(copyWindow, l.ownAt) {
		p.own.sendLast(l, "")
		l.noteOwnQueued()
	}
	for _, source := range p.order {
		if h := p.history(source, l); update == wholeView {
			l.repair(p.latest(source))
		} else if !l.carriedLately(h.flooded) {
			l.repairFor("", p.latest(source))
			h.flooded = p.clock.instant() // Answers that come late would have it sent again.
		}
	}
}

// sendsViewTo reports whether we are among the few who send a newcomer the view. Members of
// one link have much the same. Each ranks itself among those that it has heard lately, in an
// order that differs from newcomer to newcomer.
func (p *positions) sendsViewTo(l *link, newcomer transport.PeerID) bool {
	rank := func(s beacons.Source) uint32 { return crc32.ChecksumIEEE([]byte(peerName(s) + newcomer + peerName(s))) }
	ours, senders := rank(p.own.inSlot(0).short), max(viewBeacons/max(len(p.order), 1), minViewSenders)
	for _, source := range p.order {
		if peerName(source) != newcomer && rank(source) < ours && l.carriedLately(p.history(source, l).firstHand) {
			senders--
			if senders == 0 {
				return false
			}
		}
	}
	return true
}
