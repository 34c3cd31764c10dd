package meshtastic

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/bridge"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

const (
	handshakeTimeout = 30 * time.Second
	// heartbeatEvery is well inside the 15 silent minutes after which a radio drops its client.
	heartbeatEvery = time.Minute
	// beatsPerHandshake is how often the settings are read again while they are right. A radio does
	// not say that they have changed, and answers heartbeats even when it has forgotten its client.
	beatsPerHandshake = 5
)

var errNoHandshake = fmt.Errorf("no handshake within %v: check that it runs Meshtastic", handshakeTimeout)

// serve uses one connection until it fails.
func (b *Bridge) serve(ctx context.Context) error {
	c, err := connect(ctx, b.dial)
	if err != nil {
		return err
	}
	defer c.close()
	beat := time.NewTicker(heartbeatEvery)
	defer beat.Stop()
	// Only the first handshake fetches the node list, which is most of it.
	for nonce := newID(); ; nonce = wire.SettingsOnly {
		s, err := handshake(ctx, c, nonce, b.receive)
		if err != nil {
			return err
		}
		b.mu.Lock()
		b.conn, b.settings = c, s
		b.mu.Unlock()
		b.host.Hear(bridge.Event{From: bridge.Guest{ID: s.own.ID()}, Self: true})
		if err := b.listen(ctx, c, beat.C); err != nil {
			return err
		}
	}
}

// listen returns nil when a handshake is due.
func (b *Bridge) listen(ctx context.Context, c *conn, beat <-chan time.Time) error {
	for beats := 0; ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.ended:
			return c.err
		case m := <-c.messages:
			if m.Rebooted {
				return nil
			}
			b.receive(m)
		case <-beat:
			if err := c.write(wire.Frame(wire.ToRadio{Heartbeat: &struct{}{}})); err != nil {
				return err
			}
			b.poll()
			status := b.Status()
			if beats++; beats == beatsPerHandshake || status.Err != nil || len(status.Warnings) > 0 {
				return nil
			}
		}
	}
}

// handshake reads the radio's settings, and passes on all else that it says meanwhile.
func handshake(ctx context.Context, c *conn, nonce uint32, other func(wire.FromRadio)) (settings, error) {
	request := append(wire.Wake(), wire.Frame(wire.ToRadio{WantConfigID: nonce})...)
	var s settings
	timeout := time.After(handshakeTimeout)
	err := c.write(request)
	for err == nil {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-c.ended:
			err = c.err
		case <-timeout:
			err = errNoHandshake
		case m := <-c.messages:
			switch {
			case m.Rebooted: // Opening a serial port resets many boards.
				err = c.write(request)
			case m.MyInfo != nil:
				s = settings{own: m.MyInfo.MyNodeNum}
			case m.Channel != nil && m.Channel.Index < wire.MaxChannels:
				s.channels[m.Channel.Index] = *m.Channel
			case m.Config != nil && m.Config.LoRa != nil:
				s.lora = *m.Config.LoRa
			case m.ConfigCompleteID == nonce && s.own.IsRadio():
				return s, nil
			default:
				other(m)
			}
		}
	}
	return settings{}, err
}

// receive handles what a radio says other than its settings.
func (b *Bridge) receive(m wire.FromRadio) {
	switch p := m.Packet; {
	case m.NodeInfo != nil:
		b.setName(m.NodeInfo.Num, m.NodeInfo.User)
	case m.QueueStatus != nil:
		b.deliver(m.QueueStatus.MeshPacketID, answer{reason: m.QueueStatus.Res})
	case p == nil || p.Decoded == nil || !p.From.IsRadio():
	case p.Decoded.PortNum == wire.RoutingPort:
		if routing, err := wire.Unmarshal[wire.Routing](p.Decoded.Payload); err == nil {
			b.deliver(p.Decoded.RequestID, answer{from: p.From, reason: routing.ErrorReason})
		}
	default:
		b.hear(p)
	}
}

// newID returns a packet's ID or a nonce. Small numbers have meanings of their own.
func newID() uint32 {
	const least = 1 << 20
	return least + rand.Uint32N(math.MaxUint32-least)
}
