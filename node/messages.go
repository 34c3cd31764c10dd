package node

import (
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// Message is a text that we can read: one to the crew, to us or from us.
type Message struct {
	ID   string
	From string
	// To is empty for the whole crew.
	To string
	// FromID and ToID are the [Person.ID] of each. Unlike a name, one never changes.
	FromID, ToID string
	Text         string
	// Time is by the author's clock, or zero if that did not know the date.
	Time time.Time
	// Guest is the network of the guest who wrote it, if one did. ToGuests means that To is
	// [AllGuests]: it is for them, and is not private.
	Guest    bridge.Network
	ToGuests bool
	// Ours means that we wrote it.
	Ours bool
	// Late means that it was written in an earlier operation, where it had not got through.
	// FromRemoved means that its author has been removed, before or after writing it.
	Late, FromRemoved bool

	// HeldBy names the members known to hold it, apart from its author, and Missing
	// those whom it is for that are not, less any who are away. They may lag, but never overstate.
	HeldBy, Missing []string
	// Delivered means that a direct text's recipient has sent its receipt, or that
	// every other member holds a crew text.
	Delivered bool
	// Shown means that it is to one phone, whose node has been told that the phone showed it.
	// Of one to a guest, it means that the bridge has passed it on.
	Shown bool
	// AtHub means that it is ours, and has reached the mail of some hub, where the others
	// can get it while we are away. It says nothing of who holds it. It is false again if
	// that hub turns out to have been wiped, until the message has been put back.
	AtHub bool

	// Cursor is for [Node.Follow].
	Cursor Cursor
}

// Cursor is a message's place in the order in which this node stored them. It
// stays good across restarts and operations. Zero comes before the first of the current operation.
type Cursor uint64

// Messages yields every message of the current operation that is held when the loop begins, in the order in which
// they were written. One that is dated in the future stands where it arrived. It
// reads as it goes, so a long history takes little memory and a slow loop delays
// nobody. An error ends it.
//
// To go on to new ones, give the highest Cursor seen to [Node.Follow].
func (u user) Messages() iter.Seq2[Message, error] { return u.selected(last(math.MaxInt)) }

// Latest returns the last count of [Node.Messages]. After the first call, its
// cost does not grow with the history.
func (u user) Latest(count int) ([]Message, error) { return collect(u.selected(last(count))) }

// Before returns the count of [Node.Messages] that precede the one with an ID.
func (u user) Before(id string, count int) ([]Message, error) {
	return collect(u.selected(before(id, count)))
}

// After returns the first count messages beyond a cursor, in the order in which
// they reached this node. Unlike [Node.Follow], it waits for none.
func (u user) After(after Cursor, count int) (all []Message, _ error) {
	o, after := u.node.operation(), u.within(after)
	if after != 0 && mvds.Seq(after) < o.entry.After { // The log has none of past operations.
		for m, err := range readEach(context.Background(), u.node, crew.Operation{Last: o.entry.After}.Store(u.node.store).Scan(mvds.Seq(after)), u.message) {
			if err != nil || len(all) >= count {
				return all, err
			}
			all = append(all, m)
		}
	}
	current, err := collect(u.selected(arrivedAfter(mvds.Seq(after), count-len(all))))
	return append(all, current...), err
}

// LastCursor returns the Cursor of the message that reached this node last, or zero.
func (u user) LastCursor() (Cursor, error) {
	seqs, err := u.log().places(lastArrival)
	if len(seqs) == 0 {
		return 0, u.node.explain(context.Background(), err)
	}
	return Cursor(seqs[0]), nil
}

func collect(messages iter.Seq2[Message, error]) (all []Message, _ error) {
	for m, err := range messages {
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

func (u user) selected(pick selection) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		fail := func(err error) { yield(Message{}, u.node.explain(context.Background(), err)) }
		seqs, err := u.log().places(pick)
		if err != nil {
			fail(err)
			return
		}
		for page := range slices.Chunk(seqs, readPage) {
			records, err := readRecords(u.node.store, page)
			if err != nil {
				fail(err)
				return
			}
			for _, r := range records {
				if m, ok := u.message(r); ok && !yield(m, nil) {
					return
				}
			}
		}
	}
}

// Follow yields the messages beyond a cursor, and then each new one, in the order
// in which they reach this node. Keep the cursor of the last one handled to see
// each once, across restarts. It ends with an error: the disk's, ctx's or
// [ErrStopped].
func (u user) Follow(ctx context.Context, after Cursor) iter.Seq2[Message, error] {
	return follow(ctx, u.node, u.within(after), u.message)
}

// text takes the driver's lock for one record, so that no link waits on a reader.
func (u user) text(r mvds.Record, read func(mvds.Record) (crew.Text, bool)) (t crew.Text, ok bool) {
	if plain(r) {
		u.node.driver.Do(func() { t, ok = read(r) })
	}
	return t, ok
}

func (u user) bareText(r mvds.Record) (crew.Text, bool) { return u.text(r, u.as.BareText) }

func (u user) message(r mvds.Record) (Message, bool) {
	t, ok := u.text(r, u.as.Text)
	return Message{
		ID: t.ID.String(), From: t.From, To: t.To, FromID: t.FromID, ToID: t.ToID, Text: t.Text, Time: t.Time, Ours: t.Ours,
		Guest: t.Guest, ToGuests: t.ToGuests, Late: t.Late, FromRemoved: t.FromRemoved,
		HeldBy: t.HeldBy, Missing: t.Missing, Delivered: t.Delivered, Shown: t.Shown, AtHub: t.AtHub, Cursor: Cursor(r.Seq),
	}, ok
}
