package mail

import (
	"cmp"
	"slices"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// edit is a change to a log that is not yet committed. It has the rules of what is kept.
type edit struct {
	log   Log
	head  Head
	quota int64

	news    bool     // a message has been added
	evicted wire.Seq // the highest
}

// put adds items, and reports whether there was room for them all. A log that is over its
// quota only stays as large as it is: the rest is for [Box.Trim].
func (e *edit) put(items []wire.Item) (kept bool, _ error) {
	earlier, size := e.head.mark().Last, max(e.quota, e.head.Bytes)
	for _, it := range items {
		if err := e.add(it); err != nil {
			return false, err
		}
	}
	err := e.evictTo(size)
	return e.evicted <= earlier, err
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

// evictTo drops the oldest items until the rest fit a size.
func (e *edit) evictTo(size int64) error {
	for _, lanes := range evictionOrder {
		for e.head.Bytes > size {
			first, err := e.firstOfEach(lanes)
			if err != nil {
				return err
			}
			if len(first) == 0 {
				break
			}
			if err := e.evict(slices.MinFunc(first, func(a, b Row) int { return cmp.Compare(a.Seq, b.Seq) })); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *edit) evict(r Row) error {
	if r.Lane == wire.Plain || r.Lane == wire.Bulk {
		e.head.Floor = r.Version
	}
	e.head.Floor, e.head.FullAt, e.evicted = max(e.head.Floor, 1), e.quota, max(e.evicted, r.Seq)
	return e.drop(r)
}

func (e *edit) firstOfEach(lanes []wire.Lane) (first []Row, _ error) {
	for _, lane := range lanes {
		rows, err := e.log.List(lane, 0, 1)
		if err != nil {
			return nil, err
		}
		first = append(first, rows...)
	}
	return first, nil
}
