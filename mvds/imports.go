package mvds

import (
	"errors"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Import takes a peer's message that came by no link: from a file, say, or a mailbox. It
// is judged and committed like any other. It then goes on as history, to the peers that
// turn out to lack it, and ahead of all else if it is urgent. It shows nobody to be
// present, or to hold it.
//
// [ErrLater] means that it cannot be taken yet. The core may keep it waiting, but may also
// forget it, as it does if its commit fails: keep it until [Core.Holds] is true.
func (c *Core) Import(m Message) error {
	g, id, err := c.checkNew(m)
	switch {
	case err != nil:
		return err
	case m.Timestamp < g.Horizon():
		return ErrPruned
	case c.pending.full():
		return ErrLater
	}
	verdict, err := c.judge(m)
	switch a := (arrival{m, exchange.Imported()}); {
	case errors.Is(err, ErrLater):
		c.waiting.Add(wire.ID(id).Short(), a)
	case err != nil:
		c.drops.Refused++
	case verdict.Class == Live:
		return errors.New("mvds: a live message cannot be imported")
	default:
		c.stage(g, id, verdict, a)
		c.exchange.Arrived(wire.ID(id))
	}
	return err
}

// Learn takes the application's word that a peer has had some messages on its disk. It
// does not make the peer present. The word may be old, so it is ignored for a message that
// the peer has been found to have lost, as it is for one that we do not hold.
func (c *Core) Learn(name transport.PeerID, ids ...ID) {
	for _, id := range ids {
		if e := c.catalog.Find(wire.ID(id)); e != nil && e.Sendable() {
			if p := c.catalog.Admit(name, catalog.MaxPeers); p != nil {
				c.exchange.LearnImported(p, e)
			}
		}
	}
}
