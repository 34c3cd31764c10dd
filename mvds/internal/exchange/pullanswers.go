package exchange

import (
	"iter"
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// pullAnswers answers the pulls that name us: with some of the messages that are
// not in the filter, and then with digests, which show what is left.
type pullAnswers struct {
	scope
	gate     *gate
	messages *messages

	sent    catalog.SeqSet // what we have answered with; it starts again at maxSentWords
	endings []ending
	queued  []answer
}

// answer is a message that was queued for a puller.
type answer struct {
	*catalog.Entry
	priority transport.Priority
	to       *contact
}

// ending is a digest that follows the messages of a priority.
type ending struct {
	set      *catalog.Set
	span     wire.Span
	priority transport.Priority
	to       *contact
}

const (
	// maxSplit is the most digests that end one answer. They fit a frame.
	maxSplit = 4
	// MaxEndings is how many such digests are queued on a radio.
	MaxEndings = 2 * maxSplit
	// maxSentWords caps the memory of pullAnswers.sent, at up to 64 messages a word.
	maxSentWords = 1024
)

func (a *pullAnswers) answer(to *contact, set *catalog.Set, pull wire.Pull) {
	priority, sizes := a.spanPriority(set, pull.Span), a.pullSizes()
	if to.addressable && slices.ContainsFunc(a.endings, func(old ending) bool { return old.to == to && old.set == set }) {
		return // Our last answer has yet to leave.
	}
	if len(a.sent) > maxSentWords {
		a.sent = nil
	}
	a.queued = slices.DeleteFunc(a.queued, func(q answer) bool { return !a.messages.isQueued(q.Entry) })
	for _, e := range a.missing(set, pull) {
		if a.messages.waiting(priority) < sizes.waiting && !a.messages.isQueued(e) {
			a.messages.answerPull(e, priority, to.route())
			a.sent.Add(e.Seq)
			a.queued = append(a.queued, answer{e, priority, to})
		}
	}
	for _, span := range endingSpans(set, pull, sizes.filtered) {
		a.endings = slices.DeleteFunc(a.endings, func(old ending) bool { return old.set == set && old.span == span && old.to.route() == to.route() })
		a.endings = appendCapped(a.endings, ending{set, span, priority, to}, sizes.endings)
	}
}

// withdraw cancels what is left of our answer to a peer that has turned to another
// neighbour. We may not hear that one, and would send the same at the same time.
func (a *pullAnswers) withdraw(from *contact, priority transport.Priority) {
	for _, q := range a.queued {
		if q.to == from && q.priority == priority && a.messages.isQueued(q.Entry) {
			a.messages.cancel(q.Entry)
			a.sent.Remove(q.Seq)
		}
	}
	a.endings = slices.DeleteFunc(a.endings, func(old ending) bool { return old.to == from && old.priority == priority })
}

// missing returns messages that a pull's filter lacks, best first: those that are
// offered first, and then the newest. Of each, those that we have sent before go
// last, because other neighbours hold them too, and our airtime may be short.
func (a *pullAnswers) missing(set *catalog.Set, pull wire.Pull) (found []*catalog.Entry) {
	filtered, sizes, bytes := wire.Span{First: pull.From, Last: pull.Last}, a.pullSizes(), 0
	var taken catalog.SeqSet
	for _, entries := range [...]iter.Seq[*catalog.Entry]{set.OfferFirst(), set.Newest(filtered)} {
		for _, again := range [...]bool{false, true} {
			for e := range entries {
				if len(found) == sizes.answers || bytes >= sizes.answerBytes {
					return found
				}
				sent := a.sent.Has(e.Seq) && e.Class != catalog.Urgent
				if sent == again && filtered.Has(e.Timestamp) && !pull.Filter.Has(e.ID.Short()) && !taken.Has(e.Seq) {
					found, bytes = append(found, e), bytes+int(e.Size)
					taken.Add(e.Seq)
				}
			}
		}
		// The rest would arrive before these were stored, and may need them to be judged. But a
		// few may be some that the puller refuses, and must not hold up the rest for ever.
		if !a.multihop && len(found) > pacing.FewMessages && slices.ContainsFunc(found, (*catalog.Entry).IsFirst) {
			break
		}
	}
	return found
}

// endingSpans returns the spans whose digests end the answer to a pull. If its
// filter left out older messages, those are cut into spans that grow with age, so
// that a few pulls find a difference in however long a history.
func endingSpans(set *catalog.Set, pull wire.Pull, filtered int) []wire.Span {
	const growth = 4
	if pull.From == pull.First {
		return []wire.Span{pull.Span}
	}
	var spans []wire.Span
	room, nextRoom := 0, filtered // messages that the last span, and the next, may take
	for e := range set.Newest(pull.Span) {
		last := len(spans) - 1
		inFilter := e.Timestamp >= pull.From
		if last >= 0 && (inFilter || room > 0 || e.Timestamp == spans[last].First || len(spans) == maxSplit) {
			spans[last].First = e.Timestamp
		} else if spans = append(spans, wire.Instant(e.Timestamp)); !inFilter {
			room, nextRoom = nextRoom, growth*nextRoom
		}
		room--
	}
	return spans
}

// pack adds the endings of the packer's level, once its answers have left.
func (a *pullAnswers) pack(p *wire.Packer) {
	a.endings = slices.DeleteFunc(a.endings, func(next ending) bool {
		if next.set.Group.Left {
			return true
		}
		if next.priority != p.Level || !p.Takes(next.to.route()) || a.messages.waiting(p.Level) > 0 || p.Empty() && !a.gate.admits(p.Level, answerRank(p.Level)) {
			return false
		}
		d := a.digest(next.set, next.span)
		d.To = next.to.Name
		return p.AddDigest(d, next.to.route())
	})
}
