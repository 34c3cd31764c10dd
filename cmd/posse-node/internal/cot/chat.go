package cot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/bridge"
)

const (
	allRooms   = "All Chat Rooms"
	chatPrefix = "GeoChat."
)

var errAway = errors.New("the guest's TAK app is not connected")

// Send implements [bridge.Bridge]. A message for all is queued for the admitted clients that
// are connected now. One for a guest has gone out when it is in that client's socket.
func (s *Server) Send(ctx context.Context, m bridge.Message) error {
	guests := s.admitted()
	if m.To == (bridge.Guest{}) {
		broadcast(guests, m)
		return nil
	}
	i := slices.IndexFunc(guests, func(g guest) bool { return g.ID == m.To.ID })
	if i < 0 {
		return errAway
	}
	o := chat(m)
	o.written = make(chan struct{})
	if !guests[i].enqueue(o) {
		return errors.New("the guest's TAK app is not reading")
	}
	select {
	case <-o.written:
		return nil
	case <-guests[i].ended:
		return errAway
	case <-ctx.Done():
		return ctx.Err()
	}
}

// relay passes a client's chat to the other clients, or to the one that room names. It reports
// whether it did, which it does only between admitted clients.
func (s *Server) relay(uid, room, messageID, text string) bool {
	guests := s.admitted()
	i := slices.IndexFunc(guests, func(g guest) bool { return g.ID == uid })
	if i < 0 {
		return false
	}
	// The name is the writer's own claim, and could be a member's.
	m := bridge.Message{ID: messageID, Time: time.Now(), From: guests[i].Name + " (guest)", FromID: guests[i].shownID(), Text: text}
	if room == "" {
		broadcast(guests, m)
		return true
	}
	for _, g := range guests {
		if room == ours+g.shownID() || room == ours+g.alias() || room == g.ID {
			m.To = g.Guest
			return g.enqueue(chat(m))
		}
	}
	return false
}

func (s *Server) admitted() []guest {
	return slices.DeleteFunc(s.clients.guests(), func(g guest) bool { return !g.admitted() })
}

// broadcast leaves out the message's writer.
func broadcast(guests []guest, m bridge.Message) {
	o := chat(m)
	for _, g := range guests {
		if g.shownID() != m.FromID {
			g.enqueue(o)
		}
	}
}

// shownID is the ID by which other clients know the guest.
func (g guest) shownID() string { return cmp.Or(g.PersonID, g.alias()) }

// alias serves as the guest's ID until it is on the map. It does not give the uid away.
func (g guest) alias() string {
	sum := sha256.Sum256([]byte(g.ID))
	return "tak-" + hex.EncodeToString(sum[:8])
}

// chat returns m as a GeoChat.
func chat(m bridge.Message) *outgoing {
	author := Person{ID: m.FromID, Name: m.From}
	sender, room := author.uid(), cmp.Or(m.To.ID, allRooms)
	// ATAK cuts the uid at its dots, and takes the last part for the message's id.
	part := strings.NewReplacer(".", "-").Replace
	e := event{UID: chatPrefix + part(sender) + "." + part(room) + "." + part(m.ID), Type: typeChat, How: "h-g-i-g-o", Point: nowhere, life: chatLife}
	e.Detail.XML = element("__chat", element("chatgrp", "", "id", room, "uid0", sender, "uid1", room),
		"id", room, "chatroom", cmp.Or(m.To.Name, room), "senderCallsign", m.From, "messageId", m.ID,
		"parent", "RootContactGroup", "groupOwner", "false")
	e.add("link", "", "uid", sender, "type", typePerson, "relation", "p-p")
	e.add("remarks", m.Text, "source", "BAO.F.ATAK."+sender, "to", room, "time", timestamp(m.Time))
	return &outgoing{event: e, author: &author}
}
