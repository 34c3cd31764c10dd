package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// Telling says how a live message is to be sent.
type Telling struct {
	// Key, if not empty, lets a later message replace this one while it is
	// queued, and [Core.Hush] cancel it.
	Key string
	// Far sends it beyond our neighbours on a radio.
	Far bool
	// Brief sends it there as a brief frame, which is far cheaper. That takes a
	// message of the home group with no timestamp, whose body is a brief frame.
	Brief bool
	// Within delays it by a random time up to this, so that one of several
	// peers with the same news goes first. On a radio it may get a ride sooner.
	Within time.Duration
}

type liveMessage struct {
	Message
	Telling
	due time.Duration
}

// Tell sends a live message once, on one link.
func (c *Core) Tell(id LinkID, m Message, how Telling) {
	k := c.links[id]
	how.Brief = how.Brief && k.Radio && c.home != nil && m.Group == c.home.ID && m.Timestamp == 0 &&
		len(m.Body) >= transport.MinBrief && len(m.Body) <= transport.MaxBrief
	how.Far = how.Far && k.Radio
	if k.codec.messageSize(m) > k.MaxFrame {
		c.stats.Overflow++
		return
	}
	next := liveMessage{m, how, c.now + c.jitter(how.Within)}
	k.touch(next.due)
	for _, l := range k.lanes {
		if i := l.findLive(how.Key); i >= 0 {
			next.due = min(next.due, l.live[i].due)
			l.live[i] = next
			continue
		}
		if len(l.live) == maxLive {
			c.stats.Overflow++
			l.live = slices.Delete(l.live, 0, 1)
		}
		l.live = append(l.live, next)
	}
}

// Hush cancels the live message queued on a link under a key.
func (c *Core) Hush(id LinkID, key string) {
	for _, l := range c.links[id].lanes {
		if i := l.findLive(key); i >= 0 {
			l.live = slices.Delete(l.live, i, i+1)
		}
	}
}

// Queued reports whether a live message is queued on a link under a key.
func (c *Core) Queued(id LinkID, key string) bool {
	return slices.ContainsFunc(c.links[id].lanes, func(l *lane) bool { return l.findLive(key) >= 0 })
}

func (l *lane) findLive(key string) int {
	for i := 0; key != "" && i < len(l.live); i++ {
		if l.live[i].Key == key {
			return i
		}
	}
	return -1
}

// brief takes the first brief frame that is due.
func (l *lane) brief() (transport.Frame, bool) {
	for i, m := range l.live {
		if m.Brief && l.due(m.due) {
			l.live = slices.Delete(l.live, i, i+1)
			return transport.Frame{Data: m.Body, Brief: true, Far: true, Priority: transport.Live}, true
		}
	}
	return transport.Frame{}, false
}

// packLive adds the live messages that are due or, if early, that can use a ride.
func (l *lane) packLive(p *packer, early bool) {
	l.live = slices.DeleteFunc(l.live, func(m liveMessage) bool {
		return !l.hears(m.Group) || !m.Brief && (early || l.due(m.due)) && p.message(m.Message, m.Far)
	})
}

// hears reports whether the lane's audience may be told of a group.
func (l *lane) hears(id GroupID) bool {
	g := l.c.group(id)
	return g != nil && (l.Shared || g.allows(l.to))
}
