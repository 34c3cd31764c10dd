package cot

import (
	"context"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/posse-mesh/posse/bridge"
)

const (
	// A connection is read no faster than this, in events, of which a long one counts once
	// for each kilobyte. The rest waits in the socket, so a call is delayed and never lost.
	eventsPerSecond, eventBurst = 20, 200
	// quietLimit ends a connection that sends no event. An ATAK that stands still reports every three minutes.
	quietLimit = 5 * time.Minute
	// maxEarly is how many events are kept until a client says who it is. Further ones are dropped.
	maxEarly = 8
)

// inbound turns one client's events into the host's.
type inbound struct {
	*client
	guest bridge.Guest // zero until the client says who it is
	early []report
	alarm string // the uid of the emergency that it last raised
}

// read returns when the connection has failed, or must end.
func (c *client) read(ctx context.Context) {
	in := inbound{client: c}
	limit := rate.NewLimiter(eventsPerSecond, eventBurst)
	stream := newStream(c.conn)
	for c.conn.SetReadDeadline(time.Now().Add(quietLimit)) == nil && stream.Scan() {
		if limit.WaitN(ctx, 1+len(stream.Bytes())>>10) != nil {
			return
		}
		r, err := parse(stream.Bytes())
		switch {
		case err != nil || strings.HasPrefix(r.UID, ours):
		case r.Type == typePing:
			c.enqueue(&outgoing{event: pong})
		case in.guest.ID != "":
			in.take(r)
		case r.isContact():
			if !importable(r.UID) || !c.server.clients.claim(c, r.UID) {
				return
			}
			in.guest.ID = r.UID
			in.take(r)
			for _, r := range in.early {
				in.take(r)
			}
			in.early = nil
		case len(in.early) < maxEarly:
			in.early = append(in.early, r)
		}
	}
}

// take drops whatever speaks for anyone but the connection's guest.
func (in *inbound) take(r report) {
	switch {
	case r.is("a") && r.UID == in.guest.ID:
		if r.Contact.Callsign != "" {
			in.guest.Name = r.Contact.Callsign
		}
		e := bridge.Event{Fix: r.fix()}
		if e.Fix == nil {
			e.BatteryPct = r.battery()
		}
		in.hear(e)
	case r.Type == typeChat:
		in.chat(r)
	case r.is("b-a-o"):
		in.call(r)
	default:
		if m := r.marker(); m != nil && m.ID != in.guest.ID {
			in.hear(bridge.Event{Marker: m})
		}
	}
}

// chat drops a text for a team or a group, which the crew does not have.
func (in *inbound) chat(r report) {
	id, room := r.messageID(), r.room()
	if r.Remarks == "" || id == "" || len(id) > maxID || !r.writtenBy(in.guest.ID) {
		return
	}
	if in.server.relay(in.guest.ID, room, id, r.Remarks) && room != "" {
		return
	}
	if to, isOurs := strings.CutPrefix(room, ours); room == "" || isOurs && to != "" {
		in.hear(bridge.Event{Key: id, Text: r.Remarks, To: to})
	}
}

// call tells whose an emergency is by its link. A cancel has none, and its uid may be made from a phone number.
func (in *inbound) call(r report) {
	own := r.link() == in.guest.ID
	if r.link() == "" {
		own = r.UID == in.alarm && r.UID != "" || r.UID == in.guest.ID+"-9-1-1" || r.Emergency.Callsign == in.guest.Name
	}
	if !own {
		return
	}
	e := bridge.Event{Call: bridge.Cancel}
	if r.Type != typeCancel && r.Emergency.Cancel != "true" {
		in.alarm = r.UID
		e = bridge.Event{Call: bridge.Raise, Text: r.Emergency.Type, Fix: r.fix()}
	}
	in.hear(e)
}

func (in *inbound) hear(e bridge.Event) {
	e.From, e.Direct = in.guest, true
	in.host.Hear(e)
}
