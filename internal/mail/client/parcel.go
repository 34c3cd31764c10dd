package client

import "github.com/posse-mesh/posse/internal/mail/wire"

// parcel is a [wire.Put] that is being made up, and what is in it.
type parcel struct {
	limit, load int
	items       []wire.Item

	messages []*entry
	notes    []note
	inTurn   bool // it uses our turn to fill the hub
}

// fits reports whether there is room for an item of a size.
func (p *parcel) fits(size int) bool { return p.load+size <= p.limit }

func (p *parcel) add(it wire.Item) { p.items, p.load = append(p.items, it), p.load+it.Size() }
