package mvds

import "time"

// A radio link may work in one direction only. A holder that we hear, but that
// cannot hear us, is deaf: our requests and acks go far, to reach it by way of
// others, and it answers near. So only the short frames are relayed.

const (
	deafRounds   = 5  // of requests, that loss alone may leave unanswered
	deafTimeouts = 32 // until we try the direct way again
)

// hearing is the evidence on whether a neighbour hears us.
type hearing struct {
	ignored   int // rounds of requests since it last sent a repair
	askedAt   time.Duration
	deafUntil time.Duration
}

func (l *lane) deaf(p *peer) bool {
	k := l.byPeer[p]
	return k != nil && l.c.now < k.deafUntil
}

// asking notes that we request a message of k by name.
func (l *lane) asking(k *contact) {
	if !l.Radio || k.askedAt == l.c.now {
		return
	}
	if k.askedAt, k.ignored = l.c.now, k.ignored+1; k.ignored > deafRounds {
		k.deafUntil = l.c.now + deafTimeouts*l.timeout()
	}
}

// answered notes that the sender is repairing, whether for us or for another.
func (r reception) answered() {
	r.sender.ignored = 0
	r.repaired()
}

// askedByName notes that the sender hears us, since a request names only a
// neighbour. It is then in our care, even if we hear it only through others.
func (r reception) askedByName() {
	r.sender.hearing = hearing{}
	if r.frame.Relayed {
		r.hear(r.sender.peer, Neighbour, false)
	}
}

// supplier returns whom to ask for what an offer names, if anyone. A backlog that
// is offered from afar is asked of the neighbour heard last: it probably holds
// the same, and can send it in one hop.
func (r reception) supplier(c claim) (p *peer) {
	if !r.frame.Relayed || len(c.ids) <= fewMessages {
		return r.source()
	}
	var latest time.Duration
	for _, k := range r.contacts {
		if k.near(r.c.now) && k.heardAt > latest {
			p, latest = k.peer, k.heardAt
		}
	}
	return p
}
