package meshcore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

func (b *Bridge) receive(ctx context.Context, p mesh.Packet) {
	if ack, ok := meshchat.ParseAck(p.Type, p.Payload); ok {
		b.confirm(ack)
		return
	}
	switch {
	case b.self.Key.MayOpen(p):
		b.receiveDirect(ctx, p)
	case p.Type == meshchat.TypeAdvert:
		b.receiveAdvert(p)
	case p.Type == meshchat.TypeChannelText:
		b.receiveChannelText(p)
	case p.Type == mesh.GroupData:
		b.receiveDatagram(p)
	}
}

func (b *Bridge) receiveAdvert(p mesh.Packet) {
	if a, ok := meshchat.ParseAdvert(p.Payload); ok && b.noteAdvert(a) {
		b.host.Hear(bridge.Event{
			From: bridge.Guest{ID: a.Key.String(), Name: a.Name},
			Key:  fmt.Sprint("advert-", a.Stamp),
			Fix:  fix(a.Position),
		})
	}
}

func (b *Bridge) receiveChannelText(p mesh.Packet) {
	t, ok := channel(b.host.Keys()).Open(p.Payload)
	name, text, named := strings.Cut(t.Body, ": ")
	if !ok || !named || name == "" {
		return
	}
	e := bridge.Event{From: bridge.Guest{Name: name}, OnChannel: true, Key: textKey(t)}
	if bridge.IsLine(t.Body) { // A member wrote it, so it is no guest's position, whatever it says.
		e.Text = text
	} else {
		e = translate(e, text)
	}
	if b.isNews(e, t.Stamp) {
		b.hear(e, t.Stamp)
	}
}

func (b *Bridge) receiveDatagram(p mesh.Packet) {
	dataType, data, err := mesh.NewChannel(channel(b.host.Keys())).Open(p.Payload)
	s, ok := meshchat.ParseSARPosition(dataType, data)
	if err != nil || !ok {
		return
	}
	e := bridge.Event{From: bridge.Guest{Name: s.KeyPrefix}, OnChannel: true, Key: fmt.Sprintf("%x", p.Hash()), Fix: fix(s.Position)}
	if e.Fix == nil {
		return
	}
	e.Fix.SpeedMPS = s.SpeedMPS
	contacts := b.contacts()
	if i := slices.IndexFunc(contacts, func(c contact) bool { return strings.HasPrefix(c.ID, s.KeyPrefix) }); i >= 0 {
		e.From = contacts[i].Guest
	}
	if b.isNews(e, s.Stamp) {
		b.hear(e, s.Stamp)
	}
}

// hear reports whether the host took an event. The stamp is when it was sent, or zero.
func (b *Bridge) hear(e bridge.Event, stamp uint32) bool {
	taken := b.host.Hear(e)
	if taken && e.Text == "" {
		b.replays.add(e, stamp)
	}
	return taken
}

// isNews reports whether the host should hear of an event: any text, since it counts the
// copies, and a position, battery level or place unless that is a replay.
func (b *Bridge) isNews(e bridge.Event, stamp uint32) bool {
	return e.Text != "" || (e.Fix != nil || e.BatteryPct != nil || e.Marker != nil) && !b.replays.has(e, stamp)
}
