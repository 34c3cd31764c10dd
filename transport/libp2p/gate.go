package libp2p

import (
	"crypto/ed25519"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/internal/replay"
)

// maxSessions is how many sessions a gate remembers. At the cap it forgets
// the one silent for longest. Only a member can begin a session.
const maxSessions = 4096

// A gate lets each envelope of one crew through once. It needs no secret, so
// hubs keep one too. It trusts a signature, checked before it, for who the author
// is and for the header being as the author wrote it.
type gate struct {
	crew ed25519.PublicKey

	mu      sync.Mutex
	windows *simplelru.LRU[sender, *replay.Window]
}

// A sender is one run of an author. Its pass is part of it, and so has been
// checked if the sender has a window.
type sender struct {
	author  peer.ID
	pass    pass
	session session
}

func newGate(crew ed25519.PublicKey) *gate {
	return &gate{crew: crew, windows: must(simplelru.NewLRU[sender, *replay.Window](maxSessions, nil))}
}

// admit returns kept, or why the envelope must go no further.
func (g *gate) admit(envelope []byte, author peer.ID) Drop {
	h, drop := parseHeader(envelope)
	if drop != kept {
		return drop
	}
	from := sender{author, h.pass, h.session}

	g.mu.Lock()
	defer g.mu.Unlock()
	w, known := g.windows.Get(from)
	if !known {
		if !h.pass.admits(g.crew, author) {
			return DropForeign
		}
		w = new(replay.Window)
		g.windows.Add(from, w)
	}
	if !w.Admit(h.counter) {
		return DropReplay
	}
	return kept
}

// blames reports whether a neighbour is at fault for what a gate said of its envelope. Every
// honest one keeps a gate too. But it may have restarted, and not know a replay.
func blames(drop Drop) bool { return drop != kept && drop != DropReplay }
