package rival

import (
	"encoding/binary"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// Meshtastic is a crew of Meshtastic nodes in the CLIENT role, on a private
// channel, modelled on firmware 2.7 and 2.8. In its favour, frames are
// unsigned, positions have no optional fields and are never held back or slowed
// under load, no two nodes share a relay byte, and neither history nor routes
// are ever forgotten.
type Meshtastic struct {
	// Trackers gives every node the TRACKER role instead, in which its own
	// positions go ahead of relays. That serves a large crew a little better.
	Trackers bool

	ch           *channel.Channel
	nodes        []*node
	delivered    func(observer, source int, fix time.Duration)
	readers      map[packetID]func(member int) // of the broadcast texts
	positionSize int
	lastID       packetID
	aired        []packet // a frame's first bytes index this; the rest is filler
}

// NewMeshtastic puts a silent node on each of the members' stations.
func NewMeshtastic(ch *channel.Channel, members []*channel.Station) *Meshtastic {
	m := &Meshtastic{ch: ch, readers: map[packetID]func(int){}, positionSize: positionSize}
	for id, station := range members {
		m.nodes = append(m.nodes, newNode(m, id, station))
	}
	return m
}

// Beacon has every member broadcast positions for as long as the clock runs.
func (m *Meshtastic) Beacon(b Beacons) {
	m.delivered = b.Delivered
	for _, n := range m.nodes {
		b.schedule(m.ch, n.id, n.sendPosition)
	}
}

// Broadcast has a member send a text to the channel, and calls read for each other
// member that it reaches. The author tries up to three times, until it hears
// anyone relay the text. Nothing repairs a loss beyond that.
func (m *Meshtastic) Broadcast(from int, words string, read func(member int)) {
	id := m.nodes[from].originate(packet{
		kind: broadcast, size: channelOverhead + len(words), to: anyone, wantAck: true, hopStart: channel.HopLimit,
	})
	m.readers[id] = read
}

// The application that resends direct texts.
const (
	// textPause separates tries, and keeps the sender within its duty cycle.
	textPause = 30 * time.Second
	// maxTextTries ends the effort where the hop limit of an ack is too low
	// for the way back, or the only relay always yields to another.
	maxTextTries = 50
)

// DirectTexts has one member send a 20-byte text to each of the others, again
// and again until that member's ack arrives. It returns the airtime of all
// stations, and how many members confirmed. Each try waits until the last has
// died away, so none disturbs another.
//
// The first call floods, and learns routes that later calls use. DirectTexts
// runs the clock, on which nothing else may be scheduled.
func (m *Meshtastic) DirectTexts(from int) (airtime time.Duration, confirmed int) {
	clock := m.ch.Clock()
	start := clock.Now()
	for to := range m.nodes {
		if to != from && m.textUntilAcked(m.nodes[from], to) {
			confirmed++
		}
	}
	return m.ch.Airtime(start, clock.Now()), confirmed
}

func (m *Meshtastic) textUntilAcked(sender *node, to int) bool {
	clock := m.ch.Clock()
	for range maxTextTries {
		id := sender.sendText(to)
		for clock.Step() {
		}
		clock.RunUntil(clock.Now() + textPause)
		if sender.history[id].acked {
			return true
		}
	}
	return false
}

func (m *Meshtastic) encode(p packet) []byte {
	data := make([]byte, p.size)
	binary.LittleEndian.PutUint32(data, uint32(len(m.aired)))
	m.aired = append(m.aired, p)
	return data
}

func (m *Meshtastic) decode(data []byte) packet {
	return m.aired[binary.LittleEndian.Uint32(data)]
}
