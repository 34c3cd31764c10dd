package mvds

import (
	"errors"
	"fmt"
	"math"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// ErrDuplicate means that an equal message is held already.
var ErrDuplicate = errors.New("mvds: message is already held")

// Caps on the messages that the policy has not accepted. The oldest goes.
const (
	maxWaiting = 256  // messages that cannot be judged yet
	maxRefused = 4096 // IDs of refused messages
)

// arrival is a message on its way into the store.
type arrival struct {
	Message
	from exchange.Origin
}

// Append adds a message of our own. It is sent once it is committed, and is
// forgotten if that commit fails, but see [Env.OnUnsaved]. A live one is sent at once.
//
// If every link is a radio, it refuses a message that is too large for one, unless that is bulk.
func (c *Core) Append(m Message) (ID, error) {
	g, id, err := c.checkNew(m)
	if err != nil {
		return id, err
	}
	verdict, err := c.judge(m)
	if err != nil {
		return ID{}, err
	}
	if err := c.exchange.CheckSize(m.toWire(), verdict.Class == Live); err != nil && verdict.Class != Bulk {
		return ID{}, fmt.Errorf("mvds: %w", err)
	}
	switch {
	case verdict.Class == Live:
		for link := range c.env.Media {
			c.Tell(LinkID(link), m, Telling{Key: verdict.Key, Far: true})
		}
	case m.Timestamp < g.Horizon():
		return ID{}, fmt.Errorf("%w: its timestamp is %d, and our horizon %d", ErrPruned, m.Timestamp, g.Horizon())
	default:
		c.stage(g, id, verdict, arrival{Message: m})
	}
	return id, nil
}

// checkNew returns the group and the ID of a message that the application hands us, or why
// it cannot be taken. Of the errors, only [ErrDuplicate] comes with the ID.
func (c *Core) checkNew(m Message) (*catalog.Group, ID, error) {
	g, err := c.group(m.Group)
	if err != nil {
		return nil, ID{}, err
	}
	if len(m.Body) > MaxBody {
		return nil, ID{}, fmt.Errorf("mvds: a body of %d bytes is over the limit of %d", len(m.Body), MaxBody)
	}
	id := m.ID()
	if c.catalog.Find(wire.ID(id)) != nil {
		return nil, id, ErrDuplicate
	}
	return g, id, nil
}

func (c *Core) judge(m Message) (Verdict, error) {
	if c.policy == nil {
		return Verdict{}, nil
	}
	return c.policy(m)
}

// consider judges a peer's message that we do not hold, and reports whether it
// is live.
func (c *Core) consider(g *catalog.Group, id wire.ID, a arrival) (live bool) {
	if c.pending.full() {
		c.drops.Overflow++
		return false
	}
	verdict, err := c.judge(a.Message)
	switch {
	case err == nil && verdict.Class == Live:
		return true
	case a.Timestamp < g.Horizon() || err != nil && !errors.Is(err, ErrLater):
		c.drops.Refused++
		c.refused.Add(id.Short(), struct{}{})
	case err != nil:
		c.waiting.Add(id.Short(), a)
	default:
		c.stage(g, ID(id), verdict, a)
	}
	c.exchange.Arrived(id)
	return false
}

// reconsider judges the waiting messages again, and lets refused ones be asked
// for again, because the policy now knows more.
func (c *Core) reconsider() {
	c.refused.Purge()
	waiting := c.waiting.Values()
	c.waiting.Purge()
	for _, a := range waiting {
		m := a.toWire()
		if id, g := m.ID(), c.catalog.Group(m.Group); g != nil && c.catalog.Find(id) == nil {
			c.consider(g, id, a)
		}
	}
}

// stage gives an accepted message its Seq, and adds it to the next commit.
func (c *Core) stage(g *catalog.Group, id ID, verdict Verdict, a arrival) {
	c.lastSeq++
	r := Record{Seq: c.lastSeq, ID: id, Message: a.Message, Verdict: verdict}
	e := c.catalog.Add(g, r.item())
	if a.from.Sender != nil {
		c.catalog.AddHolder(a.from.Sender, e)
	}
	c.pending.add(&r, stagedEntry{e, a.from})
}

// Restore takes one record from the store, in the order of [Store.Scan].
// Records of groups that we are not in are left alone. To find damage at once,
// give it to [Core.Verify] too.
func (c *Core) Restore(r Record) {
	c.lastSeq = max(c.lastSeq, r.Seq)
	g := c.catalog.Group(wire.GroupID(r.Group))
	if g == nil {
		return
	}
	if r.Timestamp < g.Horizon() { // It was being committed when the group was pruned.
		c.drop(r.Seq)
		return
	}
	e := c.catalog.Add(g, r.item())
	for _, name := range r.Holders {
		if p := c.catalog.AddPeer(name, math.MaxInt); p != nil {
			c.catalog.AddHolder(p, e)
		}
	}
	c.catalog.Insert(e, r.placement())
}
