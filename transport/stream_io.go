package transport

import (
	"context"
	"io"
	"time"
)

// Closing a stream does not always interrupt a call that is blocked in it, as with
// standard input or a write to a serial port. So each call that can block runs in a
// goroutine of its own, which is left to finish if the context ends first.

const (
	// idlePoll is the wait after a Read or Write that did nothing.
	idlePoll = 5 * time.Millisecond
	// closePatience bounds the wait for Close, which on a serial port blocks
	// until the device has taken what was written.
	closePatience = 500 * time.Millisecond
)

// await returns the results of call, unless ctx ends first. Then it passes a later
// success to discard.
func await[T any](ctx context.Context, call func() (T, error), discard func(T)) (none T, _ error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result)
	go func() {
		value, err := call()
		select {
		case done <- result{value, err}:
		case <-ctx.Done():
			if err == nil {
				discard(value)
			}
		}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func open(ctx context.Context, f func(context.Context) (io.ReadWriteCloser, error)) (io.ReadWriteCloser, error) {
	return await(ctx, func() (io.ReadWriteCloser, error) { return f(ctx) }, closeSoon)
}

// transfer makes one Read or Write. After ctx has ended, that may still be using b.
func transfer(ctx context.Context, call func([]byte) (int, error), b []byte) (int, error) {
	n, err := await(ctx, func() (int, error) { return call(b) }, func(int) {})
	if n == 0 && err == nil { // A port with a timeout does this, and the timeout may be zero.
		sleep(ctx, idlePoll)
	}
	return max(n, 0), err // A system call that fails counts -1 bytes.
}

// write writes all of b, to a port that may take less without an error.
func write(ctx context.Context, w io.Writer, b []byte) error {
	for len(b) > 0 {
		n, err := transfer(ctx, w.Write, b)
		if err != nil {
			return err
		}
		b = b[n:]
	}
	return nil
}

func closeSoon(conn io.ReadWriteCloser) {
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	go func() {
		conn.Close()
		cancel()
	}()
	<-ctx.Done()
}

// sleep waits for d, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
