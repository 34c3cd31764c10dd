package rival

import (
	"slices"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// node is one Meshtastic router. This file has its managed flood, and
// direct.go what it adds for packets to one recipient.
type node struct {
	crew         *Meshtastic
	id           int
	mac          *mac
	history      map[packetID]*record
	lastPosition packetID
	routes       map[int]int // next hop by destination
	retries      []*retry
}

// record is what a node remembers of a packet.
type record struct {
	nextHop   int   // named by the first copy
	relayed   bool  // we sent it or mean to
	hopsLeft  int   // in our copy
	followers []int // who passed it on after us
	acked     bool
}

func newNode(crew *Meshtastic, id int, station *channel.Station) *node {
	n := &node{
		crew: crew, id: id, mac: newMAC(crew, station),
		history: map[packetID]*record{}, routes: map[int]int{},
	}
	station.OnReceive = n.receive
	return n
}

// sendPosition broadcasts a new fix, in place of any that is still waiting.
func (n *node) sendPosition() {
	n.mac.cancel(n.lastPosition)
	n.lastPosition = n.originate(packet{
		kind: position, size: n.crew.positionSize, to: anyone, hopStart: channel.HopLimit,
		fix: n.crew.ch.Clock().Now(), tracked: n.crew.Trackers,
	})
}

func (n *node) originate(p packet) packetID {
	n.crew.lastID++
	p.id, p.from, p.hopsLeft = n.crew.lastID, n.id, p.hopStart
	p.nextHop = n.route(p.to)
	n.history[p.id] = &record{nextHop: p.nextHop}
	n.postponeRetries(n.mac.airtime(p))
	n.send(p)
	n.expectProgress(p)
	return p.id
}

func (n *node) send(p packet) {
	r := n.history[p.id]
	r.relayed, r.hopsLeft = true, p.hopsLeft
	p.relay = n.id
	n.mac.enqueue(p)
}

// cancel withdraws our copy of a packet, if it has not left yet.
func (n *node) cancel(id packetID) {
	if n.mac.cancel(id) {
		n.history[id].relayed = false
	}
}

func (n *node) receive(data []byte, snrDB float64) {
	p := n.crew.decode(data)
	p.snrDB = snrDB
	airtime := n.mac.airtime(p)
	n.postponeRetries(airtime)
	if r, seen := n.history[p.id]; seen {
		n.receiveAgain(p, r)
	} else {
		n.receiveFirst(p)
	}
	n.mac.occupied(airtime)
}

func (n *node) receiveFirst(p packet) {
	n.history[p.id] = &record{nextHop: p.nextHop}
	switch p.kind {
	case position:
		n.crew.delivered(n.id, p.from, p.fix)
	case broadcast:
		n.crew.readers[p.id](n.id)
	case ack:
		n.hearAck(p)
	}
	if p.to == n.id {
		n.answer(p)
	}
	n.relay(p)
}

func (n *node) receiveAgain(p packet, r *record) {
	if r.relayed && p.hopsLeft <= r.hopsLeft && p.hopsLeft >= r.hopsLeft-1 && !slices.Contains(r.followers, p.relay) {
		r.followers = append(r.followers, p.relay)
	}
	queued := n.mac.find(p.id) >= 0
	if queued && p.hopsLeft-1 > r.hopsLeft {
		// This copy can travel further than the one that we hold.
		n.mac.cancel(p.id)
		n.relay(p)
		return
	}
	n.stopRetry(p.id) // Someone has passed it on: an implicit ack.
	fellBack := r.nextHop != anyone && p.nextHop == anyone && !r.relayed
	switch {
	case p.to == n.id:
		if p.firstHand() && p.wantAck {
			n.sendAck(p, 0, false)
		}
	case p.firstHand() || fellBack:
		if !queued {
			n.relay(p)
		}
	case r.nextHop != n.id:
		n.cancel(p.id)
	}
}

// relay queues p for another hop, if that falls to us.
func (n *node) relay(p packet) {
	if p.to == n.id || p.from == n.id || p.hopsLeft == 0 || (p.nextHop != anyone && p.nextHop != n.id) {
		return
	}
	p.hopsLeft--
	if p.nextHop == n.id {
		p.nextHop = n.route(p.to)
	}
	n.send(p)
	n.expectProgress(p)
}
