package mvds

import (
	"math"
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// reception is one frame being handled.
type reception struct {
	*lane
	frame  transport.Frame
	sender *contact
}

// Receive implements [Machine].
func (c *Core) Receive(id LinkID, f transport.Frame) {
	k := c.links[id]
	if f.Brief {
		c.receiveBrief(k, f)
		return
	}
	sender := c.admit(f.From, maxPeers)
	if sender == nil {
		c.stats.Foreign++
		return
	}
	p, err := k.codec.decode(f.Data)
	if err != nil {
		c.stats.Malformed++
		return
	}
	c.stats.Malformed += uint64(p.malformed)

	l, distance := c.lane(k, sender), Neighbour
	if f.Relayed {
		distance = Relayed
	}
	newcomer := len(f.Data) == 0 && f.Far && !l.Radio
	if newcomer {
		l.greet(telling)
	}
	r := reception{l, f, l.hear(sender, distance, newcomer)}
	for _, m := range p.messages {
		r.message(m)
	}
	for _, part := range p.fragments {
		r.fragment(part)
	}
	for _, claim := range p.claims {
		r.claim(claim)
	}
	for _, d := range p.digests {
		r.digest(d)
	}
	l.touch(c.now)
}

func (c *Core) receiveBrief(k *link, f transport.Frame) {
	if c.home == nil {
		c.stats.Foreign++
		return
	}
	m := Message{Group: c.home.ID, Body: f.Data}
	if verdict, err := c.judge(m); err != nil || verdict.Class != Live {
		c.stats.Refused++
	} else if c.env.OnLive != nil {
		c.env.OnLive(k.id, m, f)
	}
}

// group returns a group that both we and the sender are in.
func (r reception) group(id GroupID) *group {
	g := r.c.group(id)
	if g == nil || !g.allows(r.sender.name) {
		r.c.stats.Foreign++
		return nil
	}
	return g
}

func (r reception) message(m Message) {
	g := r.group(m.Group)
	if g == nil {
		return
	}
	id, fresh := m.ID(), r.frame.Far || !r.Shared
	switch e := r.c.index.find(id); {
	case e != nil:
		r.again(e)
		r.dequeue(e)
	case r.c.consider(g, id, arrival{m, r.lane, r.sender.peer, fresh}):
		if r.c.env.OnLive != nil {
			r.c.env.OnLive(r.id, m, r.frame)
		}
		return
	}
	if !fresh {
		r.repaired()
	}
}

// again handles a copy of a message that we have.
func (r reception) again(e *entry) {
	r.holds(r.sender.peer, e)
	if !e.stored {
		return
	}
	// A repair overheard on a shared link was for someone else.
	if r.frame.Far || !r.Shared {
		r.ack(e.id, e, false)
	}
	if r.queued.has(e.seq) && r.wanted(e) {
		r.launch(&r.watched, e, 0)
	}
}

func (r reception) fragment(f fragment) {
	g, name := r.group(f.group), f.id.short()
	if g == nil {
		return
	}
	if !r.frame.Far {
		r.repaired()
	}
	if e, known := r.find(f.id); known {
		if e != nil {
			r.again(e)
			r.overheardPart(e, f)
		}
		return
	}
	a, ok := r.c.assemblies.Get(name)
	if !ok {
		a = &assembly{}
		r.c.assemblies.Add(name, a)
	}
	if a.add(f); a.missing != 0 {
		r.progress()
		r.want(f.id, r.source(), offered, false)
		return
	}
	r.c.assemblies.Remove(name)
	if m, ok := a.message(g.ID, name); ok {
		r.message(m)
	} else {
		r.c.stats.Malformed++
	}
}

func (r reception) overheardPart(e *entry, f fragment) {
	if !r.queued.has(e.seq) {
		return
	}
	left, ok := r.parts[e.seq]
	if !ok {
		left = allParts(int(f.count))
	}
	r.setParts(e.seq, left&^(1<<f.index))
}

// source returns the sender, if it can be asked for things.
func (r reception) source() *peer {
	if r.frame.Relayed {
		return nil
	}
	return r.sender.peer
}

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
		r.want(id, r.source(), offered, c.urgent)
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
		r.ack(e.id, e, r.far() && len(asked) > 0 || r.frame.Relayed)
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
// first to answer cancels the rest.
func (r reception) serve(e *entry, c claim) {
	r.c.unlearn(r.sender.peer, e)
	s := send{entry: e, to: r.sender.peer, due: r.c.now, far: r.far()}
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
