package cot

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/posse-mesh/posse/bridge"
)

// maxClients is the most connections at once. Past it, one that is not admitted is closed.
const maxClients = 256

// client is one connection.
type client struct {
	server  *Server
	host    bridge.Host
	conn    net.Conn
	address string // without the port
	end     context.CancelFunc
	ended   chan struct{} // closed once its reader and writer have returned
	queue   chan *outgoing
	views   chan view
	screen  *screen // the writer's; nil unless the map is shown

	// These belong to the lock of clients.
	uid   string // empty until it says who it is
	rival string // the address from which its uid was last claimed in vain
}

// clients knows who is connected, and who of them is admitted.
type clients struct {
	mu       sync.Mutex
	all      []*client // oldest first
	contacts map[string]bridge.Contact
}

// guest is a client that has said who it is. Its Contact is zero unless it is admitted.
type guest struct {
	*client
	bridge.Contact
}

func (g guest) admitted() bool { return g.ID != "" }

// add makes room by ending the oldest stranger of the address that has the most, so that a flood
// from one address ends only its own connections. That is c itself if all others are admitted.
func (cs *clients) add(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.all = append(cs.all, c); len(cs.all) <= maxClients {
		return
	}
	var strangers []*client
	count := map[string]int{}
	for _, c := range cs.all {
		if _, admitted := cs.contacts[c.uid]; !admitted {
			strangers = append(strangers, c)
			count[c.address]++
		}
	}
	loser := slices.MaxFunc(strangers, func(a, b *client) int { return count[a.address] - count[b.address] })
	cs.drop(loser)
}

func (cs *clients) remove(c *client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.drop(c)
}

func (cs *clients) drop(c *client) {
	c.end()
	cs.all = slices.DeleteFunc(cs.all, func(other *client) bool { return other == c })
}

// claim gives c a uid, unless a connection from another address has it. One from the same
// address is the app's last, which it has given up, and is ended first.
func (cs *clients) claim(c *client, uid string) bool {
	for {
		switch holder := cs.tryClaim(c, uid); {
		case holder == nil:
			return true
		case holder.address != c.address:
			return false
		default:
			holder.end()
			<-holder.ended
		}
	}
}

// tryClaim returns the client that has the uid, or else gives it to c.
func (cs *clients) tryClaim(c *client, uid string) *client {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, holder := range cs.all {
		if holder.uid == uid {
			if holder.address != c.address {
				holder.rival = c.address
			}
			return holder
		}
	}
	c.uid = uid
	return nil
}

// guests asks the host who is admitted now, unless nobody is connected.
func (cs *clients) guests() (guests []guest) {
	cs.mu.Lock()
	connected := slices.Clone(cs.all)
	cs.mu.Unlock()
	if len(connected) == 0 {
		return nil
	}
	contacts := map[string]bridge.Contact{}
	for _, contact := range connected[0].host.Contacts() {
		contacts[contact.ID] = contact
	}
	delete(contacts, "")

	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.contacts = contacts
	for _, c := range cs.all {
		if c.uid != "" {
			guests = append(guests, guest{c, contacts[c.uid]})
		}
	}
	return guests
}

// warnings tell of admitted guests whose uid a second device has used.
func (cs *clients) warnings() (all []string) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.all {
		if contact, admitted := cs.contacts[c.uid]; admitted && c.rival != "" {
			all = append(all, fmt.Sprintf("The TAK guest %.64q is connected from %s, and a device at %s that claimed to be the same was refused.",
				contact.Name, c.address, c.rival))
		}
	}
	return all
}
