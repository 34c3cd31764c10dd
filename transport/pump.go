package transport

import "context"

// A pump is the sending half of a transport that offers the same room every time.
type pump chan struct{}

func newPump() pump { return make(pump, 1) }

// Wake implements [Transport].
func (p pump) Wake() {
	select {
	case p <- struct{}{}:
	default: // A wake is already waiting, and one serves for all.
	}
}

// run hands send every frame that h has, now and after each Wake, until ctx ends.
func (p pump) run(ctx context.Context, h Handler, room Room, send func(Frame)) {
	for ctx.Err() == nil {
		if f, ok := h.Pull(room); ok {
			send(f)
			continue
		}
		select {
		case <-p:
		case <-ctx.Done():
		}
	}
}
