package transport

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Carrier describes something that sends and receives datagrams, such as a
// UDP socket. Send and Receive run at the same time as each other, never as
// themselves, and must return soon after their context ends.
type Carrier struct {
	// MaxFrame is the most bytes that one datagram can hold.
	MaxFrame int
	// Peers are those known at the start. Others become known by sending.
	Peers []PeerID
	// Send sends one datagram, and may wait for room to do so. An error
	// counts as the loss of that datagram.
	Send func(ctx context.Context, to PeerID, data []byte) error
	// Receive waits for one datagram, and must not reuse the bytes that it
	// returns. An error means that the carrier is gone for good.
	Receive func(ctx context.Context) (from PeerID, data []byte, err error)
}

// Datagrams returns a point-to-point Transport over c.
func Datagrams(c Carrier) Transport {
	return &datagrams{pump: newPump(), carrier: c}
}

type datagrams struct {
	pump
	carrier Carrier
}

func (d *datagrams) Medium() Medium { return Medium{MaxFrame: d.carrier.MaxFrame} }

func (d *datagrams) Run(ctx context.Context, h Handler) error {
	c := d.carrier
	if c.MaxFrame <= 0 || c.Send == nil || c.Receive == nil {
		return errors.New("transport: a Carrier needs MaxFrame, Send and Receive")
	}
	for _, p := range c.Peers {
		h.PeerUp(p)
	}

	var sender sync.WaitGroup
	defer sender.Wait()
	sending, stop := context.WithCancel(ctx)
	defer stop()
	sender.Go(func() {
		d.run(sending, h, Room{Max: c.MaxFrame}, func(f Frame) {
			_ = c.Send(sending, f.To, f.Data) // The protocol above mends a loss.
		})
	})

	for {
		from, data, err := c.Receive(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return fmt.Errorf("transport: receive: %w", err)
		}
		h.Receive(Frame{From: from, Data: data})
	}
}
