package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// topic is some messages of which the [trickle] has a digest to send: a whole set,
// or the instant of one new message. That one is then found and confirmed even
// while the rest of the sets differ. A neighbour that has pruned can compare only
// from its horizon on, so the whole set from there is a topic too.
type topic struct {
	set  *catalog.Set
	span wire.Span

	due       [reasons]time.Duration
	news      []transport.PeerID // the holders that toRelay is for
	holdersAt time.Duration      // when a holder set was last on the air
	asks      int                // digests sent toConfirm
	asked     bool               // one of those was ours, and not only overheard
	relays    int                // holder sets sent since then
	ours      bool               // we wrote one of its messages
}

// reason is why a topic's digest is to be sent. Each has a timer of its own,
// because each is made needless by something different that a neighbour says.
type reason uint8

const (
	toOffer   reason = iota // a neighbour may lack it; needless after any digest as full
	toAck                   // others do not know that we hold it; needless once we are named
	toRelay                 // they do not know of other holders; needless once those are
	toConfirm               // someone is not known to hold it; put off by any digest as full
	reasons
)

func newTopic(set *catalog.Set, span wire.Span) *topic {
	o := &topic{set: set, span: span}
	o.cancel(toOffer, toAck, toRelay, toConfirm)
	return o
}

func (o *topic) whole() bool                            { return o.span.IsWhole() }
func (o *topic) pending(r reason) bool                  { return o.due[r] != pacing.Never }
func (o *topic) next() time.Duration                    { return slices.Min(o.due[:]) }
func (o *topic) dueBy(r reason, at time.Duration)       { o.due[r] = min(o.due[r], at) }
func (o *topic) dueAt(r reason, at time.Duration)       { o.due[r] = at }
func (o *topic) isDue(r reason, now time.Duration) bool { return o.due[r] <= now }

// putOff keeps a pending reason from coming due before a time.
func (o *topic) putOff(r reason, until time.Duration) { o.due[r] = max(o.due[r], until) }

func (o *topic) cancel(rs ...reason) {
	for _, r := range rs {
		o.due[r] = pacing.Never
	}
}

// absorb takes over what another topic had to say.
func (o *topic) absorb(other *topic) {
	for r := range reasons {
		o.dueBy(r, other.due[r])
	}
	o.ours, o.news = o.ours || other.ours, append(o.news, other.news...)
}
