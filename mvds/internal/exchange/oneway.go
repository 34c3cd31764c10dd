package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

const (
	// DeafRounds is how many rounds of requests loss alone may leave unanswered.
	DeafRounds = 5
	// deafTimeouts is how many ack timeouts pass before a deaf peer is asked directly again.
	deafTimeouts = 32
)

// oneWay finds the radio neighbours that we hear but that cannot hear us, which
// we call deaf. Our requests and acks to one go far, to reach it by way of
// others. It answers near, so only the short frames are relayed.
type oneWay struct {
	scope
	evidence perContact[deafness]
}

// deafness is the evidence that one neighbour does not hear us.
type deafness struct {
	ignored int // rounds of requests since it last sent a repair
	askedAt time.Duration
	until   time.Duration // it counts as deaf until then
}

func (w *oneWay) deaf(p *catalog.Peer) bool {
	c := w.neighbours.find(p)
	return c != nil && w.now < w.evidence.of(c).until
}

// noteRequest records that we ask c by name. Requests made at one time are one round.
func (w *oneWay) noteRequest(c *contact) {
	d := w.evidence.of(c)
	if !w.multihop || d.askedAt == w.now {
		return
	}
	d.askedAt = w.now
	d.ignored++
	if d.ignored > DeafRounds {
		d.until = w.now + deafTimeouts*w.ackTimeout()
	}
}

// noteRepair records that c sent a repair, whether for us or for another.
func (w *oneWay) noteRepair(c *contact) { w.evidence.of(c).ignored = 0 }

// noteHearsUs discards the evidence against c.
func (w *oneWay) noteHearsUs(c *contact) { *w.evidence.of(c) = deafness{} }

// supplier returns whom to ask for the messages of a relayed offer, or nil for
// whoever hears. A backlog is asked of the neighbour heard last, which probably
// holds it too and can send it in one hop.
func (w *oneWay) supplier(relayed wire.Claim) (p *catalog.Peer) {
	if len(relayed.IDs) <= pacing.FewMessages {
		return nil
	}
	var latest time.Duration
	for _, c := range w.neighbours.contacts {
		if c.near(w.now) && c.heardAt > latest {
			p, latest = c.Peer, c.heardAt
		}
	}
	return p
}
