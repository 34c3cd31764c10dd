package meshcore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

// tries is how often one Send transmits a direct text. The last is a flood.
const tries = 3

var errNoAck = errors.New("meshcore: the guest's radio did not answer")

// delivery is a direct text of ours. It outlasts a Send, so that a late ack counts, and
// so that the next try is not an old packet, which every radio would drop.
type delivery struct {
	text  meshchat.Text // with the next attempt's number
	acks  []meshchat.Ack
	acked chan struct{}
}

type deliveryID struct{ to, id, line string }

// delivery returns that of a message. A new one gets a stamp that no earlier text to the
// contact has, or two alike would be one packet, with one ack.
func (b *Bridge) delivery(to contact, id string, text meshchat.Text) *delivery {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := deliveryID{to.ID, id, text.Body}
	if d, ok := b.deliveries.Get(key); ok {
		return d
	}
	to.stamp = max(to.stamp+1, text.Stamp)
	text.Stamp = to.stamp
	d := &delivery{text: text, acked: make(chan struct{})}
	for text.Attempt = range 4 {
		d.acks = append(d.acks, text.Ack(b.self.Key))
	}
	b.deliveries.Add(key, d)
	return d
}

func (b *Bridge) deliver(ctx context.Context, pr priority, to *peer, d *delivery) (err error) {
	for try := 1; try <= tries && !d.isAcked(); try++ {
		if try == tries {
			b.setPath(to, nil)
		}
		p := b.routed(to, to.pair.Seal(meshchat.TypeText, b.nextAttempt(d).Plain()))
		var airtime time.Duration
		if airtime, err = b.transmit(ctx, pr, p); errors.Is(err, errNoTurn) || ctx.Err() != nil {
			break
		} else if err != nil {
			continue // It may be too long with this path, and fit as a flood.
		}
		select {
		case <-d.acked:
		case <-time.After(ackPatience(p, airtime)):
			err = errNoAck
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if d.isAcked() {
		return nil
	}
	return err
}

func (b *Bridge) nextAttempt(d *delivery) meshchat.Text {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := d.text
	d.text.Attempt++
	return text
}

// ackPatience is the firmware's, and two seconds more for a channel that the crew keeps busy.
func ackPatience(p mesh.Packet, airtime time.Duration) time.Duration {
	const least, perHop = 2500 * time.Millisecond, 250 * time.Millisecond
	if p.Flooded() {
		return least + 16*airtime
	}
	return least + (6*airtime+perHop)*time.Duration(p.Hops()+1)
}

// confirm ends the delivery that an ack is for, if any.
func (b *Bridge) confirm(ack meshchat.Ack) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, d := range b.deliveries.Values() {
		if slices.Contains(d.acks, ack) && !d.isAcked() {
			close(d.acked)
		}
	}
}

func (d *delivery) isAcked() bool {
	select {
	case <-d.acked:
		return true
	default:
		return false
	}
}
