package crew

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// Heading is what a text or a payload says of itself, besides its content.
type Heading struct {
	ID   mvds.ID
	From string
	To   string // empty for the whole crew
	// FromID and ToID are the [Person.ID] of each.
	FromID, ToID string
	Time         time.Time // by its author's clock; zero if that did not know the date
	// Count orders one author's messages.
	Count uint64
	// Ours means that we wrote it.
	Ours bool
	// Late means that it was written in an earlier operation, and FromRemoved that its author has been removed.
	Late, FromRemoved bool
	// HeldBy names the members known to hold it, apart from its author, and
	// Missing those whom it is for that are not.
	HeldBy, Missing []string
	// Delivered means that its one recipient has sent a receipt or, if it is for
	// the crew, that every other member holds it.
	Delivered bool

	author, recipient *member // recipient is nil for the whole crew
}

// Text is a message that we can read.
type Text struct {
	Heading
	Text string
	// AtHub means that it is ours, and has reached some hub's mail.
	AtHub bool
}

// texts writes and reads texts and payloads, and keeps the receipts for direct ones.
// The messages themselves stay in the store.
type texts struct {
	core       *mvds.Core
	clock      *clock
	rand       *rand.Rand
	publisher  *publisher
	roster     *roster
	attendance *attendance

	keys     *pairKeys
	receipts map[receipt]bool           // those stored, ours included
	pending  map[textRef]pendingReceipt // texts to us for which no receipt is stored
}

func newTexts(core *mvds.Core, clock *clock, rand *rand.Rand, publisher *publisher, roster *roster, attendance *attendance, keys *pairKeys) *texts {
	return &texts{
		core: core, clock: clock, rand: rand, publisher: publisher, roster: roster, attendance: attendance, keys: keys,
		receipts: map[receipt]bool{}, pending: map[textRef]pendingReceipt{},
	}
}

// crewText is the content of a text to the whole crew.
type crewText string

func parseText(r *reader) (crewText, error) {
	words := string(r.rest())
	return crewText(words), checkText(words)
}

// toCrewVerdict has acks passed on to the author, who shows who holds the message.
func toCrewVerdict[C any](msg message, _ C) (mvds.Verdict, error) {
	return mvds.Verdict{Author: peerName(msg.author.primary().short)}, nil
}

// sendDirect posts content of a kind that is sealed to one member.
func (t *texts) sendDirect(k kind, to *source, content []byte) (mvds.ID, error) {
	switch {
	case to.slot != 0:
		return mvds.ID{}, fmt.Errorf("%q is a tracker, and cannot read messages; %q speaks for it", to.name, t.roster.name(to.owner))
	case t.roster.ours(to):
		return mvds.ID{}, fmt.Errorf("%q is this member", to.name)
	}
	salt := binary.BigEndian.AppendUint64(nil, t.rand.Uint64())[:saltLen]
	return t.postSealed(k, to.owner, t.publisher.nextCount(), timestamp(t.clock.date()), salt, content)
}

// read opens a message, if it is a text to the crew, to us or from us.
func (t *texts) read(msg message) (Text, bool) {
	switch msg.kind {
	case kindText:
		return Text{Heading: t.heading(msg, msg.author, nil), Text: string(msg.content.(crewText))}, true
	case kindDirect:
		if opened, ok := t.unseal(msg, msg.content.(sealed)); ok && checkText(string(opened.plain)) == nil {
			return Text{Heading: t.heading(msg, opened.from, opened.to), Text: string(opened.plain)}, true
		}
	}
	return Text{}, false
}

// heading describes a message, without word of who holds it.
func (t *texts) heading(msg message, author, recipient *member) Heading {
	h := Heading{
		ID: msg.id, From: t.roster.name(author), FromID: author.id(), Time: msg.time(), Count: msg.count &^ lateBit,
		Late: msg.count&lateBit != 0, FromRemoved: author.removed,
		Ours: author == t.roster.self, author: author, recipient: recipient,
	}
	if recipient != nil {
		h.To, h.ToID = t.roster.name(recipient), recipient.id()
	}
	return h
}

// addDelivery adds to a heading who holds the message, and whether it is delivered.
func (t *texts) addDelivery(h *Heading) {
	held := t.attendance.holding(h.ID)
	if h.recipient != nil && (h.recipient == t.roster.self || t.receipts[receipt{refTo(h.ID), h.recipient}]) {
		h.Delivered, held.known[h.recipient] = true, true
	}
	h.HeldBy, h.Missing = held.names(h.author, h.recipient)
	if h.recipient == nil {
		h.Delivered = len(h.Missing) == 0 && len(h.HeldBy) > 0
	}
}
