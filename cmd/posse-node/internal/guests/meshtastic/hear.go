package meshtastic

import (
	"fmt"
	"strings"
	"time"

	"github.com/posse-mesh/posse/bridge"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

const (
	// maxBacklog is the longest that a packet is believed to have waited in the radio.
	// An older time, or a future one, is a wrong clock's.
	maxBacklog = 7 * 24 * time.Hour
	// twinWindow is how far apart the text and the alert of one call may arrive.
	twinWindow = 30 * time.Second
)

// call is a call as it came on one port.
type call struct {
	port wire.Port
	text string
	at   time.Time
}

// hear gives the host a decoded packet, if it is a guest's.
func (b *Bridge) hear(p *wire.Packet) {
	_, own, channel, err := b.channel()
	// An MQTT broker can hand a radio plain packets under a channel's name, without its key.
	if err != nil || p.From == own || p.ViaMQTT {
		return
	}
	e := bridge.Event{
		OnChannel: !p.PKIEncrypted && p.Channel == channel.Index,
		Direct:    p.To == own,
		Key:       fmt.Sprintf("%08x", p.ID),
		Time:      received(p),
	}
	forUs := e.OnChannel && (e.Direct || p.To == wire.Broadcast) || e.Direct && p.PKIEncrypted
	if !forUs || replayed(p) || !b.translate(p, &e) {
		return
	}
	n := b.node(p.From)
	e.From = bridge.Guest{ID: p.From.ID(), Name: n.name}
	if e.Fix != nil {
		n.located = time.Now()
	}
	if e.Call == 0 {
		b.host.Hear(e)
	} else if c := (call{p.Decoded.PortNum, strings.TrimSpace(e.Text), time.Now()}); !c.twinOf(n.lastCall) && b.host.Hear(e) {
		n.lastCall = c
	}
}

// twinOf reports whether c is an earlier call again, on the other port.
func (c call) twinOf(earlier call) bool {
	return c.port != earlier.port && c.text == earlier.text && c.at.Sub(earlier.at) < twinWindow
}

// replayed reports whether a packet is from the node list. After a handshake, firmware 2.8 repeats
// what it has stored, even of strangers, as packets on channel 0 with no signal strength.
func replayed(p *wire.Packet) bool {
	port := p.Decoded.PortNum
	return p.RxRSSI == 0 && (port == wire.PositionPort || port == wire.TelemetryPort)
}

// received returns when the radio heard a packet, or zero if it cannot be believed.
func received(p *wire.Packet) time.Time {
	t := unix(p.RxTime)
	if age := time.Since(t); age < 0 || age > maxBacklog {
		return time.Time{}
	}
	return t
}

// unix keeps zero as zero.
func unix(seconds uint32) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0).UTC()
}
