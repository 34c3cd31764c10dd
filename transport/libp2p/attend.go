package libp2p

import (
	"context"
	"slices"
	"sync"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"

	"github.com/posse-mesh/posse/internal/ctxtime"
)

// maxPause is the most ticks between two calls on one hub. The pause doubles up to it for
// as long as calls fail.
const maxPause = 32

// An attendant is what a member's links to the desks of hubs have in common.
type attendant struct {
	node       *node
	protocol   protocol.ID
	wake, look signal // look is raised when the neighbours may have changed
}

func newAttendant(n *node, id protocol.ID) attendant {
	return attendant{node: n, protocol: id, wake: newSignal(), look: newSignal()}
}

func (a attendant) Wake() { a.wake.raise() }

// run pumps send, and keeps one attend going for each of the neighbours that is a hub of
// ours, until ctx ends or the node closes.
func (a attendant) run(ctx context.Context, send func() bool, neighbours func() []peer.ID, attend func(context.Context, network.Conn)) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.node.life, cancel)()

	running.Go(func() { pump(ctx, a.wake, send) })
	var attended sync.Map
	pump(ctx, a.look, func() bool {
		for _, hub := range neighbours() {
			if link := a.linkTo(hub); link != nil {
				if _, taken := attended.LoadOrStore(hub, nil); !taken {
					running.Go(func() {
						defer a.look.raise()
						defer attended.Delete(hub)
						attend(ctx, link)
					})
				}
			}
		}
		return false
	})
}

// linkTo returns the connection that we made to p, if p offers the protocol. Anyone can dial
// a member and make the offer, and would be sent all that the crew has ever said.
func (a attendant) linkTo(p peer.ID) network.Conn {
	conns := a.node.host.Network().ConnsToPeer(p)
	i := slices.IndexFunc(conns, func(c network.Conn) bool { return c.Stat().Direction == network.DirOutbound })
	if i < 0 || !a.node.speaks(p, a.protocol) {
		return nil
	}
	return conns[i]
}

// pause waits for some ticks, and reports whether ctx, the link and the offer outlasted them.
func (a attendant) pause(ctx context.Context, link network.Conn, ticks int) bool {
	for range ticks {
		if !a.lasts(link) || !ctxtime.Sleep(ctx, a.node.timing.tick) {
			return false
		}
	}
	return a.lasts(link)
}

func (a attendant) lasts(link network.Conn) bool { return a.linkTo(link.RemotePeer()) == link }
