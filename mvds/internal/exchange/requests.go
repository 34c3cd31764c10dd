package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// requests asks for the messages that we have heard of and lack. It gives up
// after a few tries, which loses nothing: the holders go on offering.
type requests struct {
	scope
	claims     *claimQueue
	gate       *gate
	horizons   *horizons
	assemblies *assemblies

	byID       map[wire.ShortID]*pendingRequest
	inOrder    []*pendingRequest    // as first heard of; may include finished ones
	nextAt     time.Duration        // when the earliest is due
	foreign    map[heldMessage]bool // requested in vain; it starts again at maxForeign
	progressAt time.Duration        // when a requested message or a fragment last arrived
}

// pendingRequest is one message that we want.
type pendingRequest struct {
	id       wire.ID
	holders  []*catalog.Peer // neighbours to ask, in turn
	since    time.Duration   // when we last asked, or else heard of it
	due      time.Duration
	tries    int
	maxTries int
	urgent   bool
	repeat   bool // we have asked since we last heard of it
}

// heldMessage is a message, and a neighbour that has it or nil.
type heldMessage struct {
	id     wire.ShortID
	holder *catalog.Peer
}

const maxForeign = 4096

// How many times a message is requested.
const (
	OfferedTries   = 7 // in all, if it was offered to us
	overheardTries = 3 // in all, if others only spoke of it
	namedTries     = 3 // from a named holder, before asking whoever hears
	nearTries      = 5 // from neighbours, before asking far
)

// maxHolders is how many holders of a message are remembered. Later ones are ignored.
const maxHolders = 3

// addOffered requests a message that was offered to us. holder may be nil.
func (r *requests) addOffered(id wire.ID, holder *catalog.Peer, urgent bool) {
	r.add(id, holder, OfferedTries, urgent)
}

// addOverheard requests a message that others spoke of. holder may be nil.
func (r *requests) addOverheard(id wire.ID, holder *catalog.Peer, urgent bool) {
	r.add(id, holder, overheardTries, urgent)
}

// addStarted requests the rest of a message, once its fragments stop coming. holder may be nil.
func (r *requests) addStarted(id wire.ID, holder *catalog.Peer) {
	r.noteProgress()
	r.addOffered(id, holder, false)
	// A radio's few fragments need few tries. Elsewhere thousands may need dozens.
	if p := r.byID[id.Short()]; p != nil && !r.rules.SavesAirtime() {
		p.tries, p.due = 0, r.now+r.replyTimeout()+r.stagger()
	}
}

func (r *requests) add(id wire.ID, holder *catalog.Peer, maxTries int, urgent bool) {
	if r.owner.Declined(id.Short()) || r.foreign[heldMessage{id.Short(), holder}] {
		return
	}
	p, offered := r.byID[id.Short()], maxTries == OfferedTries
	switch {
	case p == nil:
		if r.overflows(len(r.inOrder)) {
			return
		}
		p = &pendingRequest{id: id, since: r.now, due: r.now + r.firstWait(id, offered, urgent)}
		r.byID[id.Short()], r.inOrder = p, append(r.inOrder, p)
		if offered && !r.shared { // The holder's answers may be waiting behind its offers.
			r.noteProgress()
		}
	case offered && p.maxTries == overheardTries:
		p.due = min(p.due, r.now+r.firstWait(id, offered, urgent))
	case offered:
		// The holder has a backoff of its own, and ours need not add to it.
		p.tries, p.due = min(p.tries, OfferedTries-1), min(p.due, r.now+r.replyTimeout())
	}
	if holder != nil && len(p.holders) < maxHolders && !slices.Contains(p.holders, holder) {
		p.holders = append(p.holders, holder)
	}
	p.maxTries, p.urgent, p.repeat = max(p.maxTries, maxTries), p.urgent || urgent, false
	r.nextAt = min(r.nextAt, p.due)
}

// firstWait leaves time for a message that may be on its way already.
func (r *requests) firstWait(id wire.ID, offered, urgent bool) time.Duration {
	switch {
	case urgent:
		return r.jitter(r.frameAirtime)
	case !offered || r.assemblies.started(id):
		return r.replyTimeout() + r.stagger()
	}
	return r.frameAirtime / 4
}

func (r *requests) isPending(id wire.ID) bool { return r.byID[id.Short()] != nil }

func (r *requests) anyPending() bool { return len(r.byID) > 0 }

// noteProgress records that answers are arriving.
func (r *requests) noteProgress() { r.progressAt = r.now }

