package crew

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// Text is a message that we can read.
type Text struct {
	ID   mvds.ID
	From string
	To   string // empty for the whole crew
	// FromID and ToID are the [Person.ID] of each.
	FromID, ToID string
	Text         string
	Time         time.Time // by its author's clock; zero if that did not know the date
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

// readText is a text without word of who holds it.
type readText struct {
	Text
	author, recipient *member // recipient is nil for the whole crew
}

// read opens a message, if it is a text to the crew, to us or from us.
func (t *texts) read(msg message) (readText, bool) {
	out := readText{Text: Text{ID: msg.id, Time: msg.time(), Count: msg.count}, author: msg.author}
	switch msg.kind {
	case kindText:
		out.Text.Text = string(msg.content.(crewText))
	case kindDirect:
		opened, ok := t.unseal(msg, msg.content.(sealed))
		if !ok || checkText(string(opened.plain)) != nil {
			return readText{}, false
		}
		out.author, out.recipient = opened.from, opened.to
		out.Text.Text, out.To, out.ToID = string(opened.plain), t.roster.name(opened.to), opened.to.id()
	default:
		return readText{}, false
	}
	out.From, out.FromID, out.Ours = t.roster.name(out.author), out.author.id(), out.author == t.roster.self
	return out, true
}

// withDelivery adds to a text who holds it, and whether it is delivered.
func (t *texts) withDelivery(r readText) Text {
	out, held := r.Text, t.roster.holding(t.core.Holders(r.ID))
	if r.recipient != nil && (r.recipient == t.roster.self || t.receipts[receipt{refTo(r.ID), r.recipient}]) {
		out.Delivered, held.known[r.recipient] = true, true
	}
	out.HeldBy, out.Missing = held.names(r.author, r.recipient)
	if r.recipient == nil {
		out.Delivered = len(out.Missing) == 0 && len(out.HeldBy) > 0
	}
	return out
}
