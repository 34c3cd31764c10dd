package exchange

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Config describes an [Exchange].
type Config struct {
	Catalog     *catalog.Catalog
	Owner       Owner
	Media       []transport.Medium // a link is named by its place in this list
	Rand        *rand.Rand
	Retry       time.Duration // the least wait for a reply
	Interactive bool          // the RFC's interactive mode: offer a message before sending it
}

// Exchange holds the sessions of every link, and does what spans them.
type Exchange struct {
	*env
	links     []*linkSessions
	sessions  []*Session // of all links, in the order that they began
	routes    routes
	demotions []demotion // that are not yet due
}

// linkSessions is a link with its sessions: one if it is shared, and otherwise
// one for each peer.
type linkSessions struct {
	*link
	assemblies *assemblies
	sessions   []*Session
	byPeer     map[transport.PeerID]*Session // if it is not shared
	lastPulled int
}

// New returns an exchange that will make offers to the groups' listed peers.
func New(cfg Config) *Exchange {
	x := &Exchange{env: &env{catalog: cfg.Catalog, owner: cfg.Owner, rand: cfg.Rand, retry: cfg.Retry, interactive: cfg.Interactive}}
	for _, medium := range cfg.Media {
		x.addLink(medium)
	}
	return x
}

func (x *Exchange) addLink(medium transport.Medium) {
	l := &linkSessions{link: newLink(x.env, len(x.links), medium), byPeer: map[transport.PeerID]*Session{}}
	l.assemblies, x.links = newAssemblies(l.link), append(x.links, l)
	if l.shared {
		x.addSession(l, "")
	}
	for _, g := range x.catalog.Groups() {
		for _, p := range x.listed(g) {
			s := x.session(l, p)
			s.offers.schedule(s.neighbours.addListed(p), 0)
		}
	}
}

// listed returns the other peers that a group lists.
func (x *Exchange) listed(g *catalog.Group) (peers []*catalog.Peer) {
	for _, name := range g.Peers {
		if p := x.catalog.AddPeer(name, math.MaxInt); p != x.catalog.Self() {
			peers = append(peers, p)
		}
	}
	return peers
}

// session returns the session in which a link reaches p, and begins it if need be.
func (x *Exchange) session(l *linkSessions, p *catalog.Peer) *Session {
	if l.shared {
		return l.sessions[0]
	}
	if s := l.byPeer[p.Name]; s != nil {
		return s
	}
	return x.addSession(l, p.Name)
}

func (x *Exchange) addSession(l *linkSessions, to transport.PeerID) *Session {
	s := newSession(l.link, to, &x.routes, l.assemblies)
	l.sessions, x.sessions, l.byPeer[to] = append(l.sessions, s), append(x.sessions, s), s
	return s
}

// Advance sets the time.
func (x *Exchange) Advance(now time.Duration) {
	x.now = now
	x.demoteDue()
}

// Now returns the time last given to Advance.
func (x *Exchange) Now() time.Duration { return x.now }

// Poll calls pull for each link that may have something new to send, and
// returns when to poll again.
func (x *Exchange) Poll(pull func(link int)) (wake time.Duration) {
	wake = pacing.Never
	for _, l := range x.links {
		if l.takeWake() {
			pull(l.id)
		}
		wake = min(wake, l.wakeAt)
	}
	return wake
}

// SetBeat says how often peers are expected to speak on a link.
func (x *Exchange) SetBeat(link int, beat time.Duration) { x.links[link].setBeat(beat) }

// Hear takes evidence from outside any frame that a peer is present.
func (x *Exchange) Hear(link int, name transport.PeerID, d Distance) {
	if p := x.catalog.Admit(name, catalog.MaxHearsay); p != nil {
		s := x.session(x.links[link], p)
		s.hear(s.neighbours.add(p), d, false)
	}
}

// PeerUp says that a peer can be reached anew. The name is empty if a shared
// link does not know who has come.
func (x *Exchange) PeerUp(link int, name transport.PeerID) {
	l := x.links[link]
	p := x.catalog.Admit(name, catalog.MaxPeers)
	if p != nil {
		s := x.session(l, p)
		s.hear(s.neighbours.add(p), Neighbour, true)
	}
	if l.shared && !l.multihop {
		s := l.sessions[0]
		if p == nil {
			s.restartListed()
		}
		s.hello.ask()
	}
}

// Defer has a link pull no backlog for a while.
func (x *Exchange) Defer(link int, wait time.Duration) {
	for _, s := range x.links[link].sessions {
		s.backlogPulls.deferFor(wait)
	}
}

// CheckSize returns an error if m is too large for every link. Only a radio has a limit.
func (x *Exchange) CheckSize(m wire.Message, live bool) error {
	switch {
	case len(x.links) == 0 || slices.ContainsFunc(x.links, func(l *linkSessions) bool { return l.takes(m, live) }):
		return nil
	case live:
		return fmt.Errorf("a live message of %d bytes does not fit a radio's frame of %d, and there is no other link", len(m.Body), transport.RadioFrame)
	}
	return fmt.Errorf("a body of %d bytes is too large for a radio, which carries %d, and there is no other link", len(m.Body), wire.MaxRadioBody(m.Timestamp))
}

// Drops returns the counts so far.
func (x *Exchange) Drops() Drops { return x.drops }

// Pending returns how many messages the neighbour furthest behind lacks.
func (x *Exchange) Pending() (most int) {
	for _, s := range x.sessions {
		for _, c := range s.neighbours.contacts {
			if c.near(x.now) {
				most = max(most, s.backlog(c.Peer))
			}
		}
	}
	return most
}
