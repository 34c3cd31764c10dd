package node

import (
	"context"
	"fmt"
	"sync"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
)

// BridgeStatus is the state of one of [Config.Bridges].
type BridgeStatus struct {
	Network bridge.Network
	bridge.Status
}

func checkBridges(all []bridge.Bridge) error {
	const leastLine = 100
	seen := map[bridge.Network]bool{}
	for _, b := range all {
		switch m := b.Medium(); {
		case m.Network.Title() == "":
			return fmt.Errorf("no bridge can go to %q, which is not a known network", m.Network)
		case seen[m.Network]:
			return fmt.Errorf("there are two bridges to %s", m.Network.Title())
		case m.MaxLine != 0 && m.MaxLine < leastLine:
			return fmt.Errorf("the bridge to %s has lines of %d bytes, and the least is %d", m.Network.Title(), m.MaxLine, leastLine)
		default:
			seen[m.Network] = true
		}
	}
	return nil
}

// bridges queues what the member wants sent to guests. The member says so inside a step, where
// nothing may block, so [Node.runBridges] does the sending.
type bridges struct {
	byNetwork map[bridge.Network]bridge.Bridge
	due       []crew.Delivery // only for use inside a step
	added     signal
}

func (bs *bridges) open(all []bridge.Bridge) (media []bridge.Medium) {
	bs.byNetwork = map[bridge.Network]bridge.Bridge{}
	for _, b := range all {
		bs.byNetwork[b.Medium().Network], media = b, append(media, b.Medium())
	}
	return media
}

// add is [crew.Config.OnDelivery].
func (bs *bridges) add(d crew.Delivery) {
	bs.due = append(bs.due, d)
	bs.added.fire()
}

// runBridges runs each bridge, and has it send what is due, until ctx ends.
func (n *Node) runBridges(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	for network, b := range n.bridges.byNetwork {
		tasks.Go(func() { b.Run(ctx, bridgeHost{n, network}) })
	}
	for ctx.Err() == nil {
		added := n.bridges.added.next()
		var due []crew.Delivery
		n.driver.Do(func() { due, n.bridges.due = n.bridges.due, nil })
		for _, d := range due {
			tasks.Go(func() { n.deliver(ctx, d) })
		}
		select {
		case <-ctx.Done():
		case <-added:
		}
	}
}

func (n *Node) deliver(ctx context.Context, d crew.Delivery) {
	err := n.bridges.byNetwork[d.Network].Send(ctx, d.Message)
	if err != nil && ctx.Err() == nil && d.To.ID != "" { // If a text for all guests fails, the bridge's status says why.
		n.cfg.Logger.Info("a text has not reached its guest, and will be tried again", "network", d.Network, "guest", d.To.Name, "cause", err)
	}
	n.driver.Do(func() { n.member.Delivered(d, err) })
}

// bridgeHost is the node as one bridge sees it.
type bridgeHost struct {
	node    *Node
	network bridge.Network
}

func (h bridgeHost) Hear(e bridge.Event) (taken bool) {
	if h.node.life.Err() != nil {
		return false
	}
	h.node.driver.Do(func() { taken = h.node.member.HearGuest(h.network, e) })
	if e.Call != 0 { // The call of a guest who is not admitted yet changes the status, with no commit to say so.
		h.node.changes.fire()
	}
	return taken
}

func (h bridgeHost) Contacts() (all []bridge.Contact) {
	h.node.driver.Do(func() { all = h.node.member.Contacts(h.network) })
	return all
}

func (h bridgeHost) Keys() bridge.Keys { return h.node.GuestKeys(h.network) }
