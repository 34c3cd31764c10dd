package cot

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxQueued = 512 // chats and pongs that wait for one client; further ones are dropped
	maxGone   = 512 // deletes and cancels repeated to a client that returns; past it, the oldest goes
)

// outgoing is an event that is sent once.
type outgoing struct {
	event
	// author wrote it, if it is a chat.
	author *Person
	// written, unless it is nil, is closed once the event is in the socket.
	written chan struct{}
}

// view is the map as one look found it. It is zero for a client that is not admitted.
type view struct {
	guestID, personID string
	events            []event // shared by all clients
}

// screen is what one guest's app should be showing. It outlasts a connection.
type screen struct {
	board
	// gone is what was retracted, by uid. That may have been written to a connection that was already dead.
	gone *simplelru.LRU[string, event]
}

func newScreen() *screen {
	gone, _ := simplelru.NewLRU[string, event](maxGone, nil) // the size is positive
	return &screen{board{}, gone}
}

// reconnect makes everything due, and has the next show retract again what is still gone.
func (s *screen) reconnect(now time.Time) {
	for _, e := range s.gone.Values() {
		if p := s.board[e.UID]; p == nil || p.sendsLeft > 0 {
			s.board[e.UID] = &posting{event: e, posted: now}
		}
	}
	s.resend()
}

// enqueue never waits. It reports whether there was room.
func (c *client) enqueue(o *outgoing) bool {
	select {
	case c.queue <- o:
		return true
	default:
		return false
	}
}

// show replaces any view that the client has yet to take. Only one goroutine calls it.
func (c *client) show(v view) {
	select {
	case <-c.views:
	default:
	}
	c.views <- v
}

// write is all that writes to the connection, so that a slow reader delays only itself.
// It returns when ctx ends, or when one event has taken networkTimeout.
func (c *client) write(ctx context.Context) {
	for err := error(nil); err == nil; {
		select {
		case <-ctx.Done():
			return
		case o := <-c.queue:
			err = c.deliver(o)
		case v := <-c.views:
			err = c.draw(v)
		}
	}
}

func (c *client) put(event []byte) error { return writeTo(c.conn, event) }

// deliver first makes a contact of an author who is not on the map, so that there is someone to reply to.
func (c *client) deliver(o *outgoing) error {
	if o.author != nil && !c.shows(o.author.uid()) {
		if err := c.put(o.author.unplaced().marshal(time.Now(), personLife)); err != nil {
			return err
		}
	}
	err := c.put(o.marshal(time.Now(), o.life))
	if err == nil && o.written != nil {
		close(o.written)
	}
	return err
}

func (c *client) shows(uid string) bool {
	return c.screen != nil && c.screen.board[uid] != nil && c.screen.board[uid].sendsLeft == 0
}

// draw brings the app's map up to date. It clears it, once, when the guest is no longer admitted.
func (c *client) draw(v view) error {
	now, s := time.Now(), c.screen
	switch {
	case v.guestID != "":
		if s == nil {
			s = c.server.screenOf(v.guestID)
			s.reconnect(now)
			c.screen = s
		}
	case s == nil:
		return nil
	default:
		c.screen = nil
	}
	others := slices.DeleteFunc(slices.Clone(v.events), func(e event) bool { return e.owner != "" && e.owner == v.personID })
	for _, e := range s.show(now, others) {
		s.gone.Add(e.UID, event{UID: e.UID, Type: e.Type, Point: e.Point, name: e.name}) // all that a retraction needs
	}
	return s.send(now, c.put)
}
