package radio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// patience is how long a radio has to answer.
	patience = 3 * time.Second
	// tries is how often a question that is safe to repeat is put.
	tries = 3
)

var errMute = errors.New("no answer: check its power, and that nothing else is using it")

// line is the byte stream to a radio, cut into frames. One goroutine at a time
// uses it.
type line struct {
	conn    io.ReadWriteCloser
	hangUp  func()      // closes conn, once
	chunks  chan []byte // closed after readErr is set
	readErr error
	partial []byte // the start of a frame; split keeps it short

	// split returns the first frame in b, if there is a whole one, and what
	// is left to look at. A frame is never empty, and shares no bytes with b.
	split func(b []byte) (frame, rest []byte)
	// notice sees every frame, whether or not anyone waits for it.
	notice func(frame []byte)
}

func newLine(conn io.ReadWriteCloser) *line {
	l := &line{conn: conn, hangUp: sync.OnceFunc(func() { conn.Close() }), chunks: make(chan []byte)}
	go func() {
		defer close(l.chunks)
		for buf := make([]byte, 1024); l.readErr == nil; {
			var n int
			if n, l.readErr = conn.Read(buf); n > 0 {
				l.chunks <- bytes.Clone(buf[:n])
			}
		}
	}()
	return l
}

func (l *line) close() {
	l.hangUp()
	for range l.chunks { // Until the reader has ended.
	}
}

// write hangs up on a radio that takes no bytes, as a serial port has no deadline.
func (l *line) write(b []byte) error {
	stuck := time.AfterFunc(patience, l.hangUp)
	_, err := l.conn.Write(b)
	switch {
	case !stuck.Stop():
		return errMute
	case err != nil:
		return disconnected(err)
	}
	return nil
}

func disconnected(cause error) error { return fmt.Errorf("unplugged or disconnected (%w)", cause) }

// take handles a receive from chunks. It shows each frame to notice, and then
// to also, if that is set.
func (l *line) take(chunk []byte, ok bool, also func(frame []byte)) error {
	if !ok {
		return disconnected(l.readErr)
	}
	l.partial = append(l.partial, chunk...)
	for {
		var frame []byte
		if frame, l.partial = l.split(l.partial); frame == nil {
			return nil
		}
		l.notice(frame)
		if also != nil {
			also(frame)
		}
	}
}

// await reads on until a frame matches. It returns nil if none has after d.
func (l *line) await(ctx context.Context, d time.Duration, matches func(frame []byte) bool) (found []byte, err error) {
	for timeout := time.After(d); found == nil && err == nil; {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-timeout:
			return nil, nil
		case chunk, ok := <-l.chunks:
			err = l.take(chunk, ok, func(frame []byte) {
				if found == nil && matches(frame) {
					found = frame
				}
			})
		}
	}
	return found, err
}

// sleep reads on for d.
func (l *line) sleep(ctx context.Context, d time.Duration) error {
	_, err := l.await(ctx, d, func([]byte) bool { return false })
	return err
}

// ask writes a question up to n times, until a frame answers it.
func (l *line) ask(ctx context.Context, n int, question []byte, answers func(frame []byte) bool) ([]byte, error) {
	for range n {
		if err := l.write(question); err != nil {
			return nil, err
		}
		if answer, err := l.await(ctx, patience, answers); answer != nil || err != nil {
			return answer, err
		}
		// A frame that a reboot cut short may have swallowed the answer.
		l.partial = nil
	}
	return nil, errMute
}

// text reads a string from a radio: up to the first NUL, and fit for a terminal.
func text(b []byte) string {
	b, _, _ = bytes.Cut(b, []byte{0})
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, string(b))
}
