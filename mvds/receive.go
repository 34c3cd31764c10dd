package mvds

import (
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
		r.answered()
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
		r.answered()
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
