package crew

import (
	"cmp"
	"iter"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// switchingStore is a store with the records of a move, while they have yet to be committed.
type switchingStore struct {
	mvds.Store
	unsaved []mvds.Record // beyond all that are stored
}

func (s *switchingStore) add(records []mvds.Record) { s.unsaved = append(s.unsaved, records...) }

// complete returns a batch with the move's records, and with those that ended the old operation.
// They go in every commit, until one succeeds.
func (s *switchingStore) complete(batch, ended mvds.Batch) mvds.Batch {
	if len(s.unsaved) > 0 {
		batch.Add = slices.Concat(s.unsaved, ended.Add, batch.Add)
		batch.Hold, batch.Drop = slices.Concat(ended.Hold, batch.Hold), slices.Concat(ended.Drop, batch.Drop)
		slices.SortFunc(batch.Add, func(a, b mvds.Record) int { return cmp.Compare(a.Seq, b.Seq) })
	}
	return batch
}

func (s *switchingStore) commitEnded(err error) {
	if err == nil {
		s.unsaved = nil
	}
}

func (s *switchingStore) Get(seq mvds.Seq) (mvds.Record, error) {
	if i, ok := slices.BinarySearchFunc(s.unsaved, seq, func(r mvds.Record, seq mvds.Seq) int { return cmp.Compare(r.Seq, seq) }); ok {
		return s.unsaved[i], nil
	}
	return s.Store.Get(seq)
}

func (s *switchingStore) Scan(after mvds.Seq) iter.Seq2[mvds.Record, error] {
	return func(yield func(mvds.Record, error) bool) {
		last := after // A commit that is running may have stored them already.
		for r, err := range s.Store.Scan(after) {
			if last = r.Seq; !yield(r, err) || err != nil {
				return
			}
		}
		each(slices.DeleteFunc(slices.Clone(s.unsaved), func(r mvds.Record) bool { return r.Seq <= last }))(yield)
	}
}

func each(records []mvds.Record) iter.Seq2[mvds.Record, error] {
	return func(yield func(mvds.Record, error) bool) {
		for _, r := range records {
			if !yield(r, nil) {
				return
			}
		}
	}
}

// Store returns a store whose Scan yields only the operation's records.
func (o Operation) Store(all mvds.Store) mvds.Store { return operationStore{all, o} }

type operationStore struct {
	mvds.Store
	of Operation
}

func (s operationStore) Scan(after mvds.Seq) iter.Seq2[mvds.Record, error] {
	return func(yield func(mvds.Record, error) bool) {
		for r, err := range s.Store.Scan(max(after, s.of.After)) {
			if err == nil && s.of.Last != 0 && r.Seq > s.of.Last || !yield(r, err) {
				return
			}
		}
	}
}
