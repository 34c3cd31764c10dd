package exchange

import (
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Owner is what an [Exchange] needs from the core around it. Its methods are
// called synchronously, and may call the exchange.
type Owner interface {
	// Consider is given a peer's message that is not in the catalog, and reports
	// whether it is live. For any other that it takes or declines, it calls
	// [Exchange.Arrived].
	Consider(g *catalog.Group, id wire.ID, m wire.Message, from Origin) (live bool)
	// Declined reports whether a message was refused or awaits judgement, so that
	// a request for it would be wasted.
	Declined(wire.ShortID) bool
	// Body reads a sendable message's body.
	Body(*catalog.Entry) ([]byte, error)
	// OnLive is given each live message, with the frame that it came in.
	OnLive(link int, m wire.Message, f transport.Frame)
	// OnUnsavedNews says that we have learned something of a peer that no commit will save.
	OnUnsavedNews()
	// OnContact says that a neighbour has appeared or come back.
	OnContact(link int, name transport.PeerID)
}

// Drops counts what an [Exchange] has discarded.
type Drops struct {
	Malformed uint64 // frames or records that could not be read
	Foreign   uint64 // frames or records from outside our groups
	Overflow  uint64 // things dropped at a cap, or too large for a link
}

// env is what all links share.
type env struct {
	catalog     *catalog.Catalog
	owner       Owner
	rand        *rand.Rand
	retry       time.Duration
	interactive bool

	now   time.Duration
	drops Drops
}

// jitter returns a random duration below d.
func (v *env) jitter(d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return time.Duration(v.rand.Int64N(int64(d)))
}

// about returns a random duration within a quarter of d.
func (v *env) about(d time.Duration) time.Duration { return d*3/4 + v.jitter(d/2) }
