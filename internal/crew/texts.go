package crew

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// Text is a message that we can read.
type Text struct {
	ID   mvds.ID
	From string
	To   string // empty for the whole crew
	Text string
	Time time.Time // by its author's clock; zero if that did not know the date
	// Count orders one author's texts.
	Count uint64
	// Ours means that we wrote it.
	Ours bool
	// HeldBy names the members known to hold it, apart from its author, and
	// Missing those whom it is for that are not.
	HeldBy, Missing []string
	// Delivered means that a direct text's recipient has sent its receipt, or
	// that a crew text is held by every other member.
	Delivered bool
}

// texts writes and reads texts, and keeps the receipts for direct ones. The texts
// themselves stay in the store.
type texts struct {
	core      *mvds.Core
	clock     *clock
	rand      *rand.Rand
	publisher *publisher
	roster    *roster

	keys     *pairKeys
	receipts map[receipt]bool           // those stored, ours included
	pending  map[textRef]pendingReceipt // texts to us for which no receipt is stored
}

func newTexts(core *mvds.Core, clock *clock, rand *rand.Rand, publisher *publisher, roster *roster, keys *pairKeys) *texts {
	return &texts{
		core: core, clock: clock, rand: rand, publisher: publisher, roster: roster, keys: keys,
		receipts: map[receipt]bool{}, pending: map[textRef]pendingReceipt{},
	}
}

// crewText is the content of a text to the whole crew.
type crewText string

func parseText(r *reader) (crewText, error) {
	words := string(r.rest())
	return crewText(words), checkText(words)
}

// textVerdict has acks passed on to the author, who shows who holds the text.
func textVerdict(msg message, _ crewText) (mvds.Verdict, error) {
	return mvds.Verdict{Author: peerName(msg.author.primary().short)}, nil
}

func (t *texts) sendToCrew(words string) (mvds.ID, error) {
	return t.publisher.post(kindText, []byte(words))
}

func (t *texts) sendDirect(to *source, words string) (mvds.ID, error) {
	switch {
	case to.slot != 0:
		return mvds.ID{}, fmt.Errorf("%q is a tracker, and cannot read texts; %q speaks for it", to.name, t.roster.name(to.owner))
	case t.roster.ours(to):
		return mvds.ID{}, fmt.Errorf("%q is this member", to.name)
	}
	salt := binary.BigEndian.AppendUint64(nil, t.rand.Uint64())[:saltLen]
	return t.postSealed(kindDirect, to.owner, t.publisher.nextCount(), timestamp(t.clock.date()), salt, []byte(words))
}

// read implements [Member.Text].
func (t *texts) read(msg message) (Text, bool) {
	out := Text{ID: msg.id, Time: msg.time(), Count: msg.count}
	author := msg.author
	var recipient *member // nil for the whole crew
	switch msg.kind {
	case kindText:
		out.Text = string(msg.content.(crewText))
	case kindDirect:
		opened, ok := t.unseal(msg, msg.content.(sealed))
		if !ok || checkText(string(opened.plain)) != nil {
			return Text{}, false
		}
		author, recipient = opened.from, opened.to
		out.Text, out.To = string(opened.plain), t.roster.name(recipient)
	default:
		return Text{}, false
	}
	out.From, out.Ours = t.roster.name(author), author == t.roster.self
	out.HeldBy, out.Missing, out.Delivered = t.delivery(msg.id, author, recipient)
	return out, true
}

// delivery returns the fields of those names in a [Text]. recipient is nil for a
// text to the crew.
func (t *texts) delivery(id mvds.ID, author, recipient *member) (heldBy, missing []string, delivered bool) {
	self, holders := t.roster.self, t.core.Holders(id)
	received := recipient == self || t.receipts[receipt{refTo(id), recipient}]
	for _, s := range t.roster.sources {
		a := s.owner
		if s.slot != 0 || a == author {
			continue
		}
		// An ack under a short ID that collides could be the other source's.
		acked := t.roster.identify(s.short) == s && slices.Contains(holders, peerName(s.short))
		switch {
		case a == self, a == recipient && received, acked:
			heldBy = append(heldBy, t.roster.label(s))
		case recipient == nil || a == recipient:
			missing = append(missing, t.roster.label(s))
		}
	}
	slices.Sort(heldBy)
	slices.Sort(missing)
	if recipient == nil {
		return heldBy, missing, len(missing) == 0 && len(heldBy) > 0
	}
	return heldBy, missing, received
}
