package node

import (
	"context"
	"iter"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// Limits on the data of one payload.
const (
	// MaxPayloadBytes is the most that [Node.SendPayload] takes.
	MaxPayloadBytes = 60_000
	// MaxRadioPayloadBytes is the most that is sure to cross a radio, in 16 frames.
	// A payload that is too large for a radio travels only on other links, and a node
	// that has no other refuses it.
	MaxRadioPayloadBytes = 1600
)

// Payload is an application's own data that we can read: sent to the crew, to us or
// from us. It is never among the [Node.Messages].
type Payload struct {
	// Type is the name that the sender gave to this kind of data.
	Type string
	Data []byte

	// The rest are as in a [Message]. Cursor is for [Node.FollowPayloads].
	ID                string
	From, To          string
	FromID, ToID      string
	Time              time.Time
	Ours              bool
	Late, FromRemoved bool
	HeldBy, Missing   []string
	Delivered         bool
	Cursor            Cursor
}

// SendPayload is [Node.Send] for an application's own data. The payload is signed,
// and if it is for one member, its type and data are sealed too. Every member stores
// it for good and carries it, whether or not its program knows the type.
//
// A type is 1 to 64 bytes of UTF-8 with no control character, such as "acme/reading".
// The data may be empty, and is not kept after the call.
func (n *Node) SendPayload(ctx context.Context, to, typ string, data []byte) (id string, _ error) {
	var sent mvds.ID
	err := n.commit(ctx, func() (err error) {
		sent, err = n.member.SendPayload(to, typ, data)
		return err
	})
	if err != nil {
		return "", err
	}
	return sent.String(), nil
}

// FollowPayloads is [Node.Follow] for the payloads of one type or, if typ is empty,
// of all types. Our own are among them.
func (n *Node) FollowPayloads(ctx context.Context, typ string, after Cursor) iter.Seq2[Payload, error] {
	return checkingType(typ, follow(ctx, n, after, n.payloadReader(typ)))
}

// Payloads is [Node.FollowPayloads], but ends with the last payload held. To learn
// of a delivery, read again after [Node.Changed]. Its cost grows with all that was
// stored after the cursor.
func (n *Node) Payloads(typ string, after Cursor) iter.Seq2[Payload, error] {
	return checkingType(typ, readEach(context.Background(), n, n.operation().onward().Scan(n.place(after)), n.payloadReader(typ)))
}

// checkingType returns payloads, or only an error if none could have the type.
func checkingType(typ string, payloads iter.Seq2[Payload, error]) iter.Seq2[Payload, error] {
	if err := crew.CheckPayloadType(typ); typ != "" && err != nil {
		return func(yield func(Payload, error) bool) { yield(Payload{}, invalid(err)) }
	}
	return payloads
}

func (n *Node) payloadReader(typ string) func(mvds.Record) (Payload, bool) {
	return func(r mvds.Record) (_ Payload, ok bool) {
		var p crew.Payload
		if plain(r) {
			n.driver.Do(func() { p, ok = n.member.Payload(r, typ) })
		}
		return Payload{
			Type: p.Type, Data: p.Data, ID: p.ID.String(), From: p.From, To: p.To, FromID: p.FromID, ToID: p.ToID, Time: p.Time,
			Ours: p.Ours, Late: p.Late, FromRemoved: p.FromRemoved,
			HeldBy: p.HeldBy, Missing: p.Missing, Delivered: p.Delivered, Cursor: Cursor(r.Seq),
		}, ok
	}
}
