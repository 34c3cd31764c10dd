package cot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/posse-mesh/posse/internal/ctxtime"
)

const (
	networkTimeout = 10 * time.Second
	retryDelay     = 2 * time.Second
	lookEvery      = time.Second
)

// Feed sends to one address. It cannot retract what an earlier run sent, so a marker that
// went away between the two stays in TAK.
type Feed struct {
	target string
	dial   func(context.Context) (net.Conn, error)

	mu  sync.Mutex
	err error
}

// Open checks a target, udp://HOST:PORT or tcp://HOST:PORT. It connects to nothing.
func Open(target string) (*Feed, error) {
	u, err := url.Parse(target)
	if err != nil || u.Scheme != "udp" && u.Scheme != "tcp" || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" {
		return nil, fmt.Errorf("CoT target %q: want udp://HOST:PORT or tcp://HOST:PORT", target)
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); err != nil || port == 0 {
		return nil, fmt.Errorf("CoT target %q: want a port between 1 and 65535", target)
	}
	return &Feed{target: target, dial: func(ctx context.Context) (net.Conn, error) {
		return (&net.Dialer{Timeout: networkTimeout}).DialContext(ctx, u.Scheme, u.Host)
	}}, nil
}

// Run feeds until ctx ends, and reconnects by itself. It calls snapshot every second.
func (f *Feed) Run(ctx context.Context, snapshot func() Snapshot) {
	b := board{}
	for {
		err := f.session(ctx, b, snapshot)
		if ctx.Err() != nil {
			return
		}
		if f.Err() == nil {
			slog.Warn("the CoT feed is down; retrying", "target", f.target, "cause", err)
		}
		f.setErr(err)
		if !ctxtime.Sleep(ctx, retryDelay) {
			return
		}
	}
}

// Err says why the feed is down, or is nil.
func (f *Feed) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *Feed) setErr(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = err
}

func (f *Feed) session(ctx context.Context, b board, snapshot func() Snapshot) error {
	conn, err := f.dial(ctx)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer end(nil)
	helpers.Go(func() { <-ctx.Done(); conn.Close() })
	// A server sends us everyone else's events, and would stall if we left them
	// unread. Over UDP, reading is how we learn that nobody listens.
	helpers.Go(func() {
		_, err := io.Copy(io.Discard, conn)
		if err == nil {
			err = errors.New("the server closed the connection")
		}
		end(err)
	})
	write := func(event []byte) error {
		// A shape too large for this system's datagrams is left out, so that the rest still goes.
		if err := writeTo(conn, event); !errors.Is(err, syscall.EMSGSIZE) {
			return err
		}
		return nil
	}

	b.resend()
	for {
		s, now := snapshot(), time.Now()
		b.show(now, s.events(false))
		if err := b.send(now, write); err != nil {
			return err
		}
		if !ctxtime.Sleep(ctx, lookEvery) {
			return context.Cause(ctx)
		}
		f.setErr(nil)
	}
}

func writeTo(conn net.Conn, event []byte) error {
	if err := conn.SetWriteDeadline(time.Now().Add(networkTimeout)); err != nil {
		return err
	}
	_, err := conn.Write(event)
	return err
}
