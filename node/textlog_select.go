package node

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// selection picks some entries of the log. It must not change or keep the list.
type selection func([]logEntry) ([]logEntry, error)

// last selects the last count texts.
func last(count int) selection {
	return func(all []logEntry) ([]logEntry, error) { return all[len(all)-min(max(count, 0), len(all)):], nil }
}

// before selects the count texts that precede the one with an ID.
func before(id string, count int) selection {
	return func(all []logEntry) ([]logEntry, error) {
		if raw, ok := parseID(id); ok {
			if i := slices.IndexFunc(all, func(e logEntry) bool { return e.id == idStart(raw[:]) }); i >= 0 {
				return last(count)(all[:i])
			}
		}
		return nil, invalid(fmt.Errorf("there is no text with the id %.70q", id))
	}
}

// arrivedAfter selects the first count texts beyond a place, in the order of arrival.
func arrivedAfter(seq mvds.Seq, count int) selection {
	return func(all []logEntry) (later []logEntry, _ error) {
		for _, e := range all {
			if e.seq > seq {
				later = append(later, e)
			}
		}
		slices.SortFunc(later, bySeq)
		return later[:min(max(count, 0), len(later))], nil
	}
}

// lastArrival selects the text that arrived last, if there is any.
func lastArrival(all []logEntry) ([]logEntry, error) {
	if len(all) == 0 {
		return nil, nil
	}
	return []logEntry{slices.MaxFunc(all, bySeq)}, nil
}

func bySeq(a, b logEntry) int { return cmp.Compare(a.seq, b.seq) }
