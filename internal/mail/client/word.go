package client

import (
	"encoding/binary"
	"slices"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// The protocol fixes the caps. The rest is our tuning.
const (
	maxTags, maxSpans = 64, 32
	recentTags        = 8
	// The newest span has firstSpan messages, and each before it spanGrowth times as many.
	firstSpan, spanGrowth = 16, 4
)

// word says which texts and calls a member holds, in a size that barely grows with their
// number. It stands for itself: whatever a hub does with it, it cannot overstate.
type word struct {
	member MemberID
	calls  []tag
	// recent names the texts that came last, which a reader can take whatever else differs.
	recent []tag
	spans  []span // of all the texts
}

// span sums up the texts from one date to another.
type span struct {
	first, last int64
	digest
}

type digest struct {
	count uint64
	sum   tag
}

func digestOf(entries []*entry) digest {
	d := digest{count: uint64(len(entries))}
	for _, e := range entries {
		d.sum += e.tag()
	}
	return d
}

// newWord takes the texts in order of date.
func newWord(member MemberID, texts, calls []*entry) word {
	w := word{member: member, calls: lastTags(calls, maxTags), recent: lastTags(slices.SortedFunc(slices.Values(texts), bySeq), recentTags)}
	for size := firstSpan; len(texts) > 0; size *= spanGrowth {
		start := max(len(texts)-size, 0)
		for start > 0 && texts[start-1].date == texts[start].date {
			start--
		}
		w.spans = append(w.spans, span{texts[start].date, texts[len(texts)-1].date, digestOf(texts[start:])})
		texts = texts[:start]
	}
	return w
}

func lastTags(entries []*entry, count int) (tags []tag) {
	for _, e := range entries[max(len(entries)-count, 0):] {
		tags = append(tags, e.tag())
	}
	return tags
}

// gist counts the texts, and sums them and the calls. Words that say the same have the same.
func (w word) gist() (d digest) {
	for _, s := range w.spans {
		d.count, d.sum = d.count+s.count, d.sum+s.sum
	}
	for _, t := range w.calls {
		d.sum += t
	}
	return d
}

// pick returns those of our entries in a span that a digest stands for, or nil. We often
// hold more than the word's member did: what came to us since, or one that it never got.
func (d digest) pick(ours []*entry) []*entry {
	all := digestOf(ours)
	if all == d {
		return ours
	}
	if all.count <= d.count {
		return nil
	}
	ours = slices.SortedFunc(slices.Values(ours), bySeq)
	if earlier := ours[:d.count]; digestOf(earlier) == d {
		return earlier
	}
	if i := slices.IndexFunc(ours, func(e *entry) bool { return (digest{all.count - 1, all.sum - e.tag()}) == d }); i >= 0 {
		return slices.Delete(ours, i, i+1)
	}
	return nil
}

func (w word) append(b []byte) []byte {
	b = wire.AppendList(wire.AppendList(append(b, w.member[:]...), w.calls, appendTag), w.recent, appendTag)
	return wire.AppendList(b, w.spans, func(b []byte, s span) []byte {
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(s.first)), uint64(s.last-s.first))
		return appendTag(binary.AppendUvarint(b, s.count), s.sum)
	})
}

func parseWord(data []byte) (word, error) {
	r := wire.NewReader(data)
	w := word{member: MemberID(r.Bytes(len(MemberID{}))), calls: wire.ReadList(r, maxTags, readTag), recent: wire.ReadList(r, maxTags, readTag)}
	w.spans = wire.ReadList(r, maxSpans, func(r *wire.Reader) span {
		first := int64(r.Uvarint())
		return span{first, first + int64(r.Uvarint()), digest{r.Uvarint(), readTag(r)}}
	})
	return w, r.End()
}

func appendTag(b []byte, t tag) []byte { return binary.BigEndian.AppendUint64(b, uint64(t)) }

func readTag(r *wire.Reader) tag { return tag(r.Uint64()) }
