package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// throttle keeps the peers on a shared link from all repairing at once. It does
// so in three ways:
//
//   - Work that any neighbour could do is left to a few, drawn by lot.
//   - A backlog waits while another is moving.
//   - No offer is made that the link has no room for.
type throttle struct {
	scope
	quietAt time.Duration // when the backlog now moving will have paused
}

// volunteers reports whether we do a task that some number of neighbours could do.
func (t *throttle) volunteers(among int) bool {
	const wanted = 6
	return !t.rules.SavesAirtime() || among <= wanted || t.rand.IntN(among) < wanted
}

func (t *throttle) volunteersAmongAll() bool  { return t.volunteers(t.neighbours.count()) }
func (t *throttle) volunteersAmongHalf() bool { return t.volunteers(t.neighbours.count() / 2) }

// volunteersAmongHolders draws lots with the neighbours that are known to hold e.
func (t *throttle) volunteersAmongHolders(e *catalog.Entry) bool {
	holders := 0
	for _, c := range t.neighbours.contacts {
		if c.Holds(e) && c.near(t.now) {
			holders++
		}
	}
	return t.volunteers(holders)
}

// roundQuota is the throttle's state for one round of offers.
type roundQuota struct {
	peers     int
	declined  bool          // we did not volunteer for this round
	nextRound time.Duration // when the peers left out are tried again
}

// admits reports whether a round takes one more peer, who lacks e. On a radio it
// takes as many as one claim can name, and only if we volunteer or wrote e.
func (t *throttle) admits(q *roundQuota, e *catalog.Entry) bool {
	q.peers++
	if q.peers == 1 {
		q.declined = !t.volunteersAmongHolders(e)
		q.nextRound = t.now + t.ackTimeout() + t.stagger()
	}
	return !t.rules.SavesAirtime() || q.peers <= wire.MaxNamed && (!q.declined || e.Author == t.catalog.Self())
}

// noteRepair records that a repair was just sent, by us or by another. Backlogs
// wait for repairs to pause, so that one is served at a time.
func (t *throttle) noteRepair() {
	if t.shared {
		t.quietAt = max(t.quietAt, t.now+t.ackTimeout()+t.ackDelay())
	}
}

// noteArrival records that one of some pending requests was answered. Several
// mean that a backlog is coming to us. Until we have it all, it would be a waste
// to find out who else holds the part that has come.
func (t *throttle) noteArrival(pending int) {
	if t.shared && pending > pacing.FewMessages/2 {
		t.quietAt = max(t.quietAt, t.now+8*t.ackTimeout())
	}
}

// whenQuiet returns the first time, from earliest on, at which no backlog is moving.
func (t *throttle) whenQuiet(earliest time.Duration) time.Duration { return max(t.quietAt, earliest) }

// blocksRound reports whether the link has no room for offers of any priority.
func (t *throttle) blocksRound(floor transport.Priority) bool { return floor > transport.Normal }

// defers reports whether the offers to c must wait: for room on the link or,
// unless c's own backlog is the one moving (resumed), for a pause.
func (t *throttle) defers(c *contact, priority, floor transport.Priority, resumed bool) bool {
	return floor > priority || !resumed && t.now < t.quietAt && t.backlog(c.Peer) > pacing.FewMessages
}
