// Package client is a member's side of mail. It fills each hub that the member reaches,
// reads what others have left there, and leaves positions and word of what is held.
//
// A [Client] does no I/O and reads no clock. It has a hub for each conversation, and
// that has three parts: a reader, a filler and the notes. All share the index of what the
// member stores.
package client

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// maxHubs caps the hubs that are remembered. The first met of those not connected goes.
const maxHubs = 32

// MemberID names a member for good. It is the start of its key.
type MemberID [8]byte

// Owner is the member, as its mail sees it.
type Owner interface {
	// Read returns a message that the client was told of, if that is still intact.
	Read(mvds.Seq) (mvds.Record, bool)
	// Import, Holds and Put are those of [mvds.Core].
	Import(mvds.Message) error
	Holds(mvds.ID) bool
	Put(name string, value []byte)
	// Defer says that a backlog is coming by mail, for about so long. Zero says that it has come.
	Defer(time.Duration)

	// Holders lists the other members known to hold a message.
	Holders(mvds.ID) []MemberID
	// Learn takes word that a member holds some messages. It returns false if there is no
	// such member yet.
	Learn(MemberID, []mvds.ID) bool

	// Members yields other members, and Beacons the last of each source, within a circle.
	// Their order must not be a map's.
	Members(Circle) iter.Seq[MemberID]
	Beacons(Circle) iter.Seq[beacons.Beacon]
	// OnBeacon takes a beacon out of the mail.
	OnBeacon(beacons.Beacon)
}

// Circle is some of the crew's sources.
type Circle uint8

// The circles.
const (
	Ours     Circle = iota // ourselves and our trackers
	OffGrid                // others that we hear, but not over IP: they have only us to speak for them
	Everyone               // all others
)

// Config describes a client.
type Config struct {
	Secret [32]byte
	Group  mvds.GroupID
	Self   MemberID
	Owner  Owner
	// Rand is the only source of chance.
	Rand *rand.Rand
}

// Client is one member's dealings with all hubs. It is not safe for concurrent use.
type Client struct {
	*env
	hubs    []*hub
	backlog backlog
}

// New returns a client that knows of no message. Give it the store's through
// [Client.OnStored] before it meets any hub, by [Client.Restore] or [Client.PeerUp].
func New(cfg Config) *Client {
	e := &env{Config: cfg, keys: newKeys(cfg.Secret), index: newIndex()}
	return &Client{env: e, backlog: backlog{env: e}}
}

// Advance gives the elapsed time, and the date or zero.
func (c *Client) Advance(now time.Duration, date time.Time) { c.now, c.date = now, date }

// PeerUp begins a conversation with a hub.
func (c *Client) PeerUp(name transport.PeerID) {
	if h := c.meet(name); h != nil {
		h.begin()
		c.backlog.mayCome()
		c.stir()
	}
}

// Receive takes a frame from a hub. An empty one ends the conversation.
func (c *Client) Receive(f transport.Frame) {
	if h := c.find(f.From); h != nil && h.up {
		h.receive(f.Data)
		c.stir()
	}
}

// Pull returns a frame to send, if there is one.
func (c *Client) Pull() (transport.Frame, bool) {
	for _, h := range c.hubs {
		if data := h.out; data != nil {
			h.out = nil
			return transport.Frame{To: h.name, Data: data, Priority: transport.Normal}, true
		}
	}
	return transport.Frame{}, false
}

// Poll does what is due. It reports whether there is something new to pull, and when to poll again.
func (c *Client) Poll() (pull bool, wake time.Duration) {
	for c.wake <= c.now {
		c.wake = mvds.Never
		for _, h := range c.hubs {
			pull = h.tick(c.hubs) || pull
		}
		if !slices.ContainsFunc(c.hubs, (*hub).reading) {
			c.backlog.ended()
		}
	}
	return pull, c.wake
}

// OnStored takes each of the member's messages, in order of Seq. A repeat does no harm.
func (c *Client) OnStored(r mvds.Record, ours bool) {
	e := c.index.add(r, c.keys.itemID(r.ID), ours)
	byMail := slices.ContainsFunc(c.hubs, func(h *hub) bool { return h.reader.fetched(e.item) })
	for _, h := range c.hubs {
		h.onStored(e, r.First, byMail)
	}
	if byMail {
		c.backlog.isComing()
	}
	c.stir()
}

// CommitBegins must come just before the member's changes are taken for a commit.
func (c *Client) CommitBegins() {
	for _, h := range c.hubs {
		h.reader.commitBegins()
		h.save()
	}
}

// CommitEnded gives the outcome, after the commit's messages. holders says that it had
// news of who holds what.
func (c *Client) CommitEnded(err error, holders bool) {
	changed := positions
	if holders {
		changed = holdersToo
	}
	for _, h := range c.hubs {
		h.reader.commitEnded(err)
		h.notes.onCommit(changed)
	}
	c.stir()
}

// AtHub reports whether a message of ours has reached some hub that has not since been
// found wiped.
func (c *Client) AtHub(id mvds.ID) bool {
	e := c.index.find(c.keys.itemID(id))
	return e != nil && e.ours && slices.ContainsFunc(c.hubs, func(h *hub) bool { return h.filler.settled.has(e.seq) })
}

// Forget deletes what is saved of every hub, for a client that is no longer to be used.
func (c *Client) Forget() {
	for _, h := range c.hubs {
		c.Owner.Put(placeName(h.name), nil)
	}
	c.backlog.ended()
}

func (c *Client) find(name transport.PeerID) *hub {
	if i := slices.IndexFunc(c.hubs, func(h *hub) bool { return h.name == name }); i >= 0 {
		return c.hubs[i]
	}
	return nil
}

// meet returns the hub of a name, or nil if there is no room for another.
func (c *Client) meet(name transport.PeerID) *hub {
	if h := c.find(name); h != nil {
		return h
	}
	if len(c.hubs) >= maxHubs {
		i := slices.IndexFunc(c.hubs, func(h *hub) bool { return !h.up })
		if i < 0 {
			return nil
		}
		c.Owner.Put(placeName(c.hubs[i].name), nil)
		c.hubs = slices.Delete(c.hubs, i, i+1)
	}
	h := newHub(c.env, name)
	c.hubs = append(c.hubs, h)
	return h
}
