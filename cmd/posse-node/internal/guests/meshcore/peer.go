package meshcore

import (
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

// peer is what we have learnt of a contact. A restart forgets it.
type peer struct {
	pair *meshchat.Pair // never changes

	path       *meshchat.Path // nil if we must flood
	advertised uint32         // the stamp of its last advert
	stamp      uint32         // of our last text to it
	pollState
}

// contact is a contact that has a key.
type contact struct {
	bridge.Contact
	*peer
}

// contacts asks the host who they are, and forgets those that are gone.
func (b *Bridge) contacts() (all []contact) {
	listed := b.host.Contacts()
	b.mu.Lock()
	defer b.mu.Unlock()
	peers := map[meshchat.Key]*peer{}
	for _, c := range listed {
		if p := b.peerOf(c.ID); p != nil {
			peers[p.pair.Theirs], all = p, append(all, contact{c, p})
		}
	}
	b.peers = peers
	return all
}

// peerOf returns nil if the ID is no key. The bridge is locked.
func (b *Bridge) peerOf(id string) *peer {
	key, err := meshchat.ParseKey(id)
	if err != nil {
		return nil
	}
	if p := b.peers[key]; p != nil {
		return p
	}
	pair, err := b.self.Pair(key)
	if err != nil {
		return nil
	}
	advertised, _ := b.strangers.Peek(key)
	return &peer{pair: pair, advertised: advertised}
}

// routed returns a packet that goes along the path to a peer, if we know one.
func (b *Bridge) routed(to *peer, p mesh.Packet) mesh.Packet {
	b.mu.Lock()
	defer b.mu.Unlock()
	if to.path == nil {
		return p
	}
	return to.path.Direct(p)
}

func (b *Bridge) setPath(to *peer, path *meshchat.Path) {
	b.mu.Lock()
	defer b.mu.Unlock()
	to.path = path
}

// noteAdvert reports whether an advert is newer than its key's last.
func (b *Bridge) noteAdvert(a meshchat.Advert) bool {
	b.contacts()
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.peers[a.Key]; p != nil {
		if a.Stamp <= p.advertised {
			return false
		}
		p.advertised, p.silences = a.Stamp, 0 // It is in range, so worth polling.
		return true
	}
	last, _ := b.strangers.Get(a.Key)
	b.strangers.Add(a.Key, max(last, a.Stamp))
	return a.Stamp > last
}
