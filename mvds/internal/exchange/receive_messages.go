package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// isRepair reports whether the frame's messages fill some neighbour's gap. On a
// shared link, a first push goes far and a repair does not.
func (r *reception) isRepair() bool { return r.shared && !r.frame.Far }

func (r *reception) onMessage(m wire.Message) {
	g := r.group(m.Group)
	if g == nil {
		if r.requests.anyPending() {
			r.requests.finishForeign(m.ID(), r.directSender())
		}
		return
	}
	id := m.ID()
	if e := r.catalog.Find(id); e != nil {
		r.onDuplicate(e)
		r.messages.cancel(e)
		return
	}
	r.noteUnknown(id)
	from := r.origin(id)
	if live := r.owner.Consider(g, id, m, from); live {
		r.owner.OnLive(r.id, m, r.frame)
	} else if m.Timestamp < g.Horizon() {
		r.horizons.send(g, false)
	} else if from.pulled {
		r.notePulled(id)
	}
}

// origin says where a message of the frame came from. A radio acks every repair by
// digest. Elsewhere, one that we requested has a sender who awaits its ID.
func (r *reception) origin(id wire.ID) Origin {
	pulled := r.isRepair() && (r.multihop || r.sender.addressable && !r.requests.isPending(id))
	return Origin{r.sender.Peer, r.Session, r.isRepair(), pulled}
}

// notePulled tells the pulls of a repair, if it was accepted.
func (r *reception) notePulled(id wire.ID) {
	if e := r.catalog.Find(id); e != nil {
		r.pullsFor(e.Set, wire.Instant(e.Timestamp)).noteMessage(r.sender, e)
	}
}

// noteUnknown shuts the gate for an urgent message that is new to us, even before
// it can be judged. The repeats of a sender that hears no acks do not shut it.
func (r *reception) noteUnknown(id wire.ID) {
	if r.frame.Priority == transport.Urgent && !r.owner.Declined(id.Short()) {
		r.gate.noteUrgent()
	}
}

// onDuplicate handles a copy, or a fragment, of a message that we have.
func (r *reception) onDuplicate(e *catalog.Entry) {
	r.learn(r.sender.Peer, e)
	if !e.Stored() {
		return
	}
	if !r.isRepair() { // A repair was for someone else, or has crossed our ack.
		r.ack(e, r.origin(e.ID))
	}
	// A neighbour floods e until it knows of a holder, and our digest may differ from its own.
	if r.rules.SavesAirtime() && r.frame.Priority == transport.Urgent && !r.frame.Relayed {
		r.acks.send(e, wire.Route{})
	}
	if e.Class == catalog.Urgent {
		r.urgent.heardCopy(e)
	}
	// This copy replaces the one that we had queued, but we still await the acks.
	if r.messages.isQueued(e) && r.neighbours.anyLacks(e) {
		r.inFlight.watch(e)
	}
}

func (r *reception) onFragment(f wire.Fragment) {
	if r.multihop && r.group(f.Group) == nil { // Elsewhere only the whole message names its group.
		return
	}
	if e, known := r.find(f.ID); known && !f.Once {
		if e != nil && e.Set.Group.Allows(r.sender.Name) {
			r.onDuplicateFragment(e, f)
		}
		return
	}
	r.noteUnknown(f.ID)
	content, taken := r.assemblies.add(f)
	if content == nil {
		if taken && !f.Once {
			r.requests.addStarted(f.ID, r.directSender())
		}
	} else if record, ok := r.codec.Join(f, content); ok {
		r.onPayload(&record)
	} else {
		r.drops.Malformed++
	}
}

// onDuplicateFragment acks a copy once. A radio's claims are merged, so there any
// fragment can earn the ack.
func (r *reception) onDuplicateFragment(e *catalog.Entry, f wire.Fragment) {
	if r.rules.SavesAirtime() || f.Index == f.Count-1 {
		r.onDuplicate(e)
	}
	r.messages.cancelFragment(e, f)
}
