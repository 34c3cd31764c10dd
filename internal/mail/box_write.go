package mail

import (
	"slices"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// maxParting caps the notes that the others are sent when a member goes. A member puts
// its own first.
const maxParting = 4

type put struct {
	from  *Conversation
	items []wire.Item
}

func (p put) load() (n int) {
	for _, it := range p.items {
		n += it.Size()
	}
	return n
}

// store commits what members have put, and only then confirms it.
func (b *Box) store(puts []put) error {
	if len(puts) == 0 {
		return nil
	}
	kept, news := make([]bool, len(puts)), false
	err := b.update(func(e *edit) (err error) {
		for i, p := range puts {
			if p.load() <= b.limit() {
				if kept[i], err = e.put(p.items); err != nil {
					return err
				}
			}
		}
		news = e.news
		return nil
	})
	for i, p := range puts {
		b.endTurn(p.from)
		p.from.remember(p.items)
		p.from.peer.Send(wire.Stored{Status: b.status(), OK: err == nil && kept[i]}.Reply(), false)
	}
	if err == nil && news {
		b.announce()
	}
	return err
}

func (c *Conversation) remember(items []wire.Item) {
	for _, it := range items {
		if it.Lane == wire.Notes && len(c.notes) < maxParting && !slices.Contains(c.notes, it.ID) {
			c.notes = append(c.notes, it.ID)
		}
	}
}

func (b *Box) announce() {
	for _, c := range b.conversations {
		if c.listed {
			c.listed = false
			c.peer.Send(wire.News{}.Reply(), false)
		}
	}
}

func (b *Box) update(change func(*edit) error) error {
	e := &edit{log: b.log, head: b.head.inEpoch(b.epoch), quota: b.quota}
	err := b.log.Update(func() error {
		if err := change(e); err != nil {
			return err
		}
		return b.log.SetHead(e.head)
	})
	if err == nil {
		b.head = e.head
	}
	return err
}
