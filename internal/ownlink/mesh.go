package ownlink

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// Our tuning.
const (
	// maxPeers caps the carrier's peers. Past it, the one silent for longest goes,
	// and so a stranger goes before any member.
	maxPeers = 256
	// The wait between hellos doubles from the least to the most, and starts again at a change.
	leastHelloWait = 100 * time.Millisecond
	mostHelloWait  = 5 * time.Second
	// silence is how long a member may send nothing before it is taken to be gone.
	silence = 6 * mostHelloWait
)

// A mesh knows which peers of a point-to-point carrier are members, and whom each of
// them hears, so that every frame can reach all of them. It does no I/O and reads no clock.
type mesh struct {
	peers   []*peer
	helloAt time.Time // of the last round
	wait    time.Duration
	listed  tag // where the last hellos left off in our list of neighbours
}

// A peer is whoever has one name on the carrier.
type peer struct {
	addr       transport.PeerID
	introduced bool      // by the carrier, so it is greeted whether or not it answers
	heardAt    time.Time // when a member's envelope last came from it

	// These are from its hellos.
	tag   tag
	up    bool    // it hears us, and so is a neighbour
	hears tagList // its neighbours
}

// A hello is the data of one, and whom it is for.
type hello struct {
	to   transport.PeerID
	data []byte
}

func (m *mesh) find(addr transport.PeerID) *peer {
	if i := slices.IndexFunc(m.peers, func(p *peer) bool { return p.addr == addr }); i >= 0 {
		return m.peers[i]
	}
	if len(m.peers) == maxPeers {
		i := slices.Index(m.peers, slices.MinFunc(m.peers, func(a, b *peer) int { return a.heardAt.Compare(b.heardAt) }))
		m.peers = slices.Delete(m.peers, i, i+1)
	}
	p := &peer{addr: addr}
	m.peers, m.wait = append(m.peers, p), leastHelloWait
	return p
}

// introduce takes the carrier's word that a peer can be reached anew, and reports
// whether it is a neighbour already.
func (m *mesh) introduce(addr transport.PeerID) bool {
	p := m.find(addr)
	p.introduced, m.wait = true, leastHelloWait
	return p.up
}

// afresh returns a mesh that knows only whom the carrier has introduced. That of nil is nil.
func (m *mesh) afresh() *mesh {
	if m == nil {
		return nil
	}
	fresh := new(mesh)
	for _, p := range m.peers {
		if p.introduced {
			fresh.introduce(p.addr)
		}
	}
	return fresh
}

// hearHello takes a hello, and reports whether it makes a new neighbour of its author.
func (m *mesh) hearHello(addr transport.PeerID, author, self tag, data []byte, now time.Time) (met bool) {
	tags := decodeTags(data)
	p, up := m.find(addr), len(tags) > 0 && tags[0] == self
	changed := p.tag != author || p.up != up
	if changed {
		m.wait, p.hears = leastHelloWait, nil
	}
	p.heardAt, p.tag, p.up = now, author, up
	if up {
		p.hears = p.hears.with(tags[1:])
	}
	return changed && up
}

// hearFrame takes any other envelope, and returns the neighbours to pass it on to:
// those that do not get it from its author.
func (m *mesh) hearFrame(addr transport.PeerID, author tag, now time.Time) (onward []transport.PeerID) {
	for _, p := range m.peers {
		if p.addr == addr {
			p.heardAt = now
		} else if p.up && p.tag != author && !slices.Contains(p.hears, author) {
			onward = append(onward, p.addr)
		}
	}
	return onward
}

func (m *mesh) neighbours() (addrs []transport.PeerID) {
	for _, p := range m.peers {
		if p.up {
			addrs = append(addrs, p.addr)
		}
	}
	return addrs
}

// heard returns the peers that have said hello and are not yet silent, whether or not they hear us.
func (m *mesh) heard() (addrs []transport.PeerID) {
	for _, p := range m.peers {
		if p.up || p.tag != 0 {
			addrs = append(addrs, p.addr)
		}
	}
	return addrs
}

// nextHellos returns when hellos is next due to return any.
func (m *mesh) nextHellos() time.Time { return m.helloAt.Add(m.wait) }

// hellos returns one for each peer, of at most room bytes, if they are due. A list of
// neighbours that is too long for one round goes on in the next.
func (m *mesh) hellos(now time.Time, room int) (all []hello) {
	if now.Before(m.nextHellos()) {
		return nil
	}
	m.helloAt, m.wait = now, min(max(2*m.wait, leastHelloWait), mostHelloWait)
	m.forgetSilent(now)
	var run []tag
	run, m.listed = m.list().run(m.listed, room/tagLen-1)
	for _, to := range m.peers {
		tags := []tag{to.tag}
		if to.up {
			tags = append(tags, run...)
		}
		all = append(all, hello{to.addr, encodeTags(tags)})
	}
	return all
}

func (m *mesh) list() tagList {
	list := tagList{firstTag, lastTag}
	for _, p := range m.peers {
		if p.up {
			list = append(list, p.tag)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func (m *mesh) forgetSilent(now time.Time) {
	m.peers = slices.DeleteFunc(m.peers, func(p *peer) bool {
		if now.Sub(p.heardAt) <= silence {
			return false
		}
		if p.up {
			m.wait = leastHelloWait
		}
		p.tag, p.up, p.hears = 0, false, nil
		return !p.introduced
	})
}
