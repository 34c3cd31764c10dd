package mvds

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// owner is the core as its exchange sees it. It is a type of its own so that
// these methods stay out of the public API.
type owner struct{ core *Core }

func (o owner) Consider(g *catalog.Group, id wire.ID, m wire.Message, from exchange.Origin) (live bool) {
	return o.core.consider(g, id, arrival{fromWire(m), from})
}

func (o owner) OnUnsavedNews() { o.core.wakeWaiters() }

func (o owner) Declined(id wire.ShortID) bool {
	return o.core.waiting.Contains(id) || o.core.refused.Contains(id)
}

func (o owner) Body(e *catalog.Entry) ([]byte, error) {
	r, err := o.core.read(Seq(e.Seq))
	return r.Body, err
}

func (o owner) OnLive(link int, m wire.Message, f transport.Frame) {
	if hook := o.core.env.OnLive; hook != nil {
		hook(LinkID(link), fromWire(m), f)
	}
}

func (o owner) OnContact(link int, name transport.PeerID) {
	if hook := o.core.env.OnContact; hook != nil {
		hook(LinkID(link), name)
	}
}
