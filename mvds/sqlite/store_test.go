package sqlite

import (
	"bytes"
	"database/sql"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/sqlfile"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/mvds/storetest"
	"github.com/posse-mesh/posse/transport"
)

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "mvds.db") }

func open(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// records returns n records with bodies of size bytes, starting at first.
func records(first mvds.Seq, n, size int) []mvds.Record {
	rs := make([]mvds.Record, n)
	for i := range rs {
		seq := first + mvds.Seq(i)
		m := mvds.Message{Timestamp: int64(seq), Body: bytes.Repeat([]byte{byte(seq)}, size)}
		rs[i] = mvds.Record{Seq: seq, ID: m.ID(), Message: m}
	}
	return rs
}

func all(t testing.TB, s *Store) (rs []mvds.Record) {
	t.Helper()
	for r, err := range s.Scan(0) {
		require.NoError(t, err)
		rs = append(rs, r)
	}
	return rs
}

func TestContract(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) (mvds.Store, func() mvds.Store) {
		path := tempPath(t)
		s := open(t, path)
		return s, func() mvds.Store {
			require.NoError(t, s.Close())
			s = open(t, path)
			return s
		}
	})
}

func TestReadsDoNotWaitForACommit(t *testing.T) {
	t.Parallel()
	s := open(t, tempPath(t))
	old := records(1, 1, 10)
	require.NoError(t, s.Commit(mvds.Batch{Add: old}))

	// More than the cache holds, so that it has begun to reach the disk.
	large := records(2, 50, mvds.MaxBody)
	require.NoError(t, sqlfile.Transact(t.Context(), s.writer, func(tx *sql.Tx) error {
		err := s.write(tx, mvds.Batch{Add: large, Drop: []mvds.Seq{1}})
		assert.Equal(t, old, all(t, s))
		return err
	}))
	assert.Equal(t, large, all(t, s))
}

func TestRefusedBatchChangesNothing(t *testing.T) {
	t.Parallel()
	s := open(t, tempPath(t))
	old := records(1, 1, 10)
	require.NoError(t, s.Commit(mvds.Batch{Add: old}))
	require.Error(t, s.Commit(mvds.Batch{Add: append(records(2, 1, 10), old...), Drop: []mvds.Seq{1}}))
	assert.Equal(t, old, all(t, s))
}

func TestADamagedRecordHidesNoOther(t *testing.T) {
	t.Parallel()
	s := open(t, tempPath(t))
	require.NoError(t, s.Commit(mvds.Batch{Add: records(1, 3, 10)}))
	_, err := s.writer.Exec(`UPDATE messages SET id = x'00' WHERE seq = 2`)
	require.NoError(t, err)

	want := records(1, 3, 10)
	want[1].ID = mvds.ID{}
	assert.Equal(t, want, all(t, s))
}

func FuzzSplitPeers(f *testing.F) {
	f.Add(joinPeers([]transport.PeerID{"ana", "", "\x00\xff"}))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0x0f})
	f.Fuzz(func(t *testing.T, b []byte) {
		peers := splitPeers(b)
		assert.Equal(t, peers, splitPeers(joinPeers(peers)))
	})
}

// BenchmarkCommit stores 200-byte messages as a sender does: each commit adds
// a batch, and gives the batch before it a holder.
func BenchmarkCommit(b *testing.B) {
	for _, size := range []int{1, 100, 2000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			s := open(b, tempPath(b))
			batch := mvds.Batch{Add: records(1, size, 200), Hold: make([]mvds.Holding, size)}
			holders := []transport.PeerID{"ana"}
			for b.Loop() {
				for i := range batch.Add {
					batch.Hold[i] = mvds.Holding{Seq: batch.Add[i].Seq, Holders: holders}
					batch.Add[i].Seq += mvds.Seq(size)
				}
				require.NoError(b, s.Commit(batch))
			}
			b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "msg/s")
		})
	}
}

func BenchmarkScan(b *testing.B) {
	const n = 100_000
	s := open(b, tempPath(b))
	for first := mvds.Seq(1); first < n; first += 1000 {
		require.NoError(b, s.Commit(mvds.Batch{Add: records(first, 1000, 200)}))
	}
	for b.Loop() {
		for _, err := range s.Scan(0) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.N*n)/b.Elapsed().Seconds(), "msg/s")
}
