package node

import (
	"cmp"
	"context"
	"iter"
	"time"
	"unique"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// Entry is one line of an operation's log.
type Entry struct {
	// Time is by its author's clock, or zero if that did not know the date.
	Time time.Time
	// Kind is "text", "call", "answer", "cancel", "marker", "shape" or "assignment". Later releases may add more.
	Kind string
	// To is empty for the whole crew. Text is for people to read.
	From, To, Text string
}

// Log lists, oldest first, the texts that we can read, the calls and their answers, and the edits of
// markers and shapes. An entry with no time, or one in the future, follows the one that reached us before it.
func (u user) Log(ctx context.Context) ([]Entry, error) {
	n := u.node
	var entries []Entry
	order := textLog{readAt: time.Now(), readOn: n.logBasis()}
	for r, err := range n.logRecords() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, n.explain(ctx, err)
		}
		var e crew.Entry
		var ok bool
		if n.driver.Do(func() { e, ok = u.as.Entry(r) }); ok {
			order.entries = append(order.entries, logEntry{
				seq: mvds.Seq(len(entries)), second: order.second(e.Time, time.Time{}), author: unique.Make(e.Sequence), count: e.Count,
			})
			entries = append(entries, Entry{e.Time, string(e.Kind), e.From, e.To, e.Text})
		}
	}
	order.sortFrom(0)
	var log []Entry
	for _, e := range order.entries {
		log = append(log, entries[e.seq])
	}
	return log, nil
}

// logRecords yields, in the order of arrival, the records that the log may tell of.
func (n *Node) logRecords() iter.Seq2[mvds.Record, error] {
	var calls []mvds.Record
	var stored mvds.Store
	n.driver.Do(func() { calls, stored = n.member.CallHistory(), n.operation().records })
	return func(yield func(mvds.Record, error) bool) {
		for r, err := range stored.Scan(0) {
			for ; len(calls) > 0 && calls[0].Seq <= r.Seq; calls = calls[1:] {
				if !yield(calls[0], nil) {
					return
				}
			}
			if (err != nil || r.Class == mvds.Normal) && !yield(r, err) {
				return
			}
		}
		for _, r := range calls {
			if !yield(r, nil) {
				return
			}
		}
	}
}
