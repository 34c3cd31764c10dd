package client

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

// words writes the words that a hub lacks, and learns from those that it has.
type words struct {
	*env
	atHub map[wordKey]digest // the gist of each
	// unmatched has what is left of each word that speaks of messages that we lack.
	unmatched []note
	matchAt   time.Duration
}

type wordKey struct {
	kind   noteKind
	member MemberID
}

func (n note) wordKey() wordKey { return wordKey{n.kind, n.word.member} }

func newWords(e *env) *words { return &words{env: e, atHub: map[wordKey]digest{}, matchAt: mvds.Never} }

func (ws *words) record(n note) { setCapped(ws.atHub, n.wordKey(), n.word.gist()) }

// own returns our word, if the hub has another. It has only what is on our disk.
func (ws *words) own() []note {
	held := func(entries []*entry) []*entry {
		return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !ws.Owner.Holds(e.id) })
	}
	n := note{kind: wordNote, word: newWord(ws.Self, held(ws.index.plainByDate()), held(ws.index.calls))}
	if n.word.gist() == ws.atHub[n.wordKey()] {
		return nil
	}
	return []note{n}
}

// hearsay returns a word for each member of a circle of whom we know more than the hub does.
func (ws *words) hearsay(c Circle) (due []note) {
	members := slices.Collect(ws.Owner.Members(c))
	if len(members) == 0 {
		return nil
	}
	type holding struct{ texts, calls []*entry }
	holdings := map[MemberID]*holding{}
	for _, member := range members {
		holdings[member] = &holding{}
	}
	for _, e := range slices.Concat(ws.index.plainByDate(), ws.index.calls) {
		for _, member := range ws.Owner.Holders(e.id) {
			if h := holdings[member]; h != nil && e.lane == wire.Plain {
				h.texts = append(h.texts, e)
			} else if h != nil {
				h.calls = append(h.calls, e)
			}
		}
	}
	for _, member := range members {
		texts, calls := holdings[member].texts, holdings[member].calls
		gist := digest{uint64(len(texts)), digestOf(texts).sum + digestOf(calls).sum}
		saysMore := func(kind noteKind) bool {
			there := ws.atHub[wordKey{kind, member}]
			return gist.count > there.count || gist.count == there.count && gist != there && len(calls) > 0
		}
		if saysMore(wordNote) && saysMore(hearsayNote) {
			due = append(due, note{kind: hearsayNote, word: newWord(member, texts, calls)})
		}
	}
	return due
}

// hear takes a word out of the mail, in place of any earlier one.
func (ws *words) hear(n note) {
	ws.unmatched = slices.DeleteFunc(ws.unmatched, func(old note) bool { return old.wordKey() == n.wordKey() })
	if n.word.member != ws.Self && len(ws.unmatched) < maxNotes {
		ws.unmatched = append(ws.unmatched, n)
		ws.matchBy(ws.now)
	}
}

func (ws *words) matchBy(at time.Duration) {
	if len(ws.unmatched) > 0 {
		ws.matchAt = min(ws.matchAt, at)
	}
}

// match tells the member what the words show, if that is due.
func (ws *words) match() {
	if !ws.reached(ws.matchAt) {
		return
	}
	left := ws.unmatched[:0]
	for _, n := range ws.unmatched {
		held, rest := ws.compare(n.word)
		if ws.Owner.Learn(n.word.member, held) {
			n.word = rest
		}
		if len(n.word.calls)+len(n.word.recent)+len(n.word.spans) > 0 {
			left = append(left, n)
		}
	}
	ws.unmatched, ws.matchAt = left, mvds.Never
}

// compare returns the messages of ours that a word vouches for, and the rest of it that
// may yet match when we hold more.
func (ws *words) compare(w word) (held []mvds.ID, rest word) {
	rest.member = w.member
	for _, t := range slices.Concat(w.calls, w.recent) {
		if e := ws.index.byTag[t]; e != nil {
			held = append(held, e.id)
		} else {
			rest.recent = append(rest.recent, t)
		}
	}
	for _, s := range w.spans {
		ours := ws.index.plainWithin(s.first, s.last)
		picked := s.pick(ours)
		for _, e := range picked {
			held = append(held, e.id)
		}
		if picked == nil && uint64(len(ours)) <= s.count {
			rest.spans = append(rest.spans, s)
		}
	}
	return held, rest
}
