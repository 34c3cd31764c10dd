package meshcore

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/ctxtime"
	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

// replyDelay is the firmware's. It lets the other radio go back to listening.
const replyDelay = 200 * time.Millisecond

// receiveDirect takes a packet that may be from a contact, since it names us both by only a byte.
func (b *Bridge) receiveDirect(ctx context.Context, p mesh.Packet) {
	hash := fmt.Sprintf("%x", p.Hash())
	if b.replays.seen.Contains(hash) {
		return
	}
	for _, c := range b.contacts() {
		plain, ok := c.pair.Open(p)
		if !ok {
			continue
		}
		b.replays.seen.Add(hash, struct{}{})
		switch p.Type {
		case meshchat.TypeText:
			b.receiveText(ctx, c, p, plain)
		case meshchat.TypePath:
			b.receivePath(ctx, c, p, plain)
		case meshchat.TypeResponse:
			if b.receiveTelemetry(c, plain) {
				b.returnPath(ctx, c, p)
			}
		}
		return
	}
}

func (b *Bridge) receiveText(ctx context.Context, c contact, p mesh.Packet, plain []byte) {
	t, ok := meshchat.ParseText(plain)
	if !ok || !b.take(c, t) {
		return
	}
	ack := t.Confirm(c.pair.Theirs, salt()[0])
	if p.Flooded() { // Its sender has lost its path to us, so ours to it is in doubt too.
		r := meshchat.PathReturn{Path: meshchat.PathOf(p), ExtraType: meshchat.TypeAck, Extra: ack}
		b.reply(ctx, c.pair.Seal(meshchat.TypePath, r.Plain()))
	} else {
		b.reply(ctx, b.routed(c.peer, mesh.Packet{Route: mesh.Flood, Type: meshchat.TypeAck, Payload: ack}))
	}
}

// take gives the host a direct text, and reports whether to ack it.
func (b *Bridge) take(c contact, t meshchat.Text) bool {
	there := bridge.Event{From: c.Guest, Direct: true, Key: textKey(t)}
	if e := translate(there, t.Body); b.isNews(e, t.Stamp) {
		return b.hear(e, t.Stamp)
	}
	return b.host.Hear(there) // It has nothing new, but its sender waits for an ack.
}

func (b *Bridge) receivePath(ctx context.Context, c contact, p mesh.Packet, plain []byte) {
	r, ok := meshchat.ParsePathReturn(plain)
	if !ok {
		return
	}
	b.setPath(c.peer, &r.Path)
	b.returnPath(ctx, c, p)
	if ack, ok := meshchat.ParseAck(r.ExtraType, r.Extra); ok {
		b.confirm(ack)
	} else if r.ExtraType == meshchat.TypeResponse {
		b.receiveTelemetry(c, r.Extra)
	}
}

// returnPath tells a contact who has flooded an answer to us how to do without.
func (b *Bridge) returnPath(ctx context.Context, c contact, answer mesh.Packet) {
	if answer.Flooded() {
		r := meshchat.PathReturn{Path: meshchat.PathOf(answer), ExtraType: meshchat.NoExtra, Extra: salt()}
		b.reply(ctx, b.routed(c.peer, c.pair.Seal(meshchat.TypePath, r.Plain())))
	}
}

// reply sends a packet without waiting for it to go.
func (b *Bridge) reply(ctx context.Context, p mesh.Packet) {
	b.replies.TryGo(func() (err error) {
		if ctxtime.Sleep(ctx, replyDelay) {
			_, err = b.transmit(ctx, normal, p)
		}
		return err
	})
}

// salt keeps repeaters from taking a packet for one that they have passed on.
func salt() []byte {
	b := make([]byte, 4)
	rand.Read(b)
	return b
}
