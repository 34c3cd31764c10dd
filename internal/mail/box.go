package mail

import (
	"errors"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

var errOutOfTurn = errors.New("mail: a conversation begins with one hello")

// Box is one crew's mail at one hub. It is not safe for concurrent use.
type Box struct {
	log   Log
	head  Head // as committed
	epoch uint64
	quota int64

	conversations []*Conversation
	// filler is the one member that may put what the others could bring too.
	filler      *Conversation
	fillerUntil time.Duration
}

// Peer is the way to one member.
type Peer interface {
	// Send queues a frame without blocking. One that is spare may be dropped.
	Send(frame []byte, spare bool)
	// Fail says that the conversation cannot go on. The box is still to be told that it has ended.
	Fail(error)
}

// Conversation is a member's dealings with a box, over one connection.
type Conversation struct {
	peer    Peer
	greeted bool
	listed  bool      // it has listed, and has had no news since
	notes   []wire.ID // the first few that it has put
}

// Call is a frame from a member.
type Call struct {
	From  *Conversation
	Frame []byte
}

// NewBox returns the box of a log. The epoch must be random.
func NewBox(log Log, quota int64, epoch uint64) (*Box, error) {
	head, err := log.Head()
	return &Box{log: log, head: head, epoch: epoch, quota: quota}, err
}

// Bytes returns how much of the quota is in use.
func (b *Box) Bytes() int64 { return b.head.Bytes }

// Begin starts a conversation.
func (b *Box) Begin(p Peer) *Conversation {
	c := &Conversation{peer: p}
	b.conversations = append(b.conversations, c)
	return c
}

// End ends a conversation. The others are sent its last notes, which gossip may not have
// had time to tell them.
func (b *Box) End(c *Conversation) {
	b.conversations = slices.DeleteFunc(b.conversations, func(other *Conversation) bool { return other == c })
	b.endTurn(c)
	if items := b.lastNotes(c); len(items) > 0 {
		frame := wire.Parting{Items: items}.Reply()
		for _, other := range b.conversations {
			if other.greeted {
				other.peer.Send(frame, true)
			}
		}
	}
}

// Handle answers some calls, of different conversations, with one commit for all that
// they put. It returns the log's errors, which have been dealt with as far as members go.
func (b *Box) Handle(now time.Duration, calls ...Call) (errs error) {
	var puts []put
	for _, call := range calls {
		c := call.From
		req, err := wire.ParseRequest(call.Frame)
		if _, hello := req.(wire.Hello); err == nil && hello == c.greeted {
			err = errOutOfTurn
		}
		if err != nil {
			c.peer.Fail(err)
			continue
		}
		c.greeted = true
		if p, ok := req.(wire.Put); ok {
			puts = append(puts, put{c, p.Items})
			continue
		}
		b.endTurn(c)
		if reply, err := b.answer(now, c, req); err != nil {
			c.peer.Fail(err)
			errs = errors.Join(errs, err)
		} else {
			c.peer.Send(reply.Reply(), false)
		}
	}
	return errors.Join(errs, b.store(puts))
}

func (b *Box) answer(now time.Duration, c *Conversation, req wire.Request) (wire.Reply, error) {
	switch req := req.(type) {
	case wire.Hello:
		return wire.Welcome{Status: b.status(), Known: b.head.knows(req.Mark)}, nil
	case wire.List:
		return b.list(now, c, req)
	case wire.Fetch:
		return b.fetch(req.Seqs)
	default:
		return b.readNotes(req.(wire.ReadNotes).After)
	}
}

func (b *Box) status() wire.Status {
	return wire.Status{Mark: b.head.mark(), Floor: b.head.Floor, Limit: b.limit(), Members: len(b.conversations)}
}

// limit keeps one put from evicting everything else.
func (b *Box) limit() int { return int(min(max(b.quota, 0)/2, wire.MaxLoad)) }
