package catalog

import (
	"maps"
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// MaxSuperseded is how many superseded messages are remembered. The oldest goes.
const MaxSuperseded = 4096

// Version is one version of a keyed value.
type Version struct {
	*Entry
	Number uint64
}

// Beats reports whether v replaces other: by its number, and then by its ID.
func (v Version) Beats(other Version) bool {
	if v.Number != other.Number {
		return v.Number > other.Number
	}
	return slices.Compare(v.ID[:], other.ID[:]) > 0
}

// Newest returns the stored version of a key.
func (g *Group) Newest(key string) (Version, bool) {
	v, ok := g.newest[key]
	return v, ok
}

func (g *Group) forgetRemovedVersions() {
	maps.DeleteFunc(g.newest, func(_ string, v Version) bool { return !v.stored })
}

// Superseded is what is remembered of a message that a newer version replaced,
// so that it is not requested again.
type Superseded struct {
	Version
	key     string
	holders []transport.PeerID // those that had acked it, or have since
}

// Replacement returns the version that is stored in its place, or nil.
func (s *Superseded) Replacement() *Entry {
	if s.Set.Group.Left {
		return nil
	}
	return s.Set.Group.newest[s.key].Entry
}

// NoteAck records a late ack.
func (s *Superseded) NoteAck(name transport.PeerID) {
	if !slices.Contains(s.holders, name) && s.Set.Group.Allows(name) {
		s.holders = append(slices.Clip(s.holders), name)
	}
}

// Supersede forgets a version that is in no set, and remembers that a newer one of key replaced it.
func (c *Catalog) Supersede(v Version, key string) *Superseded {
	old := &Superseded{v, key, c.Holders(v.Entry)}
	c.Discard(v.Entry)
	c.superseded.Add(v.ID.Short(), old)
	return old
}

// FindSuperseded returns what is remembered of a superseded message.
func (c *Catalog) FindSuperseded(id wire.ShortID) (*Superseded, bool) {
	s, ok := c.superseded.Peek(id)
	return s, ok && s.Replacement() != nil
}

// HoldersSince lists the peers that have acked s, or a newer version that is superseded too.
func (c *Catalog) HoldersSince(s *Superseded) (names []transport.PeerID) {
	for _, other := range c.superseded.Values() {
		if other.Set.Group == s.Set.Group && other.key == s.key && !s.Beats(other.Version) {
			names = append(names, other.holders...)
		}
	}
	return names
}
