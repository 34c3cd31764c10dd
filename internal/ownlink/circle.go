package ownlink

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// formerGap is the least time between two rounds of hellos under a former secret, and between
// two calls to PeerUp for it. A removed member can ask for either at will.
const formerGap = time.Second

// A circle is the link under one secret. Circles share no state, so those who have only
// a former secret can disturb nothing under the current one.
type circle struct {
	transport.Secret
	sealer *sealer
	mesh   *mesh // nil if the carrier is shared
	former bool
	metAt  time.Time // when the handler was last told of a neighbour
}

// Rekey implements [transport.Rekeyer].
func (l *Link) Rekey(current transport.Secret, former ...transport.Secret) {
	defer l.Wake()
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.circles
	l.circles = nil
	for i, secret := range append([]transport.Secret{current}, former...) {
		same := func(c *circle) bool { return c.Key == secret.Key }
		if slices.ContainsFunc(l.circles, same) {
			continue
		}
		var c *circle
		if kept := slices.IndexFunc(old, same); kept >= 0 {
			c = old[kept]
		} else {
			c = &circle{sealer: newSealer(secret.Key), mesh: old[0].mesh.afresh()}
		}
		c.Secret, c.former = secret, i > 0
		l.circles = append(l.circles, c)
	}
	if l.circles[0] != old[0] {
		l.onward = queue{}
	}
}

// audience returns the carrier's peers to whom a frame of ours must go.
func (c *circle) audience() []transport.PeerID {
	switch {
	case c.mesh == nil:
		return []transport.PeerID{""} // One copy reaches all.
	case c.former:
		return c.mesh.heard() // A straggler's first frame is answered, and may overtake its hello.
	}
	return c.mesh.neighbours()
}

// nextHellos returns when the next round is due.
func (c *circle) nextHellos() time.Time {
	if c.former {
		return c.mesh.helloAt.Add(max(c.mesh.wait, formerGap))
	}
	return c.mesh.nextHellos()
}

// meet reports whether the handler is to be told of a new neighbour.
func (c *circle) meet(now time.Time) bool {
	if c.former && now.Sub(c.metAt) < formerGap {
		return false
	}
	c.metAt = now
	return true
}
