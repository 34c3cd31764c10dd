package mvds

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/transport"
)

// LinkID is a transport's place in the list that a [Core] or [Driver] was given.
type LinkID int

// Never is a time that does not come.
const Never = time.Duration(math.MaxInt64)

// Env is the world outside a [Core].
type Env struct {
	// Media describes each link.
	Media []transport.Medium
	// Rand is the only source of chance.
	Rand *rand.Rand
	// Get reads a committed record, as [Store.Get] does. The core keeps no
	// bodies of its own.
	Get func(Seq) (Record, error)

	// The hooks are optional, and may call the core.

	// OnStored is given each message once it is committed.
	OnStored func(Record)
	// OnLive is given each live message, with the frame that it came in.
	OnLive func(LinkID, Message, transport.Frame)
	// OnContact says that a neighbour has appeared or come back.
	OnContact func(LinkID, transport.PeerID)
}

// Core is the MVDS state machine. It does no I/O, reads no clock, and is not
// safe for concurrent use. Most programs want a [Node], which runs one.
type Core struct {
	cfg Config
	env Env
	now time.Duration

	groups  []*group
	home    *group
	shelves []*shelf
	index   index
	lastSeq Seq

	self        *peer
	peers       []*peer
	byName      map[transport.PeerID]*peer
	scratch     []transport.PeerID
	lastHolders []transport.PeerID

	links []*link
	lanes []*lane

	ledger
	waiting    *simplelru.LRU[shortID, arrival]
	refused    *simplelru.LRU[shortID, struct{}]
	superseded *simplelru.LRU[shortID, oldVersion]
	assemblies *simplelru.LRU[shortID, *assembly]

	stats Stats
}

// NewCore returns a core that holds nothing. Give it the store's records
// through [Core.Restore] before anything else.
func NewCore(cfg Config, env Env) (*Core, error) {
	if err := cfg.validate(env.Media); err != nil {
		return nil, err
	}
	cfg.Retry = cmp.Or(cfg.Retry, time.Second)
	c := &Core{
		cfg: cfg, env: env, index: index{}, byName: map[transport.PeerID]*peer{},
		waiting:    newCache[arrival](maxWaiting),
		refused:    newCache[struct{}](maxRemembered),
		superseded: newCache[oldVersion](maxRemembered),
		assemblies: newCache[*assembly](maxAssemblies),
	}
	for _, spec := range cfg.Groups {
		g := &group{Group: spec, heads: map[string]head{}}
		g.light, g.heavy = newShelf(g, len(c.shelves)), newShelf(g, len(c.shelves)+1)
		c.groups, c.shelves = append(c.groups, g), append(c.shelves, g.light, g.heavy)
		if g.Home {
			c.home = g
		}
	}
	c.self = c.peer(cfg.Self, maxPeers)
	for _, medium := range env.Media {
		c.addLink(medium)
	}
	return c, nil
}

func (c *Core) group(id GroupID) *group {
	for _, g := range c.groups {
		if g.ID == id {
			return g
		}
	}
	return nil
}

// Rename changes our own name. Peers treat us as a newcomer.
func (c *Core) Rename(name transport.PeerID) { c.self = c.peer(name, math.MaxInt) }

// Advance implements [Machine]. The core has no use for the wall clock.
func (c *Core) Advance(elapsed time.Duration, _ time.Time) { c.now = elapsed }

// Work is what a [Machine] asks of its caller.
type Work struct {
	// Save asks for Unsaved, a commit, and then Saved.
	Save bool
	// Pull lists the links that may have something new to send.
	Pull []LinkID
	// Wake is when to poll again if nothing else happens, or [Never].
	Wake time.Duration
}

// Poll implements [Machine].
func (c *Core) Poll() Work {
	work := Work{Wake: Never}
	if c.dirty() && !c.committing {
		if work.Save = c.now >= c.retryAt; !work.Save {
			work.Wake = c.retryAt
		}
	}
	for _, k := range c.links {
		if k.wakeAt <= c.now {
			// The link now pulls until there is nothing, which sets wakeAt again.
			work.Pull, k.wakeAt = append(work.Pull, k.id), Never
		}
		work.Wake = min(work.Wake, k.wakeAt)
	}
	return work
}

// jitter returns a random duration below d.
func (c *Core) jitter(d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return time.Duration(c.env.Rand.Int64N(int64(d)))
}

// Stats counts what a core holds and what it has dropped.
type Stats struct {
	Stored  int // messages held
	Pending int // messages that the neighbour furthest behind is not known to hold
	Waiting int // messages that the policy cannot judge yet
	Peers   int // other peers known

	Malformed uint64 // frames or records that could not be read
	Foreign   uint64 // frames or messages from outside our groups
	Refused   uint64 // messages that the policy refused
	Overflow  uint64 // things dropped at a cap, or too large for a link
}

// Stats returns the current figures.
func (c *Core) Stats() Stats {
	s := c.stats
	s.Waiting, s.Peers = c.waiting.Len(), len(c.peers)-1
	for _, shelf := range c.shelves {
		s.Stored += shelf.entries.Len()
	}
	for _, l := range c.lanes {
		for _, k := range l.contacts {
			if k.near(c.now) {
				s.Pending = max(s.Pending, l.backlog(k.peer))
			}
		}
	}
	return s
}
