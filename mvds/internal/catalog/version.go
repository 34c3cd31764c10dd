package catalog

import (
	"maps"
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/wire"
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
	ID    wire.ID
	group *Group
	key   string
}

// Replacement returns the version that is stored in its place.
func (s Superseded) Replacement() *Entry { return s.group.newest[s.key].Entry }

// Supersede forgets an entry that is in no set, and remembers that a newer
// version of key replaced it.
func (c *Catalog) Supersede(e *Entry, key string) Superseded {
	old := Superseded{e.ID, e.Set.Group, key}
	c.Discard(e)
	c.superseded.Add(e.ID.Short(), old)
	return old
}

// FindSuperseded returns what is remembered of a superseded message.
func (c *Catalog) FindSuperseded(id wire.ShortID) (Superseded, bool) {
	s, ok := c.superseded.Peek(id)
	return s, ok && s.Replacement() != nil
}
