package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// MaxUrgent is how many urgent messages have timers in a session. A further one
// takes the place of the oldest, which is then synced like any other.
const MaxUrgent = 64

// urgent retries each urgent message on its own timer, outside the send window
// and the gate.
//
// Where airtime is free, it offers the message to those who have not acked it. On
// a radio their acks would take too long. There, in each of several rounds, a few
// holders repeat the message itself to their neighbours. While nobody is known to
// hold it, it is flooded again and again.
type urgent struct {
	scope
	messages *messages
	offers   *offers

	retries []*urgentRetry // oldest first
	began   bool           // the link has pulled
}

type urgentRetry struct {
	*catalog.Entry
	due   time.Duration
	tries int
	flood bool // the next try goes far, whoever holds it

	roundAt  time.Duration // when the round of the next repeat begins
	repeated bool          // a neighbour has sent it in that round
}

// Tuning for radios.
const (
	rounds      = 8
	roundFrames = 12 // the length of a round, in full frames
	repeatsEach = 10 // about how many holders in a neighbourhood mean to repeat in a round
)

// start has e retried from the beginning, and first after a wait.
func (u *urgent) start(e *catalog.Entry, wait time.Duration) *urgentRetry {
	r := u.find(e)
	if r == nil {
		r = &urgentRetry{Entry: e, due: pacing.Never}
		u.retries = appendCapped(u.retries, r, MaxUrgent)
	}
	r.tries = 0
	if u.now+wait < r.due && !r.flood {
		u.retryFrom(r, u.now+wait)
	}
	return r
}

// startNew starts the timer of a newly stored message, once its push has had
// time to work.
func (u *urgent) startNew(e *catalog.Entry, own bool) {
	switch {
	case own:
		u.start(e, u.replyTimeout())
	case u.rules.SavesAirtime():
		u.start(e, u.frames(2))
	default:
		u.start(e, u.ackTimeout()+u.jitter(u.ackDelay()))
	}
	if own && u.multihop {
		u.floodPrerequisites(e)
	}
}

// floodPrerequisites floods the urgent messages that peers need in order to judge
// ours, if anyone lacks one. They wait until the relays of ours have ended.
func (u *urgent) floodPrerequisites(ours *catalog.Entry) {
	const relayFrames = 10
	for e := range ours.Set.OfferFirst() {
		if e != ours && e.Class == catalog.Urgent && e.IsFirst() && u.neighbours.anyLacks(e) {
			r := u.start(e, 0)
			r.flood, r.due = true, u.now+u.frames(relayFrames)
			u.wakeBy(r.due)
		}
	}
}

// startWhere starts the timers of the urgent messages that pass a test.
func (u *urgent) startWhere(test func(*catalog.Entry) bool) {
	for _, set := range u.catalog.Sets() {
		for _, e := range slices.Backward(slices.Collect(set.OfferFirst())) {
			if e.Class == catalog.Urgent && u.carries(set) && test(e) {
				u.start(e, 0)
			}
		}
	}
	for _, e := range u.catalog.Kept() {
		if e.Class == catalog.Urgent && u.carries(e.Set) && test(e) {
			u.start(e, 0)
		}
	}
}

// heardCopy records that a neighbour has sent e.
func (u *urgent) heardCopy(e *catalog.Entry) {
	if r := u.find(e); r != nil && u.now >= r.roundAt {
		r.repeated = true
	}
}

// heardOffer gives another holder's offer of e time to work.
func (u *urgent) heardOffer(e *catalog.Entry) {
	if r := u.find(e); r != nil && !u.rules.SavesAirtime() {
		r.due = max(r.due, u.now+u.ackTimeout()+u.stagger())
	}
}

func (u *urgent) find(e *catalog.Entry) *urgentRetry {
	if i := slices.IndexFunc(u.retries, func(r *urgentRetry) bool { return r.Entry == e }); i >= 0 {
		return u.retries[i]
	}
	return nil
}

// needed reports whether e is urgent, and may still be lacked by someone.
func (u *urgent) needed(e *catalog.Entry) bool {
	return e.Sendable() && e.Class == catalog.Urgent && (u.neighbours.owesAny(e) || u.unheard(e))
}

// unheard reports whether e should be sent with nobody to address: no peer is
// known to hold it, and the link may have listeners whom we cannot hear.
func (u *urgent) unheard(e *catalog.Entry) bool { return u.multihop && !u.catalog.AnySettled(e) }

// sendDue retries the messages that are due, and stops the timers that are not needed.
func (u *urgent) sendDue() {
	if !u.began { // The link's first pull takes up those that the store held.
		u.began = true
		u.startWhere(func(e *catalog.Entry) bool { return u.find(e) == nil && u.needed(e) })
	}
	u.retries = slices.DeleteFunc(u.retries, func(r *urgentRetry) bool {
		return u.reached(r.due) && (!r.flood && !u.needed(r.Entry) || !u.send(r))
	})
}

// send makes one try and sets the time of the next. It reports whether there is a next.
func (u *urgent) send(r *urgentRetry) (again bool) {
	const maxUnheardTries = 7 // caps the backoff of a message that nobody has heard
	r.tries++
	switch {
	case r.flood:
		r.flood = false
		u.messages.repeat(r.Entry, true)
		u.retryFrom(r, u.now+u.frames(roundFrames/2))
	case u.unheard(r.Entry):
		r.tries = min(r.tries, maxUnheardTries)
		u.messages.repeat(r.Entry, true)
		u.retryFrom(r, u.now+pacing.Backoff(u.replyTimeout(), r.tries))
	case u.rules.SavesAirtime():
		// In a crowd the copies collide, and would not keep the others quiet.
		if !r.repeated && u.rand.IntN(u.neighbours.count()+1) <= repeatsEach {
			u.messages.repeat(r.Entry, false)
		}
		u.retryFrom(r, max(r.roundAt+u.frames(roundFrames), u.now))
		return r.tries < rounds
	default:
		u.offers.send(offer{Entry: r.Entry, peers: u.addressees(r.Entry), priority: transport.Urgent})
		u.retryFrom(r, u.now+pacing.Backoff(u.replyTimeout(), r.tries))
	}
	return true
}

// retryFrom sets the next try to a random time in a round.
func (u *urgent) retryFrom(r *urgentRetry, roundAt time.Duration) {
	length := u.answerJitter()
	if u.rules.SavesAirtime() && !u.unheard(r.Entry) {
		length = u.frames(roundFrames)
	}
	r.roundAt, r.due, r.repeated = roundAt, roundAt+u.jitter(length), false
	u.wakeBy(r.due)
}

// addressees returns whom an offer of e names.
func (u *urgent) addressees(e *catalog.Entry) (peers []transport.PeerID) {
	for _, c := range u.neighbours.contacts {
		if len(peers) < wire.MaxNamed && u.neighbours.owes(c, e) {
			peers = append(peers, c.Name)
		}
	}
	return peers
}
