package pacing

import "time"

// Rank orders the sync traffic that waits at a [Gate]. The higher goes first.
type Rank uint8

// The ranks. An answer outranks its question, so that exchanges are finished
// before others begin, and a new message outranks a backlog.
const (
	Announce      Rank = iota // digests and offers
	AskBacklog                // pulls of a backlog, and acks
	AnswerBacklog             // the messages of a backlog
	AnnounceNew               // digests that offer a new message
	AskNew                    // pulls of a new message, and requests
	AnswerNew                 // the messages that answer those
	Push                      // the first sending of a message
)

// Tuning, in full frames of airtime.
const (
	// rankStep is how much further ahead the gate may be booked for each rank.
	rankStep = 4
	// maxBooked is as far ahead as it is ever booked.
	maxBooked = 30
)

// Gate keeps sync to a share of a radio channel, so that live traffic has the
// rest. Every frame sent or heard books a multiple of its airtime, and a peer
// sends only while little enough is booked. Neighbours hear much the same
// frames, so they have the share together, however many have something to say.
//
// The zero value is open.
type Gate struct {
	bookedUntil time.Duration
	lastTurn    time.Duration // when we last sent, or could have at the highest rank
	lastOpen    time.Duration // when we last sent, or could have at any rank
	place       float64       // ours among the neighbours that wait, from 0 to 1
}

// Book charges airtime. random is a fresh random number from 0 to 1.
func (g *Gate) Book(now, airtime time.Duration, t Timing, random float64) {
	if g.HasRoomAt(Push, t) <= now {
		g.lastTurn = now
	}
	if g.HasRoomAt(Announce, t) <= now {
		g.lastOpen = now
	}
	booked := max(g.bookedUntil, now) + time.Duration(t.bookingMultiple()*float64(airtime))
	g.bookedUntil, g.place = min(booked, now+t.Frames(maxBooked)), random
}

// bookingMultiple is the inverse of sync's share of the channel. The share is less
// in a crowd, where live traffic has less to spare and more frames are lost before
// they are counted, and less again while the channel is overloaded.
func (t Timing) bookingMultiple() float64 {
	const alone, perNeighbour, inCrowd = 1.25, 1.0 / 40, 1.8
	return min(alone+perNeighbour*float64(t.Neighbours), inCrowd) * max(t.Load, 1)
}

// Sent records that we have had a turn.
func (g *Gate) Sent(now time.Duration) { g.lastTurn, g.lastOpen = now, now }

// HasRoomAt returns when little enough will be booked for a rank.
func (g *Gate) HasRoomAt(r Rank, t Timing) time.Duration {
	return g.bookedUntil - t.Frames(rankStep*float64(r))
}

// OpensAt returns when we may send a frame of a rank. That is a random time after
// there is room, so that the first of the waiting neighbours is heard by the rest.
func (g *Gate) OpensAt(r Rank, t Timing) time.Duration {
	neighbours := float64(t.Neighbours)
	scatter := 1 + neighbours/2
	switch r {
	case AnswerBacklog, AnswerNew: // Few have an answer to send.
		scatter = 1
	case Announce: // All have a digest, which in a crowd should wait for a ride.
		scatter *= 1 + neighbours/32
	}
	// Peers that ignore the gate can keep it booked for ever. Each neighbour then
	// still has a turn now and again, and more seldom if only its low ranks are held.
	patience := t.Frames(maxBooked + (1+g.place)*neighbours/2)
	overdue := min(g.lastTurn+patience, g.lastOpen+8*patience)
	return min(g.HasRoomAt(r, t)+t.Frames(g.place*scatter), overdue)
}

// Shut books the gate as far ahead as it goes.
func (g *Gate) Shut(now time.Duration, t Timing) {
	g.bookedUntil = now + t.Frames(maxBooked)
	g.Sent(now)
}
