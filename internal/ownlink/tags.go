package ownlink

import (
	"encoding/binary"
	"math"
	"slices"
)

// A tag stands for a session in a hello.
type tag uint32

const (
	tagLen = 4
	// These begin and end every list of neighbours.
	firstTag, lastTag tag = 0, math.MaxUint32
)

func (s session) tag() tag { return tag(binary.BigEndian.Uint32(s[:])) }

func encodeTags(tags []tag) (data []byte) {
	for _, t := range tags {
		data = binary.BigEndian.AppendUint32(data, uint32(t))
	}
	return data
}

func decodeTags(data []byte) (tags []tag) {
	for ; len(data) >= tagLen; data = data[tagLen:] {
		tags = append(tags, tag(binary.BigEndian.Uint32(data)))
	}
	return tags
}

// A tagList is a member's neighbours, in rising order. It travels in runs, each of
// which tells all that the list holds from the run's first tag to its last.
type tagList []tag

// run returns at most n tags that cover from, and where the next run is to start.
func (l tagList) run(from tag, n int) (run []tag, next tag) {
	i, found := slices.BinarySearch(l, from)
	if !found {
		i--
	}
	end := i + max(2, n)
	if end >= len(l) {
		return l[i:], firstTag
	}
	return l[i:end], l[end-1]
}

// with returns the list as a run corrects it.
func (l tagList) with(run []tag) tagList {
	if len(run) == 0 || !slices.IsSorted(run) {
		return l
	}
	l = slices.DeleteFunc(l, func(t tag) bool { return run[0] <= t && t <= run[len(run)-1] })
	i, _ := slices.BinarySearch(l, run[0])
	l = slices.Insert(l, i, run...)
	return l[:min(len(l), maxPeers+2)]
}
