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
	// replyShare is the share of a link's time that the members in range may spend on replies
	// together, and replyBurst how many frames they may save up for.
	replyShare = 0.02
	replyBurst = 160
	// leastFrameTime is what a frame counts as on a link that has no airtime.
	leastFrameTime = 10 * time.Millisecond
	maxReplies     = 128 // waiting on one link; further ones are dropped
)

// replyQueue holds the replies that wait for one link. A reply is a message that we send under a former secret.
type replyQueue struct {
	clock  *clock
	link   *link
	sealTo func(*member) (looseSeal, error)

	replies []*reply
	seals   []owedSeal // at most one for each member and secret
	recent  [][]byte   // the frames of our latest replies, by which we know another member's

	wakeAt     time.Duration
	quietUntil time.Duration // leaves the link to another member who is giving
	spent      float64       // frames sent or overheard and not yet earned back, as of spentAt
	spentAt    time.Duration
	sentAt     time.Duration // of our last frame
}

type reply struct {
	under  *formerLink
	id     mvds.ID
	frames [][]byte // those that nobody has been heard to send yet
	due    time.Duration
	to     []*member // nil among them stands for anyone
}

// owedSeal is a loose seal that is yet to be made.
type owedSeal struct {
	under *formerLink
	to    *member
	due   time.Duration
}

func newReplyQueue(clock *clock, l *link, sealTo func(*member) (looseSeal, error)) *replyQueue {
	return &replyQueue{clock: clock, link: l, sealTo: sealTo, sentAt: clock.elapsed, wakeAt: mvds.Never}
}

// add queues a message, to go after a wait unless it is queued already.
func (q *replyQueue) add(under *formerLink, m mvds.Message, to *member, wait time.Duration) {
	id := m.ID()
	if i := slices.IndexFunc(q.replies, func(g *reply) bool { return g.under == under && g.id == id }); i >= 0 {
		if g := q.replies[i]; !slices.Contains(g.to, to) {
			g.to = append(g.to, to)
		}
	} else if len(q.replies) < maxReplies {
		due := q.clock.elapsed + wait
		frames := under.framer.Frames(m)
		q.replies, q.wakeAt = append(q.replies, &reply{under, id, frames, due, []*member{to}}), min(q.wakeAt, due)
		q.recent = append(q.recent[max(len(q.recent)-maxReplies, 0):], frames...)
	}
}

// addSeal queues a loose seal, to go after a wait or with an earlier one.
func (q *replyQueue) addSeal(under *formerLink, to *member, wait time.Duration) {
	if !slices.ContainsFunc(q.seals, func(s owedSeal) bool { return s.under == under && s.to == to }) {
		due := q.clock.elapsed + wait
		q.seals, q.wakeAt = append(q.seals, owedSeal{under, to, due}), min(q.wakeAt, due)
	}
}

// overhear cancels our copy of a frame that another has sent, and reports whether it is of a reply.
func (q *replyQueue) overhear(under *formerLink, data []byte) (given bool) {
	same := func(frame []byte) bool { return bytes.Equal(frame, data) }
	for _, g := range q.replies {
		if g.under == under {
			g.frames = slices.DeleteFunc(g.frames, same)
		}
	}
	return slices.ContainsFunc(q.recent, same)
}

// overhearSeals cancels our seals for those who have been sent another's.
func (q *replyQueue) overhearSeals(under *formerLink, seals []looseSeal) {
	q.seals = slices.DeleteFunc(q.seals, func(owed owedSeal) bool {
		return owed.under == under && slices.ContainsFunc(seals, func(s looseSeal) bool { return s.to == owed.to.key.firstShortID() })
	})
}

// giveWay counts a frame that another has given, and waits for that member to go on.
func (q *replyQueue) giveWay(wait time.Duration) {
	const betweenFrames = 6 // frames' time, which a sender leaves to its relays
	q.spent++
	q.quietUntil = q.clock.elapsed + betweenFrames*q.link.Turn + wait
	q.wakeAt = min(q.wakeAt, q.quietUntil)
}

// takeWake reports whether the link should pull now. It then pulls until there is nothing
// left, which sets the next time.
func (q *replyQueue) takeWake() bool {
	due := q.wakeAt <= q.clock.elapsed
	if due {
		q.wakeAt = mvds.Never
	}
	return due
}

// pull returns the next frame that is due, and is for someone who has not followed.
func (q *replyQueue) pull(followed func(*member) bool) (transport.Frame, bool) {
	q.replies = slices.DeleteFunc(q.replies, func(g *reply) bool {
		return len(g.frames) == 0 || !slices.ContainsFunc(g.to, func(a *member) bool { return !followed(a) })
	})
	q.seals = slices.DeleteFunc(q.seals, func(s owedSeal) bool { return followed(s.to) })
	q.wakeAt = mvds.Never
	earliest := max(q.affordableAt(), q.quietUntil)
	reached := func(due time.Duration) bool {
		q.wakeAt = min(q.wakeAt, max(due, earliest))
		return q.wakeAt <= q.clock.elapsed
	}
	if i := slices.IndexFunc(q.replies, func(g *reply) bool { return reached(g.due) }); i >= 0 {
		g := q.replies[i]
		data := g.frames[0]
		g.frames = g.frames[1:]
		return q.frame(g.under, data), true
	}
	if i := slices.IndexFunc(q.seals, func(s owedSeal) bool { return reached(s.due) }); i >= 0 {
		under := q.seals[i].under
		return q.frame(under, under.framer.Frames(sealsMessage(under.group, q.takeSeals(under)))[0]), true
	}
	return transport.Frame{}, false
}

// takeSeals makes a frame's worth of those owed under a secret.
func (q *replyQueue) takeSeals(under *formerLink) (seals []looseSeal) {
	q.seals = slices.DeleteFunc(q.seals, func(owed owedSeal) bool {
		if owed.under != under || len(seals) == sealsPerFrame {
			return false
		}
		if seal, err := q.sealTo(owed.to); err == nil {
			seals = append(seals, seal)
		}
		return true
	})
	return seals
}

func (q *replyQueue) frame(under *formerLink, data []byte) transport.Frame {
	q.spent, q.sentAt = q.spent+1, q.clock.elapsed
	return transport.Frame{Data: data, Far: true, Priority: transport.Normal, Secret: under.secret}
}

// affordableAt returns when the budget, which is a token bucket, next has a frame. We may always use an equal
// share of it, or others who do not hear each other could keep us from a straggler that only we hear.
func (q *replyQueue) affordableAt() time.Duration {
	const mostOwed = 16 // frames that others have sent beyond the budget
	now, each := q.clock.elapsed, float64(max(q.link.Turn, leastFrameTime))/replyShare
	q.spent, q.spentAt = min(max(q.spent-float64(now-q.spentAt)/each, 0), replyBurst+mostOwed), now
	const fewestSharing = 8
	ourShareAt := q.sentAt + time.Duration(float64(max(q.link.Sources, fewestSharing))*each)
	return min(now+time.Duration(max(q.spent+1-replyBurst, 0)*each), ourShareAt)
}
