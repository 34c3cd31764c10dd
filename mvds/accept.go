package mvds

import (
	"errors"
	"fmt"
	"math"
)

// ErrDuplicate means that an equal message is held already.
var ErrDuplicate = errors.New("mvds: message is already held")

// arrival is a message on its way into the store.
type arrival struct {
	Message
	lane   *lane // nil if the message is our own
	sender *peer
	fresh  bool // on its first journey, rather than part of a repair
}

// Append adds a message of our own. It is sent once it is committed, and is
// forgotten if that commit fails. A live message is sent at once.
func (c *Core) Append(m Message) (ID, error) {
	g := c.group(m.Group)
	if g == nil {
		return ID{}, fmt.Errorf("mvds: we are not in group %x", m.Group)
	}
	if len(m.Body) > MaxBody {
		return ID{}, fmt.Errorf("mvds: a body of %d bytes is over the limit of %d", len(m.Body), MaxBody)
	}
	for _, k := range c.links {
		if size := k.codec.messageSize(m); !k.Radio && size > k.MaxFrame {
			return ID{}, fmt.Errorf("mvds: the message takes %d bytes, and link %d carries %d", size, k.id, k.MaxFrame)
		}
	}
	id := m.ID()
	if c.index.find(id) != nil {
		return id, ErrDuplicate
	}
	verdict, err := c.judge(m)
	switch {
	case err != nil:
		return ID{}, err
	case verdict.Class == Live:
		for _, k := range c.links {
			c.Tell(k.id, m, Telling{Key: verdict.Key, Far: true})
		}
	default:
		c.stage(g, id, verdict, arrival{Message: m, fresh: true})
	}
	return id, nil
}

func (c *Core) judge(m Message) (Verdict, error) {
	if c.cfg.Policy == nil {
		return Verdict{}, nil
	}
	return c.cfg.Policy(m)
}

// consider judges a peer's message that we do not hold, and reports whether it
// is live.
func (c *Core) consider(g *group, id ID, a arrival) (live bool) {
	if len(c.staged.records) >= maxUnsaved || c.staged.bytes >= maxUnsavedBytes {
		c.stats.Overflow++
		return false
	}
	verdict, err := c.judge(a.Message)
	switch {
	case errors.Is(err, ErrLater):
		c.waiting.Add(id.short(), a)
	case err != nil:
		c.stats.Refused++
		c.refused.Add(id.short(), struct{}{})
	case verdict.Class == Live:
		return true
	default:
		c.stage(g, id, verdict, a)
	}
	for _, l := range c.lanes {
		l.satisfied(id)
	}
	return false
}

// reconsider judges the waiting messages again, and lets refused ones be asked
// for again, because the policy now knows more.
func (c *Core) reconsider() {
	c.refused.Purge()
	waiting := c.waiting.Values()
	c.waiting.Purge()
	for _, a := range waiting {
		if id := a.ID(); c.index.find(id) == nil {
			c.consider(c.group(a.Group), id, a)
		}
	}
}

// stage puts a message in line for the next commit.
func (c *Core) stage(g *group, id ID, verdict Verdict, a arrival) {
	c.lastSeq++
	r := Record{Seq: c.lastSeq, ID: id, Message: a.Message, Verdict: verdict}
	e := c.newEntry(g, &r)
	if a.sender != nil {
		a.sender.holds.add(e.seq)
	}
	if c.staged.records == nil {
		c.staged.records = make([]Record, 0, c.lastBatch)
	}
	c.staged.bytes += len(r.Body)
	c.staged.records = append(c.staged.records, r)
	c.staged.origins = append(c.staged.origins, origin{e, a.lane, a.sender, a.fresh})
}

func (c *Core) newEntry(g *group, r *Record) *entry {
	e := &entry{
		id: r.ID, seq: r.Seq, timestamp: r.Timestamp, size: int32(len(r.Body)),
		shelf: g.shelfFor(r.Message, r.Class), class: r.Class, prompt: r.Prompt,
	}
	if r.Author != "" {
		e.author = c.peer(r.Author, maxPeers)
	}
	c.index.add(e)
	return e
}

// Restore takes one record from the store, in the order of [Store.Scan].
// Records of groups that we are not in are left alone.
func (c *Core) Restore(r Record) {
	c.lastSeq = r.Seq
	g := c.group(r.Group)
	if g == nil {
		return
	}
	e := c.newEntry(g, &r)
	for _, name := range r.Holders {
		if p := c.peer(name, math.MaxInt); p != nil {
			p.holds.add(e.seq)
		}
	}
	c.shelve(e, &r)
	if e.class == Urgent {
		c.sound(e)
	}
}

// shelve makes a committed entry available to peers, in place of any older
// version.
func (c *Core) shelve(e *entry, r *Record) {
	if heads := e.shelf.group.heads; r.Key != "" {
		if old, ok := heads[r.Key]; ok {
			old.shelf.remove(old.entry)
			c.count(old.entry, -1)
			c.supersede(old.entry, r.Key)
		}
		heads[r.Key] = head{e, r.Version}
	}
	e.stored = true
	e.shelf.add(e)
	c.count(e, 1)
	if r.First || e.class == Urgent {
		e.shelf.leads = append(e.shelf.leads, e)
	}
}

func (c *Core) count(e *entry, by int) {
	for _, p := range c.peers {
		if p.holds.has(e.seq) && e.shelf.group.allows(p.name) {
			p.held[e.shelf.number] += by
		} else {
			p.frontier[e.shelf.number] = nil
		}
	}
}

// oldVersion is what is remembered of a superseded message, so that it is not
// asked for.
type oldVersion struct {
	id    ID
	group *group
	key   string
}

// head returns the version that is stored in its place.
func (v oldVersion) head() *entry { return v.group.heads[v.key].entry }

func (c *Core) supersede(e *entry, key string) oldVersion {
	old := oldVersion{e.id, e.shelf.group, key}
	e.stored = false
	c.index.remove(e)
	c.superseded.Add(e.id.short(), old)
	return old
}
