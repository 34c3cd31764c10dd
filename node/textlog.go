package node

import (
	"cmp"
	"slices"
	"sync"
	"time"
	"unique"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// textLog puts the texts of a store in the order in which they were written,
// which is not the order of arrival: history comes newest first. It keeps 40
// bytes for each, and catches up with the store only when it is read.
//
// A text with no date, or with one in the future, goes after all that arrived
// before it. So its author's clock can neither bury it, nor make it hide later ones.
type textLog struct {
	store mvds.Store
	read  func(mvds.Record) (crew.Text, bool)
	basis func() logBasis

	mu      sync.Mutex
	entries []logEntry
	cursor  mvds.Seq
	latest  int64 // the highest second of any entry
	// The last reading was at readAt on the monotonic clock, and went by readOn.
	readAt time.Time
	readOn logBasis
}

// logBasis is what the log depends on, besides the store.
type logBasis struct {
	date    time.Time // zero if unknown
	damaged int       // messages, which are left out
}

type logEntry struct {
	seq    mvds.Seq
	id     idStart
	second int64
	author unique.Handle[string]
	count  uint64 // orders one author's texts
}

// idStart is enough of an ID to find a text by.
type idStart [8]byte

// places returns where in the store the selected texts are.
func (l *textLog) places(pick selection) ([]mvds.Seq, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return nil, err
	}
	picked, err := pick(l.entries)
	seqs := make([]mvds.Seq, len(picked))
	for i, e := range picked {
		seqs[i] = e.seq
	}
	return seqs, err
}

func (l *textLog) catchUp() error {
	// If our own clock has been set, what seemed to be in the future may not have been.
	basis, now := l.basis(), time.Now()
	clockSet := !basis.date.IsZero() && basis.date.Sub(l.dateAt(now)).Abs() > time.Minute
	if clockSet || basis.damaged != l.readOn.damaged {
		l.entries, l.cursor, l.latest, l.readOn = nil, 0, 0, logBasis{}
	}
	absentAt := l.readOn.date
	l.readAt, l.readOn = now, basis
	defer l.sortFrom(len(l.entries))
	for r, err := range l.store.Scan(l.cursor) {
		if err != nil {
			return err
		}
		if t, ok := l.read(r); ok {
			l.entries = append(l.entries, logEntry{r.Seq, idStart(r.ID[:]), l.second(t.Time, absentAt), unique.Make(t.FromID), t.Count})
		}
		l.cursor = r.Seq
	}
	return nil
}

// dateAt carries the date of the last reading on to a time on the monotonic clock.
func (l *textLog) dateAt(t time.Time) time.Time { return l.readOn.date.Add(t.Sub(l.readAt)) }

// second returns where to place the next text to arrive, given its date and a time
// before it arrived, either of which may be zero.
func (l *textLog) second(written, absentAt time.Time) int64 {
	known, now := !l.readOn.date.IsZero(), l.dateAt(time.Now())
	switch {
	case written.IsZero() || known && written.Sub(now) > time.Minute:
		l.latest = max(l.latest, absentAt.Unix())
		return l.latest
	case known && written.After(now):
		written = now
	}
	l.latest = max(l.latest, written.Unix())
	return written.Unix()
}

// sortFrom restores the order after entries were appended to the first sorted.
func (l *textLog) sortFrom(sorted int) {
	if sorted == len(l.entries) {
		return
	}
	bySecond := func(a, b logEntry) int { return cmp.Compare(a.second, b.second) }
	start, _ := slices.BinarySearchFunc(l.entries[:sorted], slices.MinFunc(l.entries[sorted:], bySecond), bySecond)
	rest := l.entries[start:]
	slices.SortFunc(rest, func(a, b logEntry) int { return cmp.Or(bySecond(a, b), bySeq(a, b)) })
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

// textLogs has a log for each user who has read an operation.
type textLogs struct {
	mu     sync.Mutex
	byUser map[crew.User]*textLog
}

// maxTextLogs is how many are kept. Past it, all are dropped, and each is made again when next read.
const maxTextLogs = 300

// log returns the user's log of the current operation.
func (u user) log() *textLog {
	o := u.node.operation()
	o.logs.mu.Lock()
	defer o.logs.mu.Unlock()
	if o.logs.byUser[u.as] == nil {
		if len(o.logs.byUser) >= maxTextLogs {
			clear(o.logs.byUser)
		}
		o.logs.byUser[u.as] = &textLog{store: o.records, read: u.bareText, basis: u.node.logBasis}
	}
	return o.logs.byUser[u.as]
}

func (n *Node) logBasis() (b logBasis) {
	n.driver.Do(func() { b = logBasis{n.member.Date(), n.member.Stats().Damaged} })
	return b
}
