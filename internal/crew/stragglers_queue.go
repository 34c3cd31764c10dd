package crew

import (
	"bytes"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// These are our tuning. Whatever is said under former secrets, answering it takes no more of a link.
const (
	// giftShare is the share of a link's time that the members in range may spend on gifts
	// together, and giftBurst how many frames they may save up for.
	giftShare = 0.02
	giftBurst = 160
	// leastFrameTime is what a frame counts as on a link that has no airtime.
	leastFrameTime = 10 * time.Millisecond
	maxGifts       = 128 // waiting on one link; further ones are dropped
)

// giftQueue holds the gifts that wait for one link. A gift is a message that we send under a former secret.
type giftQueue struct {
	clock *clock
	link  *link

	gifts   []*gift
	wakeAt  time.Duration
	spent   float64 // frames sent or overheard and not yet earned back, as of spentAt
	spentAt time.Duration
}

type gift struct {
	under  *formerLink
	id     mvds.ID
	frames [][]byte // those that nobody has been heard to send yet
	due    time.Duration
	to     []*member // nil among them stands for anyone
}

func newGiftQueue(clock *clock, l *link) *giftQueue {
	return &giftQueue{clock: clock, link: l, wakeAt: mvds.Never}
}

// add queues a message, to go after a wait unless it is queued already.
func (q *giftQueue) add(under *formerLink, m mvds.Message, to *member, wait time.Duration) {
	id := m.ID()
	if i := slices.IndexFunc(q.gifts, func(g *gift) bool { return g.under == under && g.id == id }); i >= 0 {
		if g := q.gifts[i]; !slices.Contains(g.to, to) {
			g.to = append(g.to, to)
		}
	} else if len(q.gifts) < maxGifts {
		due := q.clock.elapsed + wait
		q.gifts, q.wakeAt = append(q.gifts, &gift{under, id, under.framer.Frames(m), due, []*member{to}}), min(q.wakeAt, due)
	}
}

// overhear cancels our copy of a frame that another has sent. The rest of what we would
// give then waits, since that member is likely to go on.
func (q *giftQueue) overhear(under *formerLink, data []byte) {
	matched := false
	for _, g := range q.gifts {
		if i := slices.IndexFunc(g.frames, func(frame []byte) bool { return bytes.Equal(frame, data) }); i >= 0 && g.under == under {
			g.frames, matched = slices.Delete(g.frames, i, i+1), true
		}
	}
	if !matched {
		return
	}
	q.spent++
	const betweenFrames = 8 // frames' time, more than a sender leaves to its relays
	for _, g := range q.gifts {
		g.due = max(g.due, q.clock.elapsed+betweenFrames*q.link.Turn)
	}
}

// takeWake reports whether the link should pull now. It then pulls until there is nothing
// left, which sets the next time.
func (q *giftQueue) takeWake() bool {
	due := q.wakeAt <= q.clock.elapsed
	if due {
		q.wakeAt = mvds.Never
	}
	return due
}

// pull returns the next frame that is due, and is for someone who has not followed.
func (q *giftQueue) pull(followed func(*member) bool) (transport.Frame, bool) {
	q.gifts = slices.DeleteFunc(q.gifts, func(g *gift) bool {
		return len(g.frames) == 0 || !slices.ContainsFunc(g.to, func(a *member) bool { return !followed(a) })
	})
	now, affordable := q.clock.elapsed, q.affordableAt()
	q.wakeAt = mvds.Never
	for _, g := range q.gifts {
		if due := max(g.due, affordable); due > now {
			q.wakeAt = min(q.wakeAt, due)
			continue
		}
		data := g.frames[0]
		g.frames, q.spent, q.wakeAt = g.frames[1:], q.spent+1, now
		return transport.Frame{Data: data, Far: true, Priority: transport.Normal, Secret: g.under.secret}, true
	}
	return transport.Frame{}, false
}

// affordableAt returns when the budget, which is a token bucket, next has a frame.
func (q *giftQueue) affordableAt() time.Duration {
	const mostOwed = 16 // frames that others have sent beyond the budget
	now, each := q.clock.elapsed, float64(max(q.link.Turn, leastFrameTime))/giftShare
	q.spent, q.spentAt = min(max(q.spent-float64(now-q.spentAt)/each, 0), giftBurst+mostOwed), now
	return now + time.Duration(max(q.spent+1-giftBurst, 0)*each)
}