// finish ends the request for a message that has arrived.
func (r *requests) finish(id wire.ID) {
	if !r.isPending(id) {
		return
	}
	delete(r.byID, id.Short())
	r.noteProgress()
	if len(r.byID) == 0 {
		r.inOrder = r.inOrder[:0]
	}
}

// finishForeign ends the request for a message that has come from outside its group, or
// is of a group that we are not in. That holder's offers of it are then ignored: it goes
// on making them if it still lists us.
func (r *requests) finishForeign(id wire.ID, holder *catalog.Peer) {
	if !r.isPending(id) {
		return
	}
	if r.finish(id); r.foreign == nil || len(r.foreign) == maxForeign {
		r.foreign = map[heldMessage]bool{}
	}
	r.foreign[heldMessage{id.Short(), holder}] = true
}

// forgetForeign is called when our groups have changed.
func (r *requests) forgetForeign() { r.foreign = nil }

// postpone delays our request for a message, because another peer has just made it.
func (r *requests) postpone(id wire.ID) {
	if p := r.byID[id.Short()]; p != nil {
		p.due = max(p.due, r.now+r.replyTimeout())
	}
}

// sendDue queues the requests that are due, and gives up those out of tries.
func (r *requests) sendDue() {
	if !r.reached(r.nextAt) {
		return
	}
	r.nextAt = pacing.Never
	timeout := r.replyTimeout()
	r.inOrder = slices.DeleteFunc(r.inOrder, func(p *pendingRequest) bool {
		if r.byID[p.id.Short()] != p {
			return true
		}
		if r.progressAt > 0 && r.waitsForOthers(p) {
			p.due = max(p.due, r.progressAt+timeout)
		}
		if p.due <= r.now && (p.urgent || r.gate.admits(transport.Normal, pacing.AskNew)) {
			if p.tries >= p.maxTries {
				delete(r.byID, p.id.Short())
				return true
			}
			r.send(p)
		}
		r.nextAt = min(r.nextAt, p.due)
		return false
	})
	r.reached(r.nextAt) // One that is overdue waits for the gate, which wakes the link.
}

// waitsForOthers reports whether to put p off while answers are arriving, because its
// own may be in the holder's queue. Off the radio it does not once it is offered
// again, or has begun to arrive: a steady stream would put it off for ever.
func (r *requests) waitsForOthers(p *pendingRequest) bool {
	started := r.assemblies.started(p.id)
	if r.rules.SavesAirtime() {
		return !p.urgent && (p.tries > 0 || started)
	}
	return !p.urgent && p.repeat && !started
}

// send queues one try of a request, and sets the time of the next. A repeat is left
// out while airtime is short.
func (r *requests) send(p *pendingRequest) {
	c := queuedClaim{kind: wire.Request, id: p.id, due: r.now}
	if holder := r.holderToAsk(p); holder != nil {
		c.peers, c.route = []transport.PeerID{holder.Name}, r.neighbours.find(holder).route()
	} else {
		// The links between us and the holders may work in one direction only.
		c.route.Far = r.multihop && p.tries >= nearTries && r.stalled(p)
	}
	priority, wait := transport.Normal, r.replyTimeout()
	if p.urgent {
		priority, wait = transport.Urgent, wait-r.answerJitter()
	}
	if p.urgent || !p.repeat || r.gate.retries() {
		r.horizons.sendAll(p.tries > 0, c.route.Far)
		r.queue(priority, c)
	}
	p.tries, p.repeat = p.tries+1, true
	p.since, p.due = r.now, r.now+pacing.Backoff(wait, p.tries)
}

// queue adds a request for a whole message, or one for each block that lacks fragments.
func (r *requests) queue(priority transport.Priority, c queuedClaim) {
	missing := r.assemblies.missing(c.id)
	if missing == nil {
		r.claims.add(priority, c)
	}
	for block, parts := range missing {
		if c.block, c.parts = uint16(block), parts; parts != 0 {
			r.claims.add(priority, c)
		}
	}
}

// holderToAsk returns the holder that a request names, or nil to ask whoever
// hears. Naming one saves airtime, but it may be one that cannot hear us.
func (r *requests) holderToAsk(p *pendingRequest) *catalog.Peer {
	askAnyone := p.tries >= namedTries && r.stalled(p)
	if !r.shared || len(p.holders) == 0 || askAnyone {
		return nil
	}
	return p.holders[p.tries%len(p.holders)]
}

// stalled reports whether nothing has arrived since p was last tried.
func (r *requests) stalled(p *pendingRequest) bool { return r.progressAt <= p.since }
