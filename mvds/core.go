package mvds

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/wire"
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
	// State is what [Store.State] returns. It is needed once [Core.Prune] has been used.
	State map[string][]byte

	// The hooks are optional, and may call the core.

	// OnStored is given each message once it is committed.
	OnStored func(Record)
	// OnUnsaved, if set, keeps urgent messages going while commits fail. Each stays in
	// memory, is sent and not acked, and is tried again with every commit. So do the
	// peers' First messages, by which they are judged. The hook is given each once, and
	// OnStored then never is.
	OnUnsaved func(Record)
	// OnLive is given each live message, with the frame that it came in.
	OnLive func(LinkID, Message, transport.Frame)
	// OnContact says that a neighbour has appeared or come back.
	OnContact func(LinkID, transport.PeerID)
}

// Core is the MVDS state machine. It does no I/O, reads no clock, and is not
// safe for concurrent use. Most programs want a [Node], which runs one.
type Core struct {
	env    Env
	policy Policy
	// inMemory says that the store is a [MemoryStore], which keeps no batch and damages no record.
	inMemory bool
	catalog  *catalog.Catalog   // who holds what
	exchange *exchange.Exchange // what to send, and when

	waiters  int // calls of [Node.Wait]
	lastSeq  Seq
	horizons map[GroupID]int64 // ours, in groups that we have left too
	pending  pendingCommit
	kept     map[Seq]Record // what [Env.OnUnsaved] was given, until it is stored
	damage   damage
	waiting  *simplelru.LRU[wire.ShortID, arrival] // what the policy cannot judge yet
	refused  *simplelru.LRU[wire.ShortID, struct{}]
	drops    struct{ Foreign, Refused, Overflow uint64 } // besides those of the exchange
}

// NewCore returns a core that holds nothing. Give it the store's records
// through [Core.Restore] before anything else.
func NewCore(cfg Config, env Env) (*Core, error) {
	if err := cfg.validate(env.Media); err != nil {
		return nil, err
	}
	c := &Core{
		env: env, policy: cfg.Policy, catalog: catalog.New(cfg.Self),
		kept: map[Seq]Record{}, waiting: catalog.NewCache[arrival](maxWaiting), refused: catalog.NewCache[struct{}](maxRefused),
	}
	if err := c.restoreState(env.State); err != nil {
		return nil, err
	}
	for _, g := range cfg.Groups {
		c.addGroup(g, c.lastSeq > 0)
	}
	c.exchange = exchange.New(exchange.Config{
		Catalog: c.catalog, Owner: owner{c}, Media: env.Media, Rand: env.Rand,
		Retry: cmp.Or(cfg.Retry, time.Second), Interactive: cfg.Mode == InteractiveMode,
	})
	return c, nil
}

// Rename changes our own name. Peers treat us as a newcomer.
func (c *Core) Rename(name transport.PeerID) { c.catalog.Rename(name) }

// Advance implements [Machine]. The core has no use for the wall clock.
func (c *Core) Advance(elapsed time.Duration, _ time.Time) { c.exchange.Advance(elapsed) }

// Receive implements [Machine].
func (c *Core) Receive(id LinkID, f transport.Frame) {
	if f.Brief {
		c.receiveBrief(id, f)
	} else {
		c.exchange.Receive(int(id), f)
	}
}

// Pull implements [Machine]. A link's timers run only here, so a link that is
// down costs nothing.
func (c *Core) Pull(id LinkID, room transport.Room) (transport.Frame, bool) {
	return c.exchange.Pull(int(id), room)
}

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
	if at := c.nextCommit(); at <= c.exchange.Now() {
		work.Save = true
	} else {
		work.Wake = at
	}
	wake := c.exchange.Poll(func(link int) { work.Pull = append(work.Pull, LinkID(link)) })
	work.Wake = min(work.Wake, wake)
	return work
}

// Stats counts what a core holds and what it has dropped.
type Stats struct {
	Stored  int // messages held
	Pending int // messages that the neighbour furthest behind is not known to hold
	Waiting int // messages that the policy cannot judge yet
	Peers   int // other peers known
	Damaged int // stored messages that are damaged, and that no peer has replaced yet

	Malformed  uint64 // frames or records that could not be read
	Foreign    uint64 // frames or messages from outside our groups
	Refused    uint64 // messages that the policy refused, or that are beyond our horizon
	Overflow   uint64 // things dropped at a cap, and live messages too large for a radio
	Unreadable uint64 // times that the store could not give a message to send
}

// Stats returns the current figures.
func (c *Core) Stats() Stats {
	drops := c.exchange.Drops()
	return Stats{
		Stored:  c.catalog.Len(),
		Pending: c.exchange.Pending(),
		Waiting: c.waiting.Len(),
		Peers:   c.catalog.OtherPeers(),
		Damaged: len(c.damage.records),

		Malformed:  drops.Malformed,
		Foreign:    c.drops.Foreign + drops.Foreign,
		Refused:    c.drops.Refused,
		Overflow:   c.drops.Overflow + drops.Overflow,
		Unreadable: c.damage.unreadable,
	}
}
