package node

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// readPage is how many records are read at a time.
const readPage = 512

// readRecords returns the records at the given places, of which there must be some.
// One that is gone, because it was damaged and has been replaced, is zero.
func readRecords(store mvds.Store, seqs []mvds.Seq) ([]mvds.Record, error) {
	// Neighbours in time are mostly neighbours in the store, where a scan costs
	// far less than a query for each.
	first, last := slices.Min(seqs), slices.Max(seqs)
	scanned := map[mvds.Seq]mvds.Record{}
	if last-first < 4*mvds.Seq(len(seqs)) {
		for r, err := range store.Scan(first - 1) {
			if err != nil {
				return nil, err
			}
			if r.Class != mvds.Bulk {
				scanned[r.Seq] = r
			}
			if r.Seq >= last {
				break
			}
		}
	}
	records := make([]mvds.Record, len(seqs))
	for i, seq := range seqs {
		r, ok := scanned[seq]
		if !ok {
			var err error
			if r, err = store.Get(seq); err != nil && !errors.Is(err, mvds.ErrNotFound) {
				return nil, err
			}
		}
		records[i] = r
	}
	return records, nil
}

// place returns the place in the store that a cursor stands for.
func (n *Node) place(c Cursor) mvds.Seq { return cmp.Or(mvds.Seq(c), n.operation().entry.After) }

// follow yields what read makes of the records beyond a cursor, and then of each new one.
func follow[T any](ctx context.Context, n *Node, after Cursor, read func(mvds.Record) (T, bool)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		waiting, cancel := either(ctx, n.ended)
		defer cancel()
		readEach(ctx, n, n.driver.Follow(waiting, n.place(after)), read)(yield)
	}
}

// readEach yields what read makes of each record that it accepts. An error ends it.
func readEach[T any](ctx context.Context, n *Node, records iter.Seq2[mvds.Record, error], read func(mvds.Record) (T, bool)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for r, err := range records {
			if err != nil {
				var none T
				yield(none, n.explain(ctx, err))
				return
			}
			if item, ok := read(r); ok && !yield(item, nil) {
				return
			}
		}
	}
}

// plain reports whether a record could be a text or a payload.
func plain(r mvds.Record) bool { return r.Seq != 0 && r.Class == mvds.Normal && r.Key == "" }
