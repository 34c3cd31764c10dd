package libp2p

import (
	"context"
	"encoding/binary"
	"io"
	"sync"
)

// An outbox holds the frames that wait for one stream, so that a slow peer holds up
// nobody else. It writes each after its length as a uvarint, and many in one go.
type outbox struct {
	ready signal

	mu      sync.Mutex
	waiting []byte
}

func newOutbox() *outbox { return &outbox{ready: newSignal()} }

// put queues a frame, and reports whether there was room for it.
func (o *outbox) put(frame []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.waiting)+len(frame) > maxBacklog {
		return false
	}
	o.waiting = appendFrame(o.waiting, frame)
	o.ready.raise()
	return true
}

// take empties the outbox.
func (o *outbox) take() (batch []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	batch, o.waiting = o.waiting, nil
	return batch
}

// drain writes what is put until ctx ends or a write fails.
func (o *outbox) drain(ctx context.Context, w io.Writer) {
	for {
		select {
		case <-o.ready:
		case <-ctx.Done():
			return
		}
		if batch := o.take(); len(batch) > 0 {
			if _, err := w.Write(batch); err != nil {
				return
			}
		}
	}
}

func appendFrame(b, frame []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(frame))), frame...)
}
