package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/transport"
)

// gate says what a session may send now. Every frame that is neither urgent nor
// live passes it, and claims and digests may then fill that frame. On a link that
// counts no airtime, only the link's floor applies.
type gate struct {
	scope
	booking pacing.Gate
	room    transport.Room // as of the latest pull
	upAt    time.Duration  // when the link first pulled, and Never until then
}

// update books the airtime that the link has used since its last pull.
func (g *gate) update(room transport.Room) {
	if used := room.Used - g.room.Used; used > 0 {
		g.book(used)
	}
	g.room, g.upAt = room, min(g.upAt, g.now)
}

func (g *gate) book(airtime time.Duration) {
	g.booking.Book(g.now, airtime, g.timing(), g.rand.Float64())
}

// noteSent records that we have had a turn.
func (g *gate) noteSent() { g.booking.Sent(g.now) }

// noteHeard books what follows a frame that we heard. The link cannot count most of
// the relaying of a far one, because in a crowd the copies collide.
func (g *gate) noteHeard(f transport.Frame) {
	const neighboursPerCopy = 8
	if f.Far && len(f.Data) > 0 {
		g.book(g.frames(float64(g.neighbours.count()) / neighboursPerCopy))
	}
}

// noteUrgent clears the channel for an urgent message that is spreading.
func (g *gate) noteUrgent() { g.booking.Shut(g.now, g.timing()) }

// noteNewNeighbour books what the neighbours may have sent before we first heard
// one of them. A crew that is switching on then holds back until it knows its size.
func (g *gate) noteNewNeighbour() {
	const framesPerNeighbour = 0.7
	g.book(g.frames(framesPerNeighbour * float64(g.neighbours.count())))
}

// admits reports whether a record may leave now. If it must wait for airtime,
// the link is woken when it may.
func (g *gate) admits(priority transport.Priority, rank pacing.Rank) bool {
	switch {
	case priority < g.room.Floor:
		return false
	case priority == transport.Urgent || !g.metered:
		return true
	case g.room.Riding: // The packet leaves anyway, so there is no turn to wait for.
		return g.booking.HasRoomAt(max(rank, pacing.AskBacklog), g.timing()) <= g.now
	}
	return g.reached(g.booking.OpensAt(rank, g.timing()))
}

// floods reports whether there is room for others to relay a frame of ours. A link
// that has just come up must listen first to know.
func (g *gate) floods() bool {
	const listenFrames = 30
	listened := g.now-g.frames(listenFrames) >= g.upAt
	return listened && (!g.metered || g.booking.HasRoomAt(pacing.AskNew, g.timing()) <= g.now)
}

// retries reports whether there is airtime to insist when a peer is silent. While our
// link has none for a backlog, the peer's may have none for its answer, and asking
// again and again would keep both so.
func (g *gate) retries() bool { return g.room.Floor <= transport.History }
