package mvds

import (
	"math"
	"slices"

	"github.com/posse-mesh/posse/transport"
)

func (r reception) claim(c claim) {
	if !r.Shared {
		c.peers = nil // Here a peer speaks only for itself, and only to us.
	}
	toUs := len(c.peers) == 0 || slices.Contains(c.peers, r.c.self.name)
	var named []*peer
	for _, name := range c.peers {
		if p := r.c.admit(name, maxHearsay); p != nil {
			named = append(named, p)
		}
	}
	switch {
	case c.kind == offer:
		r.yield(named...)
	case c.kind == request && !toUs:
		r.servedByAnother(r.sender)
	case c.kind == request && len(c.peers) > 0:
		r.askedByName()
	}
	for _, id := range c.ids {
		e, known := r.find(id)
		switch {
		case !known:
			r.unknown(c, id, toUs)
		case e == nil || !e.shelf.group.allows(r.sender.name):
		case c.kind == ack:
			r.acked(e, c.peers, named)
		case c.kind == offer:
			r.offered(e, toUs, named, len(c.ids) > fewMessages)
		case e.stored && toUs && r.carries(e.shelf):
			r.serve(e, c)
		}
	}
}

// unknown handles a claim about a message that we do not hold.
func (r reception) unknown(c claim, id ID, toUs bool) {
	old, superseded := r.c.superseded.Peek(id.short())
	switch {
	case superseded && (r.Radio || old.id == id):
		if c.kind == offer && toUs {
			r.ack(old.id, nil, r.far())
			r.c.unlearn(r.sender.peer, old.head())
		}
	case c.kind == request:
		r.postpone(id)
	case c.kind == offer && toUs:
		r.want(id, r.supplier(c), offered, c.urgent)
	case r.Shared:
		r.want(id, r.source(), rumoured, c.urgent)
	}
}

// far reports whether an answer must travel far to reach the sender.
func (r reception) far() bool { return r.Radio && r.frame.Far }

func (r reception) acked(e *entry, names []transport.PeerID, holders []*peer) {
	if r.Radio && len(names) > 0 {
		r.overheard(e.id, names)
	}
	r.holds(r.sender.peer, e)
	for _, p := range holders {
		r.holds(p, e)
	}
}

func (r reception) offered(e *entry, toUs bool, asked []*peer, backlog bool) {
	r.holds(r.sender.peer, e)
	if !e.stored {
		return
	}
	if toUs {
		r.ack(e.id, e, r.far() && len(asked) > 0 || r.frame.Relayed || r.deaf(r.sender.peer))
	}
	if r.hushAlarm(e); r.far() && e.calls < math.MaxUint8 {
		e.calls++
	}
	for _, p := range asked {
		switch {
		case r.adjoins(p) && (!r.Radio || backlog && !r.far() && e.author != r.sender.peer):
			// It will answer for itself.
		case p.holds.has(e.seq):
			if r.volunteers(r.neighbours() / 2) {
				r.vouch(e, p)
			}
		case e.author != nil:
			if r.chase(e, p, r.far()); !backlog && (e.author == r.sender.peer || r.far()) {
				r.heat(e)
			}
		}
	}
}

// serve answers a request. One that names nobody is for any holder, and the
// first to answer cancels the rest. One that names us comes from a peer that
// hears us, by whichever way it came.
func (r reception) serve(e *entry, c claim) {
	r.c.unlearn(r.sender.peer, e)
	s := send{entry: e, to: r.sender.peer, due: r.c.now, far: r.far() && len(c.peers) == 0}
	switch {
	case len(c.peers) > 0:
	case e.class == Urgent:
		s.due += r.c.jitter(min(r.spread(), 2*r.turn))
	default:
		s.due += r.c.jitter(2 * r.spread())
	}
	priority := e.priority()
	if priority == transport.Normal && r.backlog(s.to) > fewMessages {
		priority = transport.History
	}
	owed := r.answers[priority].len()
	if priority == transport.History {
		owed += r.answers[transport.Normal].len()
	}
	if !r.full(owed) {
		r.enqueue(&r.answers[priority], s, c.parts)
	}
}

// holds records that p holds e, and passes the news on towards e's author.
func (r reception) holds(p *peer, e *entry) {
	if !r.c.learn(p, e) {
		return
	}
	if k := r.byPeer[p]; k != nil {
		r.progressed(k)
	}
	if e.author == nil || e.author == r.c.self || e.author == p || r.c.now >= e.hotUntil {
		return
	}
	for _, l := range r.c.lanes {
		switch {
		case !l.Shared || !l.reaches(e.author):
		case l.Radio && !r.c.wired(e.author) && (l != r.lane || !r.frame.Far),
			!l.Radio && l != r.lane && !l.adjoins(p):
			l.vouch(e, p)
		}
	}
}

// heat has e's acks passed on for a while: its author is waiting for them.
func (l *lane) heat(e *entry) { e.hotUntil = max(e.hotUntil, l.c.now+10*l.timeout()) }
