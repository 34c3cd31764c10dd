package libp2p

import (
	"context"
	"time"
)

// onGraft notes that a neighbour has begun to forward a topic to us.
func (cs *crews) onGraft(topic string) {
	if c := cs.find(topic); c != nil {
		c.setMeshed()
	}
}

// awaitMesh holds back our first frames on a topic until a neighbour forwards it to us, and
// reports whether there is anyone to send to. Pubsub floods our frames to a neighbour at once,
// but asks it to forward only at the next heartbeat. Until then we would be heard, and miss the answers.
func (c *crew) awaitMesh(ctx context.Context) bool {
	select {
	case <-c.meshed:
		return true
	default:
	}
	if len(c.ListPeers()) == 0 {
		return false
	}
	select {
	case <-c.meshed:
	case <-time.After(meshWait): // The neighbour's router may keep no mesh.
		c.setMeshed()
	case <-ctx.Done():
	}
	return true
}
