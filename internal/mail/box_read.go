package mail

import (
	"time"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// turnLength is how long a member may take to use its turn to fill the log.
const turnLength = 10 * time.Second

// list also hands out the turn. It goes to a member that has now seen the whole log and
// is sure to have something left, or is overdue. So each item is uploaded once, however many hold it.
func (b *Box) list(now time.Duration, c *Conversation, req wire.List) (wire.Listing, error) {
	l := wire.Listing{Status: b.status()}
	for lane, after := range req.After {
		room := wire.MaxPage - len(l.Entries)
		rows, err := b.log.List(wire.Lane(lane), after, room+1)
		if err != nil {
			return l, err
		}
		for _, row := range rows[:min(room, len(rows))] {
			l.Entries = append(l.Entries, row.Entry)
		}
		if l.More = len(rows) > room; l.More {
			return l, nil
		}
	}
	c.listed = true
	if l.Turn = req.Brings > uint64(len(l.Entries)) && (b.filler == nil || now >= b.fillerUntil); l.Turn {
		b.filler, b.fillerUntil = c, now+turnLength
	}
	return l, nil
}

func (b *Box) endTurn(c *Conversation) {
	if b.filler == c {
		b.filler = nil
	}
}

// fetch reads as many items as fit a frame.
func (b *Box) fetch(seqs []wire.Seq) (wire.Fetched, error) {
	f, load := wire.Fetched{Status: b.status()}, 0
	for _, seq := range seqs {
		it, ok, err := b.log.Get(seq)
		if err != nil {
			return f, err
		}
		if ok {
			if load += it.Size(); load > wire.MaxLoad {
				break
			}
			f.Items = append(f.Items, it)
		}
		f.Answered++
	}
	return f, nil
}

func (b *Box) readNotes(after wire.Seq) (wire.NotesRead, error) {
	rows, err := b.log.List(wire.Notes, after, wire.MaxPage)
	if err != nil {
		return wire.NotesRead{}, err
	}
	seqs := make([]wire.Seq, len(rows))
	for i, row := range rows {
		seqs[i] = row.Seq
	}
	f, err := b.fetch(seqs)
	if f.Answered > 0 {
		after = seqs[f.Answered-1]
	}
	return wire.NotesRead{Status: f.Status, Items: f.Items, Next: after, More: f.Answered < len(rows) || len(rows) == wire.MaxPage}, err
}

// lastNotes returns what is now under the IDs of a conversation's notes. They are only a
// courtesy, so those that cannot be read are left out.
func (b *Box) lastNotes(c *Conversation) []wire.Item {
	var seqs []wire.Seq
	for _, id := range c.notes {
		rows, _ := b.log.InSlot(wire.Notes, id)
		for _, row := range rows {
			seqs = append(seqs, row.Seq)
		}
	}
	f, _ := b.fetch(seqs)
	return f.Items
}
