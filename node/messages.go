package node

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// Limits on [Node.Send].
const (
	MaxTextBytes = 1000 // of UTF-8, in one text
	MaxTexts     = 1000 // in one call
)

// Message is a text that we can read: one to the crew, to us or from us.
type Message struct {
	ID   string
	From string
	// To is empty for the whole crew.
	To   string
	Text string
	// Time is by the author's clock, or zero if that did not know the date.
	Time time.Time
	// Ours means that we wrote it.
	Ours bool

	// HeldBy names the members known to hold it, apart from its author, and Missing
	// those whom it is for that are not. They may lag, but never overstate.
	HeldBy, Missing []string
	// Delivered means that a direct text's recipient has sent its receipt, or that
	// every other member holds a crew text.
	Delivered bool

	// Cursor is for [Node.Follow].
	Cursor Cursor
}

// Cursor is a message's place in the order in which this node stored them. It
// stays good across restarts. Zero comes before the first.
type Cursor uint64

// Send stores texts for the member with a name or ID or, if to is empty, for the
// whole crew. It returns their IDs once they are durable, and from then on never
// gives them up. If one is refused or the disk fails, none is sent. If ctx ends or
// the node stops first, they may all be.
//
// A direct text is sealed with its recipient's key, so it is refused until
// [Node.Who] lists that member. The two need never be in reach of each other.
func (n *Node) Send(ctx context.Context, to string, texts ...string) ([]string, error) {
	if err := checkTexts(texts); err != nil {
		return nil, invalid(err)
	}
	ids := make([]string, len(texts))
	err := n.commit(ctx, func() error {
		for i, text := range texts {
			// Only the recipient can still be refused, and so only at the first text.
			id, err := n.member.Send(to, text)
			if err != nil {
				return err
			}
			ids[i] = id.String()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

func checkTexts(texts []string) error {
	if len(texts) > MaxTexts {
		return fmt.Errorf("there are %d texts, and the limit is %d at a time", len(texts), MaxTexts)
	}
	for i, text := range texts {
		if err := crew.CheckText(text); err != nil && len(texts) > 1 {
			return fmt.Errorf("text %d: %w", i+1, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Messages yields every message held when the loop begins, in the order in which
// they were written. It reads as it goes, so a long history takes little memory
// and a slow loop delays nobody. An error ends it.
//
// To go on to new ones, give the highest Cursor seen to [Node.Follow].
func (n *Node) Messages() iter.Seq2[Message, error] { return n.last(-1) }

// Latest returns the last count of [Node.Messages]. After the first call, its
// cost does not grow with the history.
func (n *Node) Latest(count int) ([]Message, error) {
	var all []Message
	for m, err := range n.last(max(count, 0)) {
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

// last yields the last count messages, or all if count is negative.
func (n *Node) last(count int) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		fail := func(err error) { yield(Message{}, n.explain(context.Background(), err)) }
		seqs, err := n.log.last(count, n.store, n.text)
		if err != nil {
			fail(err)
			return
		}
		for page := range slices.Chunk(seqs, readPage) {
			records, err := readRecords(n.store, page)
			if err != nil {
				fail(err)
				return
			}
			for _, r := range records {
				if m, ok := n.message(r); ok && !yield(m, nil) {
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
func (n *Node) Follow(ctx context.Context, after Cursor) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		waiting, cancel := either(ctx, n.ended)
		defer cancel()
		for r, err := range n.driver.Follow(waiting, mvds.Seq(after)) {
			if err != nil {
				yield(Message{}, n.explain(ctx, err))
				return
			}
			if m, ok := n.message(r); ok && !yield(m, nil) {
				return
			}
		}
	}
}

// text takes the driver's lock for one record, so that no link waits on a reader.
func (n *Node) text(r mvds.Record) (t crew.Text, ok bool) {
	if r.Class == mvds.Normal && r.Key == "" {
		n.driver.Do(func() { t, ok = n.member.Text(r) })
	}
	return t, ok
}

func (n *Node) message(r mvds.Record) (Message, bool) {
	t, ok := n.text(r)
	return Message{
		ID: t.ID.String(), From: t.From, To: t.To, Text: t.Text, Time: t.Time, Ours: t.Ours,
		HeldBy: t.HeldBy, Missing: t.Missing, Delivered: t.Delivered, Cursor: Cursor(r.Seq),
	}, ok
}
