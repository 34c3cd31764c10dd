// Package storetest checks that an implementation of [mvds.Store] keeps its
// contract. Nil and empty slices count as the same, except in a Batch's State.
package storetest

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Run runs the suite. For each subtest, open returns an empty store and a
// function that closes it and opens it again, as a restart would. For a store
// that does not outlast its process, that function is nil.
func Run(t *testing.T, open func(t *testing.T) (s mvds.Store, reopen func() mvds.Store)) {
	for _, c := range []struct {
		name string
		test func(*subject)
	}{
		{"starts empty", startsEmpty},
		{"keeps every field", keepsEveryField},
		{"replaces holders", replacesHolders},
		{"gives holders only to those named", holdsOnlyNamed},
		{"drops", drops},
		{"applies a batch in order", appliesInOrder},
		{"keeps state", keepsState},
		{"scans from a cursor", scansFromCursor},
		{"can be used during a scan", usableDuringScan},
		{"shows only whole batches", showsWholeBatches},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := &subject{t: t}
			s.Store, s.reopen = open(t)
			c.test(s)
		})
	}
}

type subject struct {
	mvds.Store
	t      *testing.T
	reopen func() mvds.Store
}

func (s *subject) commit(b mvds.Batch) {
	s.t.Helper()
	require.NoError(s.t, s.Commit(b))
}

func (s *subject) scan(after mvds.Seq) (all []mvds.Record) {
	s.t.Helper()
	for r, err := range s.Scan(after) {
		require.NoError(s.t, err)
		all = append(all, plain(r))
	}
	return all
}

// holds checks all that the store holds, before a restart and after one.
func (s *subject) holds(state map[string]string, want ...mvds.Record) {
	s.t.Helper()
	check := func(when string) {
		s.t.Helper()
		require.Equal(s.t, want, s.scan(0), "Scan, %s", when)
		for _, w := range want {
			r, err := s.Get(w.Seq)
			require.NoError(s.t, err, "Get, %s", when)
			require.Equal(s.t, w, plain(r), "Get, %s", when)
		}
		got, err := s.State()
		require.NoError(s.t, err)
		same := maps.EqualFunc(state, got, func(w string, g []byte) bool { return w == string(g) })
		require.True(s.t, same, "State, %s: want %q, got %q", when, state, got)
	}
	check("before a restart")
	if s.reopen != nil {
		s.Store = s.reopen()
		check("after a restart")
	}
}

func (s *subject) lacks(seqs ...mvds.Seq) {
	s.t.Helper()
	for _, seq := range seqs {
		_, err := s.Get(seq)
		assert.ErrorIs(s.t, err, mvds.ErrNotFound, "Get(%d)", seq)
	}
}

func plain(r mvds.Record) mvds.Record {
	if len(r.Body) == 0 {
		r.Body = nil
	}
	if len(r.Holders) == 0 {
		r.Holders = nil
	}
	return r
}

func record(seq mvds.Seq, holders ...transport.PeerID) mvds.Record {
	m := mvds.Message{Group: mvds.GroupID{7}, Timestamp: int64(seq), Body: strconv.AppendUint(nil, uint64(seq), 10)}
	return mvds.Record{Seq: seq, ID: m.ID(), Message: m, Holders: holders}
}

// records returns n records, with gaps between them.
func records(n mvds.Seq) (rs []mvds.Record) {
	for i := range n {
		rs = append(rs, record(1+3*i))
	}
	return rs
}

func startsEmpty(s *subject) {
	s.lacks(0, 1, math.MaxUint64)
	s.holds(nil)
	s.commit(mvds.Batch{})
	s.holds(nil)
}

func keepsEveryField(s *subject) {
	const binary = "\x00\xff'\x00"
	full := record(1, "zed", binary, "", transport.PeerID(bytes.Repeat([]byte("n"), 300)))
	full.Timestamp, full.Body = math.MinInt64, bytes.Repeat([]byte(binary), mvds.MaxBody/len(binary))
	full.ID = full.Message.ID()
	full.Verdict = mvds.Verdict{Class: mvds.Bulk, Key: binary, Version: math.MaxUint64, First: true, Author: binary + "a"}
	prompt := record(2)
	prompt.Verdict = mvds.Verdict{Class: mvds.Urgent, Key: "007", Prompt: true}
	bare := mvds.Record{Seq: 3, ID: mvds.Message{}.ID()}

	s.commit(mvds.Batch{Add: []mvds.Record{full, prompt, bare}})
	s.holds(nil, full, prompt, bare)
}

