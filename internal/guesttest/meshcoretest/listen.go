package meshcoretest

import (
	"context"

	"github.com/posse-mesh/posse/internal/meshchat"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// listen answers packets until the radio is closed.
func (g *Guest) listen(ctx context.Context) {
	for packet := range g.radio.Packets() {
		p, err := meshcore.Parse(packet)
		if err != nil || !p.Flooded() && p.Hops() > 0 {
			continue
		}
		if kind, answer := g.hear(p); answer != nil {
			_ = g.radio.Send(ctx, g.reply(p, kind, answer).Bytes()) // It fails only as the test ends.
		}
	}
}

// hear returns the ack or response that a packet calls for, if any.
func (g *Guest) hear(p meshcore.Packet) (kind meshcore.Type, answer []byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.seen[p.Hash()] {
		return 0, nil
	}
	g.seen[p.Hash()] = true
	g.noteAck(p.Type, p.Payload)
	if text, ok := g.channel.Open(p.Payload); ok && p.Type == meshchat.TypeChannelText {
		g.texts = append(g.texts, Text{Body: text.Body})
	}
	if g.bridge == nil {
		return 0, nil
	}
	plain, _ := g.bridge.Open(p)
	switch p.Type {
	case meshchat.TypeText:
		if text, ok := meshchat.ParseText(plain); ok {
			if first := (meshchat.Text{Stamp: text.Stamp, Body: text.Body}); !g.shown[first] {
				g.shown[first], g.texts = true, append(g.texts, Text{text.Body, true})
			}
			return meshchat.TypeAck, text.Confirm(g.bridge.Theirs, 0)
		}
	case meshchat.TypeRequest:
		if tag, ok := meshchat.ParseTelemetryRequest(plain); ok && g.telemetry != nil {
			g.telemetry.Tag = tag
			return meshchat.TypeResponse, g.telemetry.Plain()
		}
	case meshchat.TypePath:
		if r, ok := meshchat.ParsePathReturn(plain); ok {
			g.noteAck(r.ExtraType, r.Extra)
		}
	}
	return 0, nil
}

func (g *Guest) noteAck(kind meshcore.Type, payload []byte) {
	if ack, ok := meshchat.ParseAck(kind, payload); ok {
		g.acks[ack] = true
	}
}

// reply wraps an answer as the firmware does: that to a flood rides in a path return.
func (g *Guest) reply(to meshcore.Packet, kind meshcore.Type, answer []byte) meshcore.Packet {
	switch {
	case to.Flooded():
		return g.bridge.Seal(meshchat.TypePath, meshchat.PathReturn{Path: meshchat.PathOf(to), ExtraType: kind, Extra: answer}.Plain())
	case kind == meshchat.TypeAck:
		return meshcore.Packet{Route: meshcore.Flood, Type: kind, Payload: answer}
	}
	return g.bridge.Seal(kind, answer)
}
