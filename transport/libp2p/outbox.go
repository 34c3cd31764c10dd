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
	waiting batch
}

// A batch is frames as they are written.
type batch struct {
	wire         []byte
	frames, size int // size leaves out their lengths
}

func newOutbox() *outbox { return &outbox{ready: newSignal()} }

// put queues a frame, and reports whether there was room for it.
func (o *outbox) put(frame []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.waiting.size+len(frame) > maxBacklog {
		return false
	}
	o.waiting = batch{appendFrame(o.waiting.wire, frame), o.waiting.frames + 1, o.waiting.size + len(frame)}
	o.ready.raise()
	return true
}

// take empties the outbox.
func (o *outbox) take() (b batch) {
	o.mu.Lock()
	defer o.mu.Unlock()
	b, o.waiting = o.waiting, batch{}
	return b
}

// drain writes what is put until ctx ends or a write fails, and tells done of each write.
func (o *outbox) drain(ctx context.Context, w io.Writer, done func(batch)) {
	for {
		select {
		case <-o.ready:
		case <-ctx.Done():
			return
		}
		b := o.take()
		_, err := w.Write(b.wire)
		if done(b); err != nil {
			return
		}
	}
}

func appendFrame(b, frame []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(frame))), frame...)
}
