package transporttest

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

const (
	patience = time.Minute
	poll     = 5 * time.Millisecond
	resend   = 20 * poll
)

// A peer runs one End, and is its handler.
type peer struct {
	End
	t    *testing.T
	stop func()
	// If set, these run inside Pull when it has a frame, and inside Receive.
	pulled, received func()

	mu      sync.Mutex
	out, in []transport.Frame
	stopped bool
}

func (p *peer) start() {
	ctx, cancel := context.WithCancel(context.Background())
	result := make(chan error, 1)
	go func() {
		err := p.Transport.Run(ctx, p)
		p.mu.Lock()
		p.stopped = true
		p.mu.Unlock()
		assert.Error(p.t, ctx.Err(), "Run returned before its context ended")
		result <- err
	}()
	p.stop = sync.OnceFunc(func() {
		cancel()
		p.finishes("Run", func() { assert.NoError(p.t, <-result, "Run") })
	})
	p.t.Cleanup(p.stop)
}

func (p *peer) finishes(what string, f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	select {
	case <-done:
	case <-time.After(patience):
		p.t.Errorf("%s did not return", what)
	}
}

// use is how every Handler method begins.
func (p *peer) use(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	assert.False(p.t, p.stopped, "the handler was used after Run returned")
	f()
}

func (p *peer) Pull(room transport.Room) (f transport.Frame, ok bool) {
	assert.LessOrEqual(p.t, room.Max, p.Transport.Medium().MaxFrame, "Room.Max")
	p.use(func() {
		if len(p.out) == 0 {
			return
		}
		next := p.out[0]
		if len(next.Data) <= room.Max && next.Priority >= room.Floor && (!next.Far || !room.Riding) {
			f, ok, p.out = next, true, p.out[1:]
		}
	})
	if ok && p.pulled != nil {
		p.pulled()
	}
	return f, ok
}

func (p *peer) Receive(f transport.Frame) {
	p.use(func() { p.in = append(p.in, f) })
	if p.received != nil {
		p.received()
	}
}

func (p *peer) PeerUp(name transport.PeerID) {
	p.use(func() {
		assert.NotEqual(p.t, p.Name, name, "PeerUp for ourselves")
		assert.True(p.t, name != "" || p.Transport.Medium().Shared, "PeerUp with no name")
	})
}

// frame returns a frame whose bytes depend on its size and its sender.
func (p *peer) frame(to *peer, size int) transport.Frame {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i) ^ p.Name[i%len(p.Name)]
	}
	return transport.Frame{From: p.Name, To: to.Name, Data: data, Priority: transport.Normal}
}

func (p *peer) queue(frames ...transport.Frame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.out = append(p.out, frames...)
}

func (p *peer) drained() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.out) == 0
}

func (p *peer) heard() []transport.Frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.in)
}

// repeat sends f now and then until done.
func (p *peer) repeat(f transport.Frame, done func() bool) {
	var sent time.Time
	for deadline := time.Now().Add(patience); !done(); time.Sleep(poll) {
		require.True(p.t, time.Now().Before(deadline), "a frame of %d bytes from %q had no effect", len(f.Data), p.Name)
		if time.Since(sent) > resend && p.drained() {
			p.queue(f)
			p.finishes("Wake", p.Transport.Wake)
			sent = time.Now()
		}
	}
}

// deliver returns f as it arrives.
func (p *peer) deliver(f transport.Frame, to *peer) transport.Frame {
	same := func(got transport.Frame) bool { return got.From == f.From && bytes.Equal(got.Data, f.Data) }
	p.repeat(f, func() bool { return slices.ContainsFunc(to.heard(), same) })
	heard := to.heard()
	return heard[slices.IndexFunc(heard, same)]
}
