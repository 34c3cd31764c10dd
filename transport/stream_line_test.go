package transport_test

import (
	"context"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// A wire is one direction of a serial line, for use in a synctest bubble. Write
// blocks only while the sender's 4 kB buffer is full. Bytes that the receiver has
// no room for are lost.
type wire struct {
	sending, arrived chan byte
	carried          atomic.Int64
}

// newWire returns a wire that drops, changes or adds a byte with the chance noise.
func newWire(ctx context.Context, baud int, noise float64, seed uint64) *wire {
	w := &wire{sending: make(chan byte, 4096), arrived: make(chan byte, 4096)}
	luck := rand.New(rand.NewPCG(seed, 0))
	go func() {
		const fifo = 16 // bytes that a UART hands over at a time
		for {
			var burst []byte
			select {
			case b := <-w.sending:
				burst = append(burst, b)
			case <-ctx.Done():
				return
			}
			for len(burst) < fifo && len(w.sending) > 0 {
				burst = append(burst, <-w.sending)
			}
			select {
			case <-time.After(time.Duration(len(burst)) * 10 * time.Second / time.Duration(baud)):
			case <-ctx.Done():
				return
			}
			w.carried.Add(int64(len(burst)))
			for _, b := range burst {
				if luck.Float64() >= noise {
					w.deliver(b)
					continue
				}
				w.deliver([][]byte{{}, {b ^ 1<<luck.IntN(8)}, {b, byte(luck.Uint32())}}[luck.IntN(3)]...)
			}
		}
	}()
	return w
}

func (w *wire) deliver(bytes ...byte) {
	for _, b := range bytes {
		select {
		case w.arrived <- b:
		default:
		}
	}
}

// opener returns a StreamConfig.Open for the end that reads one wire and writes another.
func opener(in, out *wire) func(context.Context) (io.ReadWriteCloser, error) {
	return func(context.Context) (io.ReadWriteCloser, error) {
		return port{in, out, make(chan struct{})}, nil
	}
}

// A port has short reads and writes, and a read timeout.
type port struct {
	in, out *wire
	closed  chan struct{}
}

func (p port) Read(b []byte) (n int, _ error) {
	select {
	case b[0] = <-p.in.arrived:
	case <-time.After(time.Second):
		return 0, nil
	case <-p.closed:
		return 0, io.ErrClosedPipe
	}
	for n = 1; n < len(b) && len(p.in.arrived) > 0; n++ {
		b[n] = <-p.in.arrived
	}
	return n, nil
}

func (p port) Write(b []byte) (int, error) {
	b = b[:min(len(b), 100)]
	for n := range b {
		select {
		case p.out.sending <- b[n]:
		case <-p.closed:
			return n, io.ErrClosedPipe
		}
	}
	return len(b), nil
}

func (p port) Close() error {
	close(p.closed)
	return nil
}
