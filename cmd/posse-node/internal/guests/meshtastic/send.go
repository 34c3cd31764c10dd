package meshtastic

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/posse-mesh/posse/bridge"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

// The firmware drops a text within 2 s of the last, and an alert within 10 s.
const (
	textGap  = 3 * time.Second
	alertGap = 11 * time.Second
)

// Send implements [bridge.Bridge]. A call waits behind at most one ordinary text, and for no other's ack.
func (b *Bridge) Send(ctx context.Context, m bridge.Message) error {
	line, to := m.Line(), wire.Broadcast
	if len(line) > maxLine {
		return fmt.Errorf("a line of %d bytes: Meshtastic takes %d", len(line), maxLine)
	}
	if m.To != (bridge.Guest{}) {
		var err error
		if to, err = wire.ParseID(m.To.ID); err != nil {
			return err
		}
	}
	if err := b.Status().Err; err != nil {
		return err
	}
	if !m.Call {
		return b.send(ctx, b.texts, m.Call, message(to, wire.TextPort, line))
	}
	if err := b.send(ctx, b.texts, m.Call, message(to, wire.TextPort, line+wire.Bell)); err != nil || to != wire.Broadcast {
		return err
	}
	// The bell rings a radio, and the alert a phone. The call has gone out even if the alert fails.
	alert := message(to, wire.AlertPort, line)
	alert.Priority = wire.AlertPriority
	if err := b.send(ctx, b.alerts, m.Call, alert); err != nil && ctx.Err() == nil {
		slog.Warn("a call reached Meshtastic as a text, but not as an alert", "err", err)
	}
	return nil
}

// message returns a packet that the radio repeats until it is acked or, if it is for all, relayed.
func message(to wire.NodeNum, port wire.Port, text string) wire.Packet {
	return wire.Packet{To: to, ID: newID(), WantAck: true, Decoded: &wire.Data{PortNum: port, Payload: []byte(text)}}
}

// send transmits a packet in its turn, and waits for the outcome.
func (b *Bridge) send(ctx context.Context, pace pacer, urgent bool, p wire.Packet) error {
	answers, forget := b.expect(p.ID)
	defer forget()
	done, err := pace.wait(ctx, urgent)
	if err != nil {
		return err
	}
	c, err := b.transmit(p)
	done()
	if err != nil {
		return err
	}
	return outcome(ctx, c, p.To, answers)
}

// transmit hands the radio a packet for our channel, and returns the connection that it went on.
func (b *Bridge) transmit(p wire.Packet) (*conn, error) {
	c, own, channel, err := b.channel()
	if err != nil {
		return nil, err
	}
	p.From, p.Channel, p.HopLimit = own, channel.Index, hopLimit
	return c, c.write(wire.Frame(wire.ToRadio{Packet: &p}))
}
