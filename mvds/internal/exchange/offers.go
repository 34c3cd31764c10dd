package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
)

// offers gets messages to the peers that are not known to hold them. Retries are
// timed per peer and not per message: each round offers a peer the newest of
// what it lacks, so the cost does not grow with its backlog.
type offers struct {
	scope
	claims     *claimQueue
	inFlight   *inFlight
	gate       *gate
	legacy     *legacy
	congestion *congestion
	messages   *messages
	digests    *digests

	retries perContact[offerRetry]
	nextAt  time.Duration // when the earliest peer is due
}

// offerRetry is the timer for the offers to one peer.
type offerRetry struct {
	scheduled bool
	due       time.Duration
	tries     int  // rounds since the peer last acked something new
	yields    int  // rounds that other holders have made since then
	more      bool // the last round left some messages for the next window
	resumed   bool // and that window has opened
	// skip is how many messages those rounds offered in vain. Later rounds pass
	// over them, so that messages which the peer refuses do not starve the rest.
	skip int
}

// The try from which offers go far. For a neighbour, that is in case the link
// works in one direction only.
const farTry, distantFarTry = 4, 3

// schedule has c offered what it lacks after a wait, or when its backoff ends if
// that is later. A peer that is already scheduled keeps its time.
func (o *offers) schedule(c *contact, wait time.Duration) {
	r := o.retries.of(c)
	if !r.scheduled {
		r.scheduled, r.due = true, max(r.due, o.now+wait)
	}
	o.runBy(r.due)
}

func (o *offers) runBy(at time.Duration) {
	o.nextAt = min(o.nextAt, at)
	o.wakeBy(at)
}

// scheduleFirst schedules a first round: soon for a neighbour, unless digests go first,
// and for a distant peer once its acks have had time to be relayed.
func (o *offers) scheduleFirst(c *contact) {
	switch {
	case c.addressable:
		o.schedule(c, o.about(o.legacy.stall(c)))
	case c.near(o.now):
		o.schedule(c, o.jitter(2*o.answerJitter()))
	default:
		o.schedule(c, o.ackTimeout()+o.jitter(o.ackTimeout()))
	}
}

// scheduleUnacked schedules the peers whose acks of e did not come.
func (o *offers) scheduleUnacked(e *catalog.Entry) {
	for _, c := range o.neighbours.contacts {
		if !o.isScheduled(c) && o.neighbours.owes(c, e) {
			o.scheduleFirst(c)
		}
	}
}

// reschedule moves a scheduled peer to the given time, with no backoff.
func (o *offers) reschedule(c *contact, at time.Duration) {
	r := o.retries.of(c)
	r.tries, r.due = 0, at
	o.runBy(at)
}

func (o *offers) isScheduled(c *contact) bool { return o.retries.of(c).scheduled }

func (o *offers) tries(c *contact) int { return o.retries.of(c).tries }

func (o *offers) reset(c *contact) { *o.retries.of(c) = offerRetry{} }

// endBackoff is called when c has acked something new.
func (o *offers) endBackoff(c *contact) {
	if r := o.retries.of(c); r.tries+r.yields > 0 {
		r.tries, r.yields, r.skip, r.due = 0, 0, 0, min(r.due, o.now+o.ackTimeout())
		o.runBy(r.due)
	}
}

// resume goes on with the backlogs that were waiting for room in the window.
func (o *offers) resume() {
	for _, c := range o.neighbours.contacts {
		if r := o.retries.of(c); r.more {
			r.more, r.resumed, r.due = false, true, o.now
			o.nextAt = o.now
		}
	}
}

// postpone keeps c's next round at least a wait away.
func (o *offers) postpone(c *contact, wait time.Duration) {
	r := o.retries.of(c)
	r.due = max(r.due, o.now+wait)
}

// standBack is postpone for a peer that another holder is serving. Room in the
// window then does not resume its backlog either.
func (o *offers) standBack(c *contact, wait time.Duration) {
	o.postpone(c, wait)
	o.retries.of(c).more = false
}

// yield skips a round for p, because another holder has just made it an offer. Where all
// hear all, that round counts towards our backoff, or the holders would take turns at
// full speed to call a peer that has gone.
func (o *offers) yield(p *catalog.Peer) {
	c := o.neighbours.find(p)
	if c == nil || !o.isScheduled(c) {
		return
	}
	wait := o.interval(c)
	if r := o.retries.of(c); c.addressable {
		r.yields++
		wait = pacing.Backoff(wait, r.tries+r.yields)
	}
	o.standBack(c, wait+o.stagger())
}

// yieldBacklog leaves c's backlog to the holder that c is asking, whom we may not
// hear. We will miss some of c's acks, so we compare again afterwards.
func (o *offers) yieldBacklog(c *contact) {
	if o.isScheduled(c) && o.backlog(c.Peer) > pacing.FewMessages {
		o.standBack(c, 2*o.ackTimeout()+o.jitter(o.ackTimeout()))
		o.digests.compareAgain(c)
	}
}

// interval is the least time between two rounds for a peer.
func (o *offers) interval(c *contact) time.Duration {
	if c.near(o.now) {
		return o.ackTimeout()
	}
	return 2 * o.ackTimeout()
}
