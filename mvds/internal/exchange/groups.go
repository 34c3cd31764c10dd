package exchange

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Regroup is called when we have joined or left g, or its members have changed.
// old says who its members were.
func (x *Exchange) Regroup(g *catalog.Group, old catalog.GroupConfig) {
	listed, wasListed := map[transport.PeerID]bool{}, map[transport.PeerID]bool{}
	for _, g := range x.catalog.Groups() {
		for _, name := range g.Peers {
			listed[name] = true
		}
	}
	for _, name := range old.Peers {
		if wasListed[name] = true; !listed[name] {
			x.catalog.RemoveStranger(name)
		}
	}
	var peers []*catalog.Peer
	if !g.Left {
		peers = x.listed(g)
	}
	for _, l := range x.links {
		l.noteGroups()
		x.endForeignSessions(l, listed)
		for _, p := range peers {
			x.session(l, p).neighbours.addListed(p)
		}
	}
	for _, s := range x.sessions {
		s.neighbours.unlistOthers(listed)
		s.requests.forgetForeign()
		if g.Left {
			s.forgetLeft()
			continue
		}
		s.welcome(g, func(c *contact) bool { return !wasListed[c.Name] && (!old.Open || c.listed) && g.Allows(c.Name) })
		if g.Open && !old.Open {
			s.hello.ask()
		}
	}
}

// endForeignSessions ends the sessions with single peers who are in none of our groups.
func (x *Exchange) endForeignSessions(l *linkSessions, listed map[transport.PeerID]bool) {
	if l.shared || x.catalog.AnyOpen() {
		return
	}
	ended := func(s *Session) bool { return s.link == l.link && !listed[s.to] }
	for _, s := range l.sessions {
		if ended(s) {
			x.routes.remove(s.neighbours)
			delete(l.byPeer, s.to)
		}
	}
	// The lists are replaced, because a caller may be going through them.
	l.sessions, x.sessions = slices.DeleteFunc(slices.Clone(l.sessions), ended), slices.DeleteFunc(slices.Clone(x.sessions), ended)
}

// welcome starts to sync g with the contacts that are new to it. Our digest tells
// them to do the same, if they have been trying in vain.
func (s *Session) welcome(g *catalog.Group, isNew func(*contact) bool) {
	for _, c := range s.neighbours.contacts {
		if !isNew(c) || !c.present(s.now) {
			continue
		}
		s.restart(c, true)
		s.audit.resume()
		for _, set := range g.Sets() {
			if s.carries(set) {
				s.digests.announce(set, wire.Route{})
			}
		}
	}
}

// forgetLeft drops what the parts have of the groups that we have left, unless they
// do so as they send.
func (s *Session) forgetLeft() {
	s.newPulls.forgetLeft()
	s.backlogPulls.forgetLeft()
	s.legacy.forgetLeft()
	s.horizons.reset()
}
