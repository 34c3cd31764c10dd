package meshtastic

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

const (
	// ioTimeout is how long a radio has to take a connection or a frame.
	ioTimeout = 5 * time.Second
	// goodbyeTime lets the last frame leave a serial port before that is closed.
	goodbyeTime = 100 * time.Millisecond
)

// conn is one connection to a radio.
type conn struct {
	stream  io.ReadWriteCloser
	hangUp  func()
	writing sync.Mutex

	// messages has what the radio says, until ended is closed. Then err says why.
	messages chan wire.FromRadio
	ended    chan struct{}
	err      error
}

func connect(ctx context.Context, dial dialer) (*conn, error) {
	stream, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	c := &conn{stream: stream, messages: make(chan wire.FromRadio), ended: make(chan struct{})}
	c.hangUp = sync.OnceFunc(func() { stream.Close() })
	go c.read()
	return c, nil
}

func (c *conn) read() {
	defer close(c.ended)
	for frames := wire.NewReader(c.stream); ; {
		body, err := frames.Next()
		if err != nil {
			c.err = fmt.Errorf("connection lost: %w", err)
			return
		}
		m, err := wire.Unmarshal[wire.FromRadio](body)
		if err != nil {
			slog.Debug("dropped a Meshtastic radio's frame", "bytes", len(body), "err", err)
			continue
		}
		c.messages <- m
	}
}

// write ends the connection if the radio does not take the bytes.
func (c *conn) write(b []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	defer time.AfterFunc(ioTimeout, c.hangUp).Stop()
	if _, err := c.stream.Write(b); err != nil {
		c.hangUp()
		return fmt.Errorf("connection lost: %w", err)
	}
	return nil
}

// close says goodbye first, because a radio turns Bluetooth off for as long as it believes
// that it has a serial client.
func (c *conn) close() {
	if c.write(wire.Frame(wire.ToRadio{Disconnect: true})) == nil {
		time.Sleep(goodbyeTime)
	}
	c.hangUp()
	for {
		select {
		case <-c.messages:
		case <-c.ended:
			return
		}
	}
}
