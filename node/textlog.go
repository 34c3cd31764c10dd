package node

import (
	"cmp"
	"slices"
	"sync"
	"unique"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// textLog puts the texts of a store in the order in which they were written,
// which is not the order of arrival: history comes newest first. It keeps 32
// bytes for each, and catches up with the store only when it is read.
type textLog struct {
	mu      sync.Mutex
	entries []logEntry
	cursor  mvds.Seq
	second  int64 // of the last text read that had a date
}

type logEntry struct {
	seq    mvds.Seq
	second int64
	author unique.Handle[string]
	count  uint64 // orders one author's texts
}

// last returns the places of the last count texts, or of all if count is negative.
func (l *textLog) last(count int, store mvds.Store, read func(mvds.Record) (crew.Text, bool)) ([]mvds.Seq, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(store, read); err != nil {
		return nil, err
	}
	if count < 0 || count > len(l.entries) {
		count = len(l.entries)
	}
	seqs := make([]mvds.Seq, count)
	for i, e := range l.entries[len(l.entries)-count:] {
		seqs[i] = e.seq
	}
	return seqs, nil
}

func (l *textLog) catchUp(store mvds.Store, read func(mvds.Record) (crew.Text, bool)) error {
	defer l.sortFrom(len(l.entries))
	for r, err := range store.Scan(l.cursor) {
		if err != nil {
			return err
		}
		if t, ok := read(r); ok {
			// A text with no date stays after the one that was stored before it.
			if !t.Time.IsZero() {
				l.second = t.Time.Unix()
			}
			l.entries = append(l.entries, logEntry{r.Seq, l.second, unique.Make(t.From), t.Count})
		}
		l.cursor = r.Seq
	}
	return nil
}

// sortFrom restores the order after entries were appended to the first sorted.
func (l *textLog) sortFrom(sorted int) {
	if sorted == len(l.entries) {
		return
	}
	bySecond := func(a, b logEntry) int { return cmp.Compare(a.second, b.second) }
	start, _ := slices.BinarySearchFunc(l.entries[:sorted], slices.MinFunc(l.entries[sorted:], bySecond), bySecond)
	rest := l.entries[start:]
	slices.SortFunc(rest, func(a, b logEntry) int { return cmp.Or(bySecond(a, b), cmp.Compare(a.seq, b.seq)) })
	for len(rest) > 0 {
		end, _ := slices.BinarySearchFunc(rest, logEntry{second: rest[0].second + 1}, bySecond)
		orderByCount(rest[:end])
		rest = rest[end:]
	}
}

// orderByCount has each author's texts of one second swap places into the order
// in which they were written. Between authors, the order of arrival is kept.
func orderByCount(entries []logEntry) {
	if len(entries) < 2 {
		return
	}
	queues := map[unique.Handle[string]][]logEntry{}
	for _, e := range slices.SortedStableFunc(slices.Values(entries), func(a, b logEntry) int { return cmp.Compare(a.count, b.count) }) {
		queues[e.author] = append(queues[e.author], e)
	}
	for i, e := range entries {
		entries[i], queues[e.author] = queues[e.author][0], queues[e.author][1:]
	}
}

// readPage is how many records are read at a time.
const readPage = 512

// readRecords returns the records at the given places, of which there must be some.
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
			if r, err = store.Get(seq); err != nil {
				return nil, err
			}
		}
		records[i] = r
	}
	return records, nil
}
