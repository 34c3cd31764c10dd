// Package taktest has a stand-in for a TAK app. It writes what ATAK writes, and shares no code with the server.
package taktest

import (
	"crypto/rand"
	"fmt"
	"html"
	"io"
	"net"
	"sync"
	"testing"
	"time"
)

// AllRooms is the uid and the name of the chat room that everyone is in.
const AllRooms = "All Chat Rooms"

// Client is one connection of an app. A method that cannot send fails the test.
type Client struct {
	t             testing.TB
	conn          net.Conn
	uid, callsign string
	ended         chan struct{}

	mu     sync.Mutex
	events []Event
}

// Dial connects to a server. The server does not know the client until [Client.Position].
func Dial(t testing.TB, addr, uid, callsign string) *Client {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	return New(t, conn, uid, callsign)
}

// New is [Dial] for a connection that is open. The client reads it until the test ends.
func New(t testing.TB, conn net.Conn, uid, callsign string) *Client {
	c := &Client{t: t, conn: conn, uid: uid, callsign: callsign, ended: make(chan struct{})}
	go c.read()
	t.Cleanup(c.Close)
	return c
}

// Close hangs up.
func (c *Client) Close() {
	c.conn.Close()
	<-c.ended
}

// Position reports where the client is, good to 5 m and with 80% battery. 0,0 means that it has no fix.
func (c *Client) Position(lat, lon float64) {
	c.event(c.uid, "a-f-G-U-C", "m-g", lat, lon, fill(`<contact callsign="%s" endpoint="*:-1:stcp"/>`+
		`<__group name="Cyan" role="Team Member"/><status battery="80"/><track speed="1.5" course="90.0"/>`, c.callsign))
}

// ChatAll writes to everyone, and returns the message's id.
func (c *Client) ChatAll(text string) string { return c.ChatTo(AllRooms, AllRooms, text) }

// ChatTo writes to one contact, and returns the message's id.
func (c *Client) ChatTo(uid, callsign, text string) string {
	id := rand.Text()
	detail := fill(`<__chat parent="RootContactGroup" groupOwner="false" messageId="%[1]s" chatroom="%[2]s" id="%[3]s" senderCallsign="%[4]s">`+
		`<chatgrp uid0="%[5]s" uid1="%[3]s" id="%[3]s"/></__chat><link uid="%[5]s" type="a-f-G-U-C" relation="p-p"/>`+
		`<remarks source="BAO.F.ATAK.%[5]s" to="%[3]s">%[6]s</remarks>`, id, callsign, uid, c.callsign, c.uid, text)
	if uid != AllRooms {
		detail += fill(`<marti><dest callsign="%s"/></marti>`, callsign)
	}
	c.event("GeoChat."+c.uid+"."+uid+"."+id, "b-t-f", "h-g-i-g-o", 0, 0, detail)
	return id
}

// Marker sets or moves a spot marker.
func (c *Client) Marker(uid, name, note string, lat, lon float64) {
	c.event(uid, "b-m-p-s-m", "h-g-i-g-o", lat, lon, fill(`<contact callsign="%s"/><remarks>%s</remarks>`+
		`<link uid="%s" type="a-f-G-U-C" relation="p-p"/><archive/>`, name, note, c.uid))
}

// DeleteMarker deletes one for everyone.
func (c *Client) DeleteMarker(uid string) {
	c.event(rand.Text(), "t-x-d-d", "h-g-i-g-o", 0, 0, fill(`<link uid="%s" relation="none" type="none"/><__forcedelete/>`, uid))
}

// alarmUID is made from a phone number, as ATAK's is where it can read one.
const alarmUID = "15550100-9-1-1"

// Emergency raises a 911 alert, once.
func (c *Client) Emergency(lat, lon float64) {
	c.event(alarmUID, "b-a-o-tbl", "m-g", lat, lon, fill(`<link uid="%s" type="a-f-G-U-C" relation="p-p"/>`+
		`<contact callsign="%[2]s-Alert"/><emergency type="911 Alert">%[2]s</emergency>`, c.uid, c.callsign))
}

// CancelEmergency ends it.
func (c *Client) CancelEmergency() {
	c.event(alarmUID, "b-a-o-can", "m-g", 0, 0, fill(`<emergency cancel="true">%s</emergency>`, c.callsign))
}

// Ping asks for an event of type t-x-c-t-r.
func (c *Client) Ping() { c.event(c.uid+"-ping", "t-x-c-t", "m-g", 0, 0, "") }

func (c *Client) event(uid, kind, how string, lat, lon float64, detail string) {
	now := time.Now().UTC()
	head := fill(`<event version="2.0" uid="%s" type="%s" how="%s" time="%s" start="%[4]s" stale="%s">`,
		uid, kind, how, now.Format(time.RFC3339), now.Add(time.Minute).Format(time.RFC3339))
	c.Send(fmt.Sprintf("<?xml version='1.0' encoding='UTF-8' standalone='yes'?>\n"+
		`%s<point lat="%v" lon="%v" hae="2110.5" ce="5.0" le="9999999.0"/><detail>%s</detail></event>`, head, lat, lon, detail))
}

// Send writes anything.
func (c *Client) Send(raw string) {
	if _, err := io.WriteString(c.conn, raw); err != nil {
		c.t.Errorf("TAK client %s: %v", c.callsign, err)
	}
}

// fill puts escaped texts into XML.
func fill(format string, texts ...string) string {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = html.EscapeString(text)
	}
	return fmt.Sprintf(format, args...)
}