func replacesHolders(s *subject) {
	s.commit(mvds.Batch{Add: []mvds.Record{record(1, "a"), record(2, "a"), record(3), record(4, "a")}})
	s.commit(mvds.Batch{Hold: []mvds.Holding{
		{Seq: 1, Holders: []transport.PeerID{"c", "b"}},
		{Seq: 2},
		{Seq: 3, Holders: []transport.PeerID{"first"}},
		{Seq: 3, Holders: []transport.PeerID{"last"}},
		{Seq: 5, Holders: []transport.PeerID{"too early"}},
	}})
	s.lacks(5)
	s.commit(mvds.Batch{Add: []mvds.Record{record(5)}})
	s.holds(nil, record(1, "c", "b"), record(2), record(3, "last"), record(4, "a"), record(5))
}

func holdsOnlyNamed(s *subject) {
	s.commit(mvds.Batch{Add: []mvds.Record{record(1, "a"), record(2), record(3, "a"), record(4, "a"), record(5), record(6)}})
	b := []transport.PeerID{"b"}
	s.commit(mvds.Batch{Hold: []mvds.Holding{{Seq: 4, Holders: b}, {Seq: 6, Holders: b}, {Seq: 7, Holders: b}}})
	s.commit(mvds.Batch{Add: []mvds.Record{record(7)}})
	s.holds(nil, record(1, "a"), record(2), record(3, "a"), record(4, "b"), record(5), record(6, "b"), record(7))
}

func drops(s *subject) {
	s.commit(mvds.Batch{Add: []mvds.Record{record(1), record(2), record(3, "a")}})
	s.commit(mvds.Batch{Drop: []mvds.Seq{1, 3, 3, 99}})
	s.commit(mvds.Batch{Hold: []mvds.Holding{{Seq: 3, Holders: []transport.PeerID{"too late"}}}})
	s.holds(nil, record(2))
	s.lacks(1, 3, 99)

	// A caller that restarts no longer knows of 3, and may use it again.
	s.commit(mvds.Batch{Add: []mvds.Record{record(3)}})
	s.holds(nil, record(2), record(3))
}

func appliesInOrder(s *subject) {
	b := []transport.PeerID{"b"}
	s.commit(mvds.Batch{
		Add:  []mvds.Record{record(1, "a"), record(2)},
		Hold: []mvds.Holding{{Seq: 1, Holders: b}, {Seq: 2, Holders: b}},
		Drop: []mvds.Seq{2},
	})
	s.holds(nil, record(1, "b"))
}

func keepsState(s *subject) {
	s.commit(mvds.Batch{State: map[string][]byte{"kept": {1}, "changed": {2}, "deleted": {3}, "\x00\xff": {0}, "": {4}}})
	s.commit(mvds.Batch{State: map[string][]byte{"changed": {5}, "deleted": nil, "never set": nil, "empty": {}}})
	s.holds(map[string]string{"kept": "\x01", "changed": "\x05", "\x00\xff": "\x00", "": "\x04", "empty": ""})
}

func scansFromCursor(s *subject) {
	all := records(1100)
	s.commit(mvds.Batch{Add: slices.Clone(all)})
	assert.Equal(s.t, all, s.scan(0))
	assert.Equal(s.t, all[1091:], s.scan(all[1090].Seq), "from a record")
	assert.Equal(s.t, all[1091:], s.scan(all[1090].Seq+1), "from a gap")
	assert.Empty(s.t, s.scan(all[1099].Seq))
	assert.Empty(s.t, s.scan(math.MaxUint64))

	// A store that held on to something after each break would run out.
	for _, want := range all[1050:] {
		var got mvds.Record
		for got = range s.Scan(want.Seq - 1) {
			break
		}
		require.Equal(s.t, want, plain(got))
	}
}

func usableDuringScan(s *subject) {
	s.commit(mvds.Batch{Add: records(10)})
	for r, err := range s.Scan(0) {
		require.NoError(s.t, err)
		require.Equal(s.t, plain(r), s.scan(0)[0])
		s.commit(mvds.Batch{Drop: []mvds.Seq{r.Seq}})
		s.lacks(r.Seq)
	}
	s.holds(nil)
}

func showsWholeBatches(s *subject) {
	const batches, size = 20, 20
	all := records(batches * size)
	done := make(chan struct{})
	var reader sync.WaitGroup
	defer reader.Wait()
	defer close(done)
	reader.Go(func() {
		for batch := range slices.Chunk(all, size) {
			for _, err := s.Get(batch[0].Seq); err != nil; _, err = s.Get(batch[0].Seq) {
				assert.ErrorIs(s.t, err, mvds.ErrNotFound)
				select {
				case <-done:
					return
				default:
				}
			}
			_, err := s.Get(batch[size-1].Seq)
			assert.NoError(s.t, err, "a batch's first record shows without its last")
			state, err := s.State()
			assert.NoError(s.t, err)
			assert.Contains(s.t, state, batch[0].ID.String(), "a batch's first record shows without its state")
		}
	})
	for batch := range slices.Chunk(all, size) {
		s.commit(mvds.Batch{Add: batch, State: map[string][]byte{batch[0].ID.String(): {1}}})
	}
}
