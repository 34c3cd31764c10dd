package exchange

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// heardClaim is a received claim, with its names looked up.
type heardClaim struct {
	wire.Claim
	toUs  bool            // it names us, or nobody
	named []*catalog.Peer // the other peers that it names

	// The peers in its holder set, which is read by the roster of a group.
	holders   []*catalog.Peer
	holdersIn *catalog.Group
}

func (r *reception) onClaim(claim wire.Claim) {
	c := &heardClaim{Claim: claim}
	r.resolve(c)
	r.noteAddressees(c)
	for _, id := range c.IDs {
		e, known := r.find(id)
		switch {
		case !known:
			r.onUnknownID(c, id)
		case e == nil || !e.Set.Group.Allows(r.sender.Name):
			// The ID is ambiguous, or of a group that the sender is not in.
		case c.Kind == wire.Ack:
			r.onAck(c, e)
		case c.Kind == wire.Offer:
			r.onOffer(c, e)
		default:
			r.onRequest(c, e)
		}
	}
}

// resolve looks up the peers that a claim names.
func (r *reception) resolve(c *heardClaim) {
	if !r.shared {
		c.Peers, c.Holders = nil, nil // Here a peer speaks only for itself, and only to us.
	}
	c.toUs = len(c.Peers) == 0 || slices.Contains(c.Peers, r.catalog.Self().Name)
	c.named = r.others(c.Peers)
}

// others returns the peers of some names, but for ourselves and strangers.
func (r *reception) others(names []transport.PeerID) (peers []*catalog.Peer) {
	for _, name := range names {
		if p := r.catalog.Admit(name, catalog.MaxHearsay); p != nil {
			peers = append(peers, p)
		}
	}
	return peers
}

// noteAddressees acts on whom a claim is for, whichever messages it is about.
func (r *reception) noteAddressees(c *heardClaim) {
	switch {
	case c.Kind == wire.Offer:
		for _, p := range c.named {
			r.offers.yield(p)
		}
	case c.Kind == wire.Request && !c.toUs:
		r.offers.yieldBacklog(r.sender)
	case c.Kind == wire.Request && len(c.Peers) > 0:
		r.noteAskedByName()
	}
}

// onUnknownID handles a claim about a message that we do not hold.
func (r *reception) onUnknownID(c *heardClaim, id wire.ID) {
	offeredToUs := c.Kind == wire.Offer && c.toUs
	old, superseded := r.catalog.FindSuperseded(id.Short())
	switch {
	case superseded && id.Matches(old.ID):
		if offeredToUs {
			r.acks.sendSuperseded(old.ID, r.far())
			r.exchange.unlearn(r.sender.Peer, old.Replacement())
		} else if c.Kind == wire.Ack {
			old.NoteAck(r.sender.Name)
			r.owner.OnUnsavedNews()
		}
	case c.Kind == wire.Request:
		r.requests.postpone(id)
	case offeredToUs:
		again := r.requests.isPending(id) || r.owner.Declined(id.Short())
		r.horizons.sendAll(again, r.far() || r.frame.Relayed)
		r.requests.addOffered(id, r.directSender(), c.Urgent)
	case r.shared && (!r.multihop || r.legacy.is(r.sender.Peer)):
		r.requests.addOverheard(id, r.directSender(), c.Urgent)
	}
}

// onAck records that the sender holds e, and so do the peers that it names.
func (r *reception) onAck(c *heardClaim, e *catalog.Entry) {
	r.acks.overheard(e, c.Peers)
	if news := r.learn(r.sender.Peer, e); news && r.addressed() {
		r.reports.add(e)
	}
	for _, p := range c.named {
		r.learn(p, e)
	}
	if c.Holders != nil {
		r.onAckHolders(c, e)
	}
}

// onAckHolders records who is in the holder set of an ack. If we cannot read that, our
// rosters differ, and digests must find out.
func (r *reception) onAckHolders(c *heardClaim, e *catalog.Entry) {
	if g := e.Set.Group; c.holdersIn != g {
		names, ok := r.roster(g).Decode(c.Holders)
		if c.holders, c.holdersIn = r.others(names), g; !ok {
			r.trickle.greet(e.Set)
			r.legacy.noteProgress()
		}
	}
	for _, p := range c.holders {
		r.learn(p, e)
	}
}

// onOffer acks an offer of a message that we hold, and helps with the other
// peers that it names.
func (r *reception) onOffer(c *heardClaim, e *catalog.Entry) {
	r.learn(r.sender.Peer, e)
	if !e.Stored() {
		return
	}
	if c.toUs {
		r.acks.send(e, r.ackRoute(c))
	}
	r.urgent.heardOffer(e)
	if r.far() {
		e.Receipts.CountFarOffer()
	}
	for _, p := range c.named {
		r.onOfferToAnother(p, e, len(c.IDs) > pacing.FewMessages)
	}
}

// ackRoute returns the route for our ack of an offer. One that names us goes far when
// near ones have failed, perhaps because its sender does not hear us. If it names
// several, their acks cost less when its sender gathers them.
func (r *reception) ackRoute(offer *heardClaim) wire.Route {
	if len(offer.Peers) > 1 && !r.frame.Far && r.sender.addressable && !r.legacy.anyNear() {
		return r.sender.route()
	}
	return wire.Route{Far: r.far() && len(offer.Peers) > 0 || r.frame.Relayed}
}

// onOfferToAnother handles an offer of e to p, who may not hear it. We ack for p
// if we know that it holds e, and otherwise may make the offer ourselves.
func (r *reception) onOfferToAnother(p *catalog.Peer, e *catalog.Entry, backlog bool) {
	byAuthor := e.Author == r.sender.Peer
	switch {
	case r.neighbours.isNear(p) && (!r.multihop || backlog && !r.far() && !byAuthor):
		// It will answer for itself.
	case p.Holds(e):
		r.acks.relayAck(e, p)
	case e.Author != nil:
		r.exchange.takeOverOffer(e, p, r.Session, r.far())
		if !backlog && (byAuthor || r.far()) {
			r.acks.startAckRelay(e)
		}
	}
}

// onRequest sends e. The request shows that the sender lacks it, whatever it acked before.
func (r *reception) onRequest(c *heardClaim, e *catalog.Entry) {
	if e.Sendable() && c.toUs && r.carries(e.Set) && r.sender.Wants(e) {
		r.exchange.unlearn(r.sender.Peer, e)
		r.sender.NoteRequest(e)
		if c.Parts != 0 && !r.rules.SavesAirtime() { // It is gaining, although it has nothing to ack yet.
			r.offers.endBackoff(r.sender)
		}
		r.messages.answer(e, r.sender.Peer, c.Claim, r.reply())
	}
}
