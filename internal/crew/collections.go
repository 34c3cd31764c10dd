package crew

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// appendCapped appends an item to a list that holds at most limit, and drops the oldest to make room.
func appendCapped[T any](list []T, item T, limit int) []T {
	return append(list[max(len(list)+1-limit, 0):], item)
}

// remove deletes an item from a list, in place.
func remove[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// withPrefix yields, in order, the entries of the store's State whose names have a prefix. It leaves that off.
func withPrefix(state map[string][]byte, prefix string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, name := range sortedKeys(state) {
			if rest, ok := strings.CutPrefix(name, prefix); ok && !yield(rest, state[name]) {
				return
			}
		}
	}
}

// merged returns a copy of some state, with changes. What they delete stays, as nil.
func merged(state, changes map[string][]byte) map[string][]byte {
	all := map[string][]byte{}
	maps.Copy(all, state)
	maps.Copy(all, changes)
	return all
}
