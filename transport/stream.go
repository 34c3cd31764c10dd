package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

const (
	// defaultStreamFrame gets four full frames in five across a line that
	// damages one bit in 10,000.
	defaultStreamFrame = 256
	// The wait before a stream is opened again doubles from the first to the second.
	minReopen, maxReopen = 100 * time.Millisecond, 5 * time.Second
	// echoMemory is of how many of our openings an echo is recognised.
	echoMemory = 16
)

// StreamConfig describes a byte stream to one peer, such as a serial line, a TCP
// connection or a Bluetooth socket. It must pass all 256 byte values unchanged.
type StreamConfig struct {
	// Peer names whoever is at the other end. Frames for anyone else are dropped.
	Peer PeerID
	// Open opens a port, dials, or accepts a connection. Whenever it fails, or
	// its stream fails or ends, it is called again, after at most five seconds.
	// The transport closes each stream that it returns. It uses one at a time,
	// and silence does not end it, so a listener should close the old connection
	// when a new one arrives. A port that echoes should have its input flushed.
	Open func(context.Context) (io.ReadWriteCloser, error)
	// Baud is the line's speed in bits a second, at ten bits a byte. Frames are
	// written no faster, so none goes stale in a buffer and is sent again. Set it
	// for any slow line, and if in doubt set it low. Zero means no limit.
	Baud int
	// MaxFrame is the most bytes in a frame that this end sends, up to 64 KiB. The
	// default, 256, suits a noisy line. A larger one costs less on a clean one.
	MaxFrame int
	// Logger is told once of each outage. Nil means [slog.Default].
	Logger *slog.Logger
}

// Stream returns a point-to-point Transport over a byte stream, whose other end
// is a Stream too. Bytes may be lost, changed or added on the way: a damaged frame
// is dropped, and the next one is read. It calls PeerUp when either end has opened
// its stream. Run fails only for a bad config.
//
// It neither encrypts nor authenticates: whoever can write to the stream is
// taken to be the peer. On a network that others can reach, have Open return a
// TLS connection.
func Stream(cfg StreamConfig) Transport {
	cfg.MaxFrame = cmp.Or(cfg.MaxFrame, defaultStreamFrame)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	return &stream{pump: newPump(), cfg: cfg}
}

func (c StreamConfig) validate() error {
	switch {
	case c.Peer == "" || c.Open == nil:
		return errors.New("transport: a Stream needs Peer and Open")
	case c.Baud < 0:
		return fmt.Errorf("transport: a Stream's Baud must be 0 or more, not %d", c.Baud)
	case c.MaxFrame < 1 || c.MaxFrame > maxStreamFrame:
		return fmt.Errorf("transport: a Stream's MaxFrame must be from 1 to %d, not %d", maxStreamFrame, c.MaxFrame)
	}
	return nil
}

// lineTime returns how long n bytes occupy the line.
func (c StreamConfig) lineTime(n int) time.Duration {
	const bitsPerByte = 10
	if c.Baud == 0 {
		return 0
	}
	return time.Duration(n) * bitsPerByte * time.Second / time.Duration(c.Baud)
}

type stream struct {
	pump
	cfg  StreamConfig
	tags []uint32 // of our latest openings, the newest last
}

func (s *stream) Medium() Medium { return Medium{MaxFrame: s.cfg.MaxFrame} }

func (s *stream) Run(ctx context.Context, h Handler) error {
	if err := s.cfg.validate(); err != nil {
		return err
	}
	for wait := time.Duration(0); sleep(ctx, wait); wait = min(max(2*wait, minReopen), maxReopen) {
		conn, err := open(ctx, s.cfg.Open)
		if err == nil {
			opened := time.Now()
			err = s.carry(ctx, conn, h)
			if time.Since(opened) > maxReopen { // One that ends at once is part of the same outage.
				wait = 0
			}
		}
		if wait == 0 && ctx.Err() == nil {
			s.cfg.Logger.Warn("the stream is down, and will be opened again", "peer", s.cfg.Peer, "err", err)
		}
	}
	return nil
}

// carry uses conn until it fails or ctx ends. It closes conn, and returns why.
func (s *stream) carry(ctx context.Context, conn io.ReadWriteCloser, h Handler) error {
	defer closeSoon(conn)
	ctx, fail := context.WithCancelCause(ctx)
	tag := rand.Uint32()
	s.tags = append(s.tags[max(0, len(s.tags)+1-echoMemory):], tag)
	h.PeerUp(s.cfg.Peer)

	var sender sync.WaitGroup
	sender.Go(func() { s.send(ctx, conn, h, tag, fail) })
	fail(s.receive(ctx, conn, h, tag))
	sender.Wait()
	return context.Cause(ctx)
}

// send writes frames until ctx ends. It pulls each only when the line is free for it.
func (s *stream) send(ctx context.Context, w io.Writer, h Handler, tag uint32, fail func(error)) {
	const lead = 10 * time.Millisecond // so that a late timer leaves no gap on the line
	var freeAt time.Time
	put := func(f Frame) {
		if f.To != s.cfg.Peer || len(f.Data) > s.cfg.MaxFrame {
			return
		}
		out := packet{tag, f.Data}.encode()
		freeAt = time.Now().Add(max(time.Until(freeAt), 0) + s.cfg.lineTime(len(out)))
		if err := write(ctx, w, out); err != nil {
			fail(err)
		}
		sleep(ctx, time.Until(freeAt)-lead)
	}
	put(Frame{To: s.cfg.Peer}) // Nothing else shows a peer on a serial line that we have started.
	s.run(ctx, h, Room{Max: s.cfg.MaxFrame, Turn: s.cfg.lineTime(maxEncoded(s.cfg.MaxFrame))}, put)
}

// receive hands h the peer's frames until r fails or ctx ends.
func (s *stream) receive(ctx context.Context, r io.Reader, h Handler, ours uint32) error {
	var packets deframer
	theirs := ours // None has been heard yet.
	for buf := make([]byte, 32<<10); ; {
		n, err := transfer(ctx, r.Read, buf)
		for p := range packets.feed(buf[:n]) {
			// A terminal or a modem may echo. Our own message, taken for the
			// peer's, would count as proof that the peer holds it.
			if slices.Contains(s.tags, p.tag) {
				continue
			}
			if p.tag != theirs {
				theirs = p.tag
				h.PeerUp(s.cfg.Peer)
			}
			h.Receive(Frame{From: s.cfg.Peer, Data: p.data})
		}
		if err != nil {
			return err
		}
	}
}
