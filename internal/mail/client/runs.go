package client

import (
	"cmp"
	"math"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

const lastSeq = mvds.Seq(math.MaxUint64)

// runs is a set of the member's messages. It stays short while it has nearly all of them.
type runs []run // in order

type run struct{ first, last mvds.Seq }

// search returns the place of the first run that does not end before a Seq.
func (rs runs) search(seq mvds.Seq) int {
	i, _ := slices.BinarySearchFunc(rs, seq, func(r run, seq mvds.Seq) int { return cmp.Compare(r.last, seq) })
	return i
}

func (rs runs) has(seq mvds.Seq) bool {
	i := rs.search(seq)
	return i < len(rs) && rs[i].first <= seq
}

func (rs *runs) add(seq mvds.Seq) {
	switch i := rs.search(seq); {
	case rs.has(seq):
	case i > 0 && (*rs)[i-1].last+1 == seq:
		(*rs)[i-1].last = seq
	default:
		*rs = slices.Insert(*rs, i, run{seq, seq})
	}
}

func (rs *runs) remove(seq mvds.Seq) {
	if i := rs.search(seq); rs.has(seq) {
		parts := []run{{(*rs)[i].first, seq - 1}, {seq + 1, (*rs)[i].last}}
		*rs = slices.Replace(*rs, i, i+1, slices.DeleteFunc(parts, func(r run) bool { return r.first > r.last })...)
	}
}

// tidy joins the runs that have no message between them.
func (rs *runs) tidy(x *index) {
	joined := (*rs)[:0]
	for _, r := range *rs {
		if n := len(joined); n > 0 && len(x.between(joined[n-1].last, r.first)) == 0 {
			joined[n-1].last = r.last
		} else {
			joined = append(joined, r)
		}
	}
	*rs = joined
}

// outside returns the entries that are not in the set.
func (rs runs) outside(x *index) (entries []*entry) {
	var after mvds.Seq
	for _, r := range rs {
		entries, after = append(entries, x.between(after, r.first)...), r.last
	}
	return append(entries, x.between(after, lastSeq)...)
}
