package meshtastic

import (
	"context"
	"errors"
	"fmt"
	"time"

	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

const (
	// ackTimeout covers the radio's three tries. Once it has heard a relay, it never reports a failure.
	ackTimeout = time.Minute
	// refusalTime is how long after taking a packet the radio may still say that it broke a rate limit.
	refusalTime = 500 * time.Millisecond
	// maxAnswers is how many answers to one packet may wait to be read. More are dropped.
	maxAnswers = 8
)

var (
	errNoAck    = errors.New("the guest's radio did not confirm the text: it may be off, or out of range")
	errNotTaken = errors.New("the Meshtastic radio did not take the text")
	errNoKey    = errors.New("the two radios have not exchanged keys yet, which can take ten minutes or more: write to all guests meanwhile")

	refusals = map[wire.Reason]error{
		wire.Unconfirmed:    errNoAck,
		wire.Undecryptable:  errors.New("the guest's radio could not decrypt the text: one of the two radios has an old key of the other"),
		wire.DutyCycle:      errors.New("the Meshtastic radio has used up its duty cycle"),
		wire.RateLimited:    errors.New("the Meshtastic radio refused a text so soon after the last"),
		wire.TheyLackOurKey: errNoKey,
		wire.WeLackTheirKey: errNoKey,
	}
)

// answer is something said of a packet that we sent.
type answer struct {
	from   wire.NodeNum // zero for our radio's queue
	reason wire.Reason
}

// expect collects the answers to a packet until forget is called.
func (b *Bridge) expect(id uint32) (answers <-chan answer, forget func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.awaited[id] = make(chan answer, maxAnswers)
	return b.awaited[id], func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.awaited, id)
	}
}

func (b *Bridge) deliver(id uint32, a answer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case b.awaited[id] <- a:
	default:
	}
}

// outcome waits until the radio has taken a packet for all, or the addressee has acked any other.
// An ack from our own radio says only that it heard a relay.
func outcome(ctx context.Context, c *conn, to wire.NodeNum, answers <-chan answer) error {
	timeout, result := time.After(ackTimeout), errNoAck
	if to == wire.Broadcast {
		// A radio answers nothing else during a handshake.
		timeout, result = time.After(handshakeTimeout), errNotTaken
	}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.ended:
			return c.err
		case <-timeout:
			return result
		case a := <-answers:
			switch {
			case refusals[a.reason] != nil:
				return refusals[a.reason]
			case a.reason != wire.NoError:
				return fmt.Errorf("the text failed with Meshtastic's error %d", a.reason)
			case a.from == to:
				return nil
			case to == wire.Broadcast && result != nil:
				timeout, result = time.After(refusalTime), nil
			}
		}
	}
}
