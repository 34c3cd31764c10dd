package mail

import (
	"cmp"
	"slices"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// edit is a change to a log that is not yet committed. It has the rules of what is kept.
type edit struct {
	log  Log
	head Head
	news bool // a message has been added
}

// put adds items, and makes room for them among the earlier ones.
func (e *edit) put(items []wire.Item, quota int64) error {
	earlier := e.head.mark().Last
	for _, it := range items {
		if err := e.add(it); err != nil {
			return err
		}
	}
	return e.evict(quota, earlier)
}

// add stores an item, unless it or a higher version is there. Messages of one key and
// version stay side by side, since only a member can tell which of them wins.
func (e *edit) add(it wire.Item) error {
	rivals, err := e.log.InSlot(it.Lane, it.Slot())
	if err != nil {
		return err
	}
	isNote := it.Lane == wire.Notes
	if slices.ContainsFunc(rivals, func(r Row) bool { return r.Version > it.Version || r.ID == it.ID && !isNote }) {
		return nil
	}
	for _, r := range rivals {
		if r.Version < it.Version || isNote {
			if err := e.drop(r); err != nil {
				return err
			}
		}
	}
	e.head.Bytes, e.news = e.head.Bytes+int64(it.Size()), e.news || !isNote
	return e.log.Add(e.head.nextSeq(), it)
}

func (e *edit) drop(r Row) error {
	e.head.Bytes = max(e.head.Bytes-int64(r.Size), 0)
	return e.log.Drop(r.Seq)
}

// evictionOrder spares what is current however old it is: without a profile, nothing
// that its member wrote can be checked.
var evictionOrder = [][]wire.Lane{{wire.Plain, wire.Bulk}, {wire.Notes}, {wire.Keyed}}

// evict drops the oldest items, none beyond a Seq, until the rest fit a quota.
func (e *edit) evict(quota int64, through wire.Seq) error {
	for _, lanes := range evictionOrder {
		for e.head.Bytes > quota {
			first, err := e.firstOfEach(lanes, through)
			if err != nil {
				return err
			}
			if len(first) == 0 {
				break
			}
			oldest := slices.MinFunc(first, func(a, b Row) int { return cmp.Compare(a.Seq, b.Seq) })
			if err := e.drop(oldest); err != nil {
				return err
			}
			if oldest.Lane == wire.Plain || oldest.Lane == wire.Bulk {
				e.head.Floor = oldest.Version
			}
		}
	}
	return nil
}

func (e *edit) firstOfEach(lanes []wire.Lane, through wire.Seq) (first []Row, _ error) {
	for _, lane := range lanes {
		rows, err := e.log.List(lane, 0, 1)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 && rows[0].Seq <= through {
			first = append(first, rows[0])
		}
	}
	return first, nil
}
