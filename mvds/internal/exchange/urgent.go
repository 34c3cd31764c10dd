package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// MaxUrgent is how many urgent messages have timers in a session. Further ones
// are offered in the ordinary rounds.
const MaxUrgent = 64

// urgent retries each urgent message on its own timer, outside the send window.
type urgent struct {
	scope
	throttle *throttle
	messages *messages
	offers   *offers

	retries []*urgentRetry
}

type urgentRetry struct {
	*catalog.Entry
	due   time.Duration
	tries int
}

// start has e retried after a wait at most, and ends any backoff.
func (u *urgent) start(e *catalog.Entry, wait time.Duration) {
	due := u.now + wait
	if r := u.find(e); r != nil {
		r.due, r.tries = min(r.due, due), 0
	} else if len(u.retries) < MaxUrgent {
		u.retries = append(u.retries, &urgentRetry{Entry: e, due: due})
	}
	u.wakeBy(due)
}

// startNew starts the timer of a newly stored message. Its author retries first.
// Others can wait, because a peer that missed it requests it on hearing an ack.
func (u *urgent) startNew(e *catalog.Entry, own bool) {
	if own {
		u.start(e, u.replyTimeout())
	} else {
		u.start(e, u.ackTimeout()+u.jitter(u.ackDelay()))
	}
}

// startAllFor starts the timer of every urgent message that we owe c.
func (u *urgent) startAllFor(c *contact) {
	for _, set := range u.catalog.Sets() {
		for _, e := range set.OfferFirst() {
			if e.Class == catalog.Urgent && u.carries(set) && u.neighbours.owes(c, e) {
				u.start(e, u.stagger())
			}
		}
	}
}

// postpone gives another holder's offer of e time to work.
func (u *urgent) postpone(e *catalog.Entry) {
	if r := u.find(e); r != nil {
		r.due = max(r.due, u.now+u.ackTimeout()+u.stagger())
	}
}

func (u *urgent) find(e *catalog.Entry) *urgentRetry {
	if i := slices.IndexFunc(u.retries, func(r *urgentRetry) bool { return r.Entry == e }); i >= 0 {
		return u.retries[i]
	}
	return nil
}

// unheard reports whether e should be sent with nobody to address: no peer is
// known to hold it, and the link may have listeners whom we cannot hear.
func (u *urgent) unheard(e *catalog.Entry) bool { return u.multihop && !u.catalog.AnyHolder(e) }

// sendDue retries the messages that are due, and stops the timers that are not needed.
func (u *urgent) sendDue() {
	u.retries = slices.DeleteFunc(u.retries, func(r *urgentRetry) bool {
		return !r.Stored() || u.reached(r.due) && !u.send(r)
	})
}

// send makes one try and sets the time of the next. It reports whether there is a next.
func (u *urgent) send(r *urgentRetry) (again bool) {
	const maxUnheardTries = 7 // caps the backoff of a message that nobody has heard
	if !u.throttle.volunteersAmongHolders(r.Entry) && u.neighbours.owesAny(r.Entry) {
		u.retryAfter(r, u.ackTimeout())
		return true
	}
	peers := u.addressees(r)
	r.tries++
	switch {
	case u.unheard(r.Entry):
		r.tries = min(r.tries, maxUnheardTries)
		u.messages.pushAgain(r.Entry)
	case len(peers) > 0:
		u.offers.send(offer{r.Entry, peers, transport.Urgent, u.multihop && r.tries > farTry})
	case !u.neighbours.owesAny(r.Entry):
		return false
	}
	u.retryAfter(r, pacing.Backoff(u.replyTimeout(), r.tries))
	return true
}

func (u *urgent) retryAfter(r *urgentRetry, wait time.Duration) {
	r.due = u.now + wait + u.stagger()
	u.wakeBy(r.due)
}

// addressees returns whom the next offer names. Distant peers are left out of
// the first tries, while their own neighbours serve them.
func (u *urgent) addressees(r *urgentRetry) (peers []transport.PeerID) {
	for _, c := range u.neighbours.contacts {
		if len(peers) < wire.MaxNamed && u.neighbours.owes(c, r.Entry) && (c.near(u.now) || r.tries >= distantFarTry) {
			peers = append(peers, c.Name)
		}
	}
	return peers
}
