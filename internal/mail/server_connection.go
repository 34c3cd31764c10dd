package mail

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// A member that waits for its replies is owed at most a reply and news. Spare frames
// leave room for those, and a member that overfills its queue is dropped.
const (
	maxQueued = 64
	maxOwed   = 4
)

var errNotReading = errors.New("mail: the member does not read its replies")

// connection carries one conversation's frames. It is the box's [Peer].
type connection struct {
	conn  io.ReadWriteCloser
	life  context.Context
	end   context.CancelCauseFunc
	queue chan []byte

	// The crewFile's lock guards these.
	box          *Box
	conversation *Conversation
}

func newConnection(ctx context.Context, conn io.ReadWriteCloser) *connection {
	c := &connection{conn: conn, queue: make(chan []byte, maxQueued)}
	c.life, c.end = context.WithCancelCause(ctx)
	return c
}

func (c *connection) Send(frame []byte, spare bool) {
	if spare && len(c.queue) >= maxQueued-maxOwed {
		return
	}
	select {
	case c.queue <- frame:
	default:
		c.Fail(errNotReading)
	}
}

func (c *connection) Fail(err error) { c.end(err) }

// run hands over each frame that arrives, until the conversation ends.
func (c *connection) run(handle func(frame []byte)) error {
	var writer sync.WaitGroup
	writer.Go(c.write)
	defer writer.Wait()
	context.AfterFunc(c.life, func() { _ = c.conn.Close() })

	for r := bufio.NewReader(c.conn); c.life.Err() == nil; {
		if frame, err := readFrame(r); err != nil {
			c.Fail(err)
		} else {
			handle(frame)
		}
	}
	if err := context.Cause(c.life); !errors.Is(err, io.EOF) && !errors.Is(err, c.life.Err()) {
		return err
	}
	return nil
}

func (c *connection) write() {
	for {
		select {
		case <-c.life.Done():
			return
		case frame := <-c.queue:
			if _, err := c.conn.Write(append(binary.AppendUvarint(nil, uint64(len(frame))), frame...)); err != nil {
				c.Fail(err)
			}
		}
	}
}

func readFrame(r *bufio.Reader) ([]byte, error) {
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	if size == 0 || size > wire.MaxFrame {
		return nil, fmt.Errorf("%w: a frame of %d bytes", wire.ErrMalformed, size)
	}
	frame := make([]byte, size)
	_, err = io.ReadFull(r, frame)
	return frame, err
}
