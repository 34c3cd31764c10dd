package catalog

import (
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// index finds entries by short ID. Those that share one form a linked list.
type index map[wire.ShortID]*Entry

func (x index) add(e *Entry) {
	short := e.ID.Short()
	e.collision, x[short] = x[short], e
}

func (x index) remove(e *Entry) {
	short := e.ID.Short()
	head := x[short]
	for next := &head; *next != nil; next = &(*next).collision {
		if *next == e {
			*next = e.collision
			break
		}
	}
	if head == nil {
		delete(x, short)
	} else {
		x[short] = head
	}
}

// Find returns the entry with an ID, whether or not it is stored yet, or nil.
func (c *Catalog) Find(id wire.ID) *Entry {
	e := c.index[id.Short()]
	for e != nil && e.ID != id {
		e = e.collision
	}
	return e
}

// FindShort is Find for a short ID. One that several entries share finds none.
func (c *Catalog) FindShort(id wire.ShortID) (e *Entry, ambiguous bool) {
	e = c.index[id]
	if e != nil && e.collision != nil {
		return nil, true
	}
	return e, false
}

// NewCache returns a table for facts about messages that have no entry. When it
// is full, the least recently used one goes. size must be positive.
func NewCache[V any](size int) *simplelru.LRU[wire.ShortID, V] {
	cache, err := simplelru.NewLRU[wire.ShortID, V](size, nil)
	if err != nil {
		panic(err)
	}
	return cache
}
