package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// horizons tells peers how far we have pruned, whenever they may be about to send
// us something older. Like an ack it is sent once: if it is lost, the next offer or
// message earns another. So it costs nothing while nobody has anything older to send.
//
// A peer's horizon is the timestamp before which it neither keeps, takes nor acks a message.
// Whoever hears it offers and sends that peer nothing older, even if requested. That is no ack,
// and an earlier ack stands. The peer's digests start at its horizon, and count as whole if they
// run to the end of time. So one that starts earlier shows that the horizon has gone back.
type horizons struct {
	scope
	gate  *gate
	queue []queuedHorizon
	told  map[*catalog.Group]int64 // the last that was queued
}

type queuedHorizon struct {
	group *catalog.Group
	due   time.Duration
	far   bool
}

// send queues our horizon in a group, if we have one.
func (h *horizons) send(g *catalog.Group, far bool) {
	if g.Horizon() != catalog.NoHorizon {
		h.enqueue(queuedHorizon{g, h.now + h.stagger(), far})
	}
}

// sendAll queues all that the audience may need, to leave ahead of any request. An ID
// shows neither the group nor the age of its message, so only a holder can tell. Those
// that were sent before go only if again is set.
func (h *horizons) sendAll(again, far bool) {
	for _, g := range h.catalog.Groups() {
		if g.Horizon() == catalog.NoHorizon || !h.neighbours.mayHear(g) {
			continue
		}
		if told, ok := h.told[g]; again || !ok || told != g.Horizon() {
			h.enqueue(queuedHorizon{g, h.now, far})
		}
	}
}

// reset forgets what was sent, because the audience or the groups have changed.
func (h *horizons) reset() { h.told = nil }

func (h *horizons) enqueue(q queuedHorizon) {
	if h.told == nil {
		h.told = map[*catalog.Group]int64{}
	}
	h.told[q.group] = q.group.Horizon()
	h.wakeBy(q.due)
	if i := slices.IndexFunc(h.queue, func(old queuedHorizon) bool { return old.group == q.group && old.far == q.far }); i >= 0 {
		h.queue[i].due = min(h.queue[i].due, q.due)
	} else {
		h.queue = append(h.queue, q)
	}
}

// pack adds the horizons that are due.
func (h *horizons) pack(p *wire.Packer) {
	h.queue = slices.DeleteFunc(h.queue, func(q queuedHorizon) bool {
		ready := h.reached(q.due) && (!p.Empty() || h.gate.admits(transport.Normal, pacing.AskNew))
		return q.group.Left || ready && p.AddHorizon(wire.Horizon{Group: q.group.ID, First: q.group.Horizon()}, wire.Route{Far: q.far})
	})
}
