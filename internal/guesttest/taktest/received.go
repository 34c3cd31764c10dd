package taktest

import (
	"encoding/xml"
	"slices"
	"strings"
)

// Event is what a client has received.
type Event struct {
	UID   string `xml:"uid,attr"`
	Type  string `xml:"type,attr"`
	Point struct {
		Lat float64 `xml:"lat,attr"`
		Lon float64 `xml:"lon,attr"`
	} `xml:"point"`
	// Contact has an Endpoint if it can be written to.
	Contact struct {
		Callsign string `xml:"callsign,attr"`
		Endpoint string `xml:"endpoint,attr"`
	} `xml:"detail>contact"`
	Remarks string `xml:"detail>remarks"`
	// Links name a chat's writer or what is deleted, or are a shape's points as "lat,lon".
	Links []struct {
		UID   string `xml:"uid,attr"`
		Point string `xml:"point,attr"`
	} `xml:"detail>link"`
	GeoChat struct {
		Room   string `xml:"id,attr"`
		Sender string `xml:"senderCallsign,attr"`
	} `xml:"detail>__chat"`
}

// Chat is a text that a client has received.
type Chat struct {
	ID string
	// FromUID and From are what [Client.ChatTo] takes for a reply.
	FromUID, From string
	// Room is [AllRooms], or the client's own uid.
	Room, Text string
}

func (c *Client) read() {
	defer close(c.ended)
	for d := xml.NewDecoder(c.conn); ; {
		var e Event
		if d.Decode(&e) != nil {
			return
		}
		c.mu.Lock()
		c.events = append(c.events, e)
		c.mu.Unlock()
	}
}

// Connected is false once either side has hung up, or the server has sent what is not XML.
func (c *Client) Connected() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

// Events returns all that has been received, in order, with its repeats.
func (c *Client) Events() []Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.events)
}

// Chats returns the texts among the events, with their repeats.
func (c *Client) Chats() (chats []Chat) {
	for _, e := range c.Events() {
		if parts := strings.Split(e.UID, "."); e.Type == "b-t-f" && len(parts) == 4 {
			chats = append(chats, Chat{ID: parts[3], FromUID: parts[1], From: e.GeoChat.Sender, Room: e.GeoChat.Room, Text: e.Remarks})
		}
	}
	return chats
}

// Map returns what the app would now show, by uid: people, markers, shapes and emergencies. Nothing goes stale.
func (c *Client) Map() map[string]Event {
	shown := map[string]Event{}
	for _, e := range c.Events() {
		switch {
		case e.Type == "t-x-d-d" && len(e.Links) > 0:
			delete(shown, e.Links[0].UID)
		case e.Type == "b-a-o-can":
			delete(shown, e.UID)
		case e.Type != "b-t-f" && !strings.HasPrefix(e.Type, "t-"):
			shown[e.UID] = e
		}
	}
	return shown
}
