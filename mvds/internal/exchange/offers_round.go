package exchange

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// offer is one message, and the peers to ask about it.
type offer struct {
	*catalog.Entry
	peers    []transport.PeerID
	priority transport.Priority
	far      bool
}

// offerRound gathers the offers to all the peers that are due, so that each
// message is named once.
type offerRound struct {
	offers []offer
	place  map[*catalog.Entry]int // in offers
	peers  int
}

func (round *offerRound) add(e *catalog.Entry, to transport.PeerID, priority transport.Priority, far bool) {
	if i, ok := round.place[e]; ok && len(round.offers[i].peers) < wire.MaxNamed {
		old := &round.offers[i]
		old.peers, old.priority, old.far = append(old.peers, to), max(old.priority, priority), old.far || far
		return
	}
	if round.place == nil {
		round.place = map[*catalog.Entry]int{}
	}
	round.place[e] = len(round.offers)
	round.offers = append(round.offers, offer{e, []transport.PeerID{to}, priority, far})
}

// sendDue runs a round: each peer that is due gets offers, or a digest.
func (o *offers) sendDue() {
	if !o.reached(o.nextAt) || !o.gate.admits(transport.Normal, pacing.Announce) || o.claims.has(wire.Offer) {
		return
	}
	anyDue := slices.ContainsFunc(o.retries, func(r *offerRetry) bool { return r.scheduled && r.due <= o.now })
	if anyDue && !o.reached(o.congestion.retryAt()) {
		return
	}
	var round offerRound
	o.nextAt = pacing.Never
	for _, c := range o.neighbours.contacts {
		r := o.retries.of(c)
		// Peers that are nearly due are included, to share the frame.
		if r.scheduled && anyDue && r.due <= o.now+2*o.answerJitter() {
			o.addToRound(&round, c)
		}
		if r.scheduled {
			o.nextAt = min(o.nextAt, r.due)
		}
	}
	o.wakeBy(o.nextAt)
	for _, next := range round.offers {
		o.inFlight.addOffered(next.Entry)
		o.send(next)
	}
}

// addToRound adds what we owe c, unless that must wait or be compared first,
// and sets the time of c's next round.
func (o *offers) addToRound(round *offerRound, c *contact) {
	r := o.retries.of(c)
	if from := o.legacy.offersFrom(c); o.now < from {
		r.due, r.more = from+2*o.answerJitter()+o.jitter(o.ackTimeout()), false
		return
	}
	resumed := r.resumed
	r.resumed = false

	owed, more := o.owed(c, r.skip)
	if len(owed) == 0 && r.skip > 0 {
		r.skip = 0
		owed, more = o.owed(c, 0)
	}
	if len(owed) == 0 {
		// A message that is still in flight schedules c again if its ack does not come.
		r.scheduled, r.more = false, false
		o.digests.noteBacklog(c)
		return
	}

	priority := transport.Normal
	if more || len(owed) > pacing.FewMessages {
		priority = transport.History
	}
	windowFull := priority == transport.History && !o.inFlight.canOfferBacklog()
	roundFull := o.rules.SavesAirtime() && round.peers == wire.MaxNamed
	if windowFull || roundFull || !o.gate.admits(priority, pacing.Announce) {
		r.due = o.now + o.replyTimeout() + o.stagger()
		r.more = r.more || windowFull && resumed
		return
	}
	round.peers++

	r.tries++
	r.due = o.now + pacing.Backoff(o.interval(c), r.tries+r.yields) + o.stagger()
	if priority == transport.History && o.digests.compare(c) {
		return
	}
	r.more = more
	if more && r.tries > 1 {
		r.skip += len(owed)
	} else {
		r.skip = 0
	}
	far := o.neighbours.reconciles(c) && o.gate.retries() && (r.tries >= farTry || !c.near(o.now) && r.tries >= distantFarTry)
	for _, e := range owed {
		round.add(e, c.Name, min(priority, priorityOf(e)), far)
	}
}

// owed returns the messages to offer c: those that are offered first, and then
// the newest. It leaves out what is queued or in flight, passes over skip more,
// and stops when the window is full. more reports that it stopped early.
func (o *offers) owed(c *contact, skip int) (found []*catalog.Entry, more bool) {
	if !c.present(o.now) {
		return nil, false
	}
	room := max(o.inFlight.offerRoom(), pacing.Window/pacing.RadioWindow)
	var seen catalog.SeqSet
	take := func(e *catalog.Entry) bool {
		switch {
		case o.inFlight.has(e) || o.messages.isQueued(e) || seen.Has(e.Seq) || !o.neighbours.owes(c, e):
		case skip > 0:
			skip--
		case room <= 0:
			more = true
			return false
		default:
			found, room = append(found, e), room-o.cost(e)
		}
		return true
	}
	sets := slices.DeleteFunc(slices.Clone(o.catalog.Sets()), func(s *catalog.Set) bool { return !o.carries(s) || c.Lacking(s) == 0 })
	for _, s := range sets {
		for e := range s.OfferFirst() {
			if !take(e) {
				return found, true
			}
			seen.Add(e.Seq)
		}
	}
	for _, s := range sets {
		c.EachLacked(s, take)
	}
	return found, more
}

// send queues an offer or, to a single peer, perhaps the message itself.
func (o *offers) send(f offer) {
	switch {
	case o.shared:
		o.claims.add(f.priority, queuedClaim{kind: wire.Offer, id: f.ID, peers: f.peers, route: wire.Route{Far: f.far}, due: o.now})
	case o.resends(o.neighbours.only(), f.Entry):
		o.messages.resend(f.Entry, f.priority)
	default:
		o.claims.add(f.priority, queuedClaim{kind: wire.Offer, id: f.ID, due: o.now})
	}
}

// resends reports whether a single peer gets e itself in place of an offer. By the
// RFC it does in batch mode, and once it has requested e.
//
// The reference implementation acks no offer of what it holds. It may have e from
// elsewhere, or from before our restart, so a peer that has been up also gets e
// now and then, once many offers have gone unanswered.
//
// A message in fragments is always offered, since the peer may lack only a few.
func (o *offers) resends(c *contact, e *catalog.Entry) bool {
	const many, every = 8, 4
	tries := o.tries(c)
	ranOut := c.wasEverNear() && tries >= many && tries%every == 0
	return (!o.interactive || c.Requested(e) || ranOut) && o.fragments(e) == 0
}
