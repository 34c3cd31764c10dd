package crew

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/posse-mesh/posse/bridge"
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
	// Ours means that the [User] who reads it wrote it.
	Ours bool
	// Late means that it was written in an earlier operation, and FromRemoved that its author has been removed.
	Late, FromRemoved bool
	// HeldBy names the members known to hold it, apart from its author, and
	// Missing those whom it is for that are not.
	HeldBy, Missing []string
	// Delivered means that its one recipient has sent a receipt or, if it is for
	// the crew, that every other member holds it.
	Delivered bool

	author, recipient writer // recipient is zero for the whole crew
}

// Text is a message that we can read.
type Text struct {
	Heading
	Text string
	// Guest is the network of the guest who wrote it, if one did. ToGuests means that it is for all guests, and the crew reads it too.
	Guest    bridge.Network
	ToGuests bool
	// Shown means that it is to one phone, which has shown it, or to one guest, who has been passed it.
	Shown bool
	// AtHub means that it is ours, and has reached some hub's mail.
	AtHub bool
}

// texts writes and reads texts and payloads, and keeps the receipts for direct ones.
// The messages themselves stay in the store.
type texts struct {
	core       *mvds.Core
	rand       *rand.Rand
	publisher  *publisher
	roster     *roster
	attendance *attendance

	keys     *pairKeys
	receipts map[receipt]bool           // those stored, ours included
	pending  map[textRef]pendingReceipt // texts to us for which no receipt is stored
	unshown  map[textRef]pendingReceipt // texts that our phones have yet to show, with the receipts for when they do

	fromGuests map[guestText]mvds.ID // the first copy of each that was stored
}

func newTexts(core *mvds.Core, rand *rand.Rand, publisher *publisher, roster *roster, attendance *attendance, keys *pairKeys) *texts {
	return &texts{
		core: core, rand: rand, publisher: publisher, roster: roster, attendance: attendance, keys: keys,
		receipts: map[receipt]bool{}, pending: map[textRef]pendingReceipt{}, unshown: map[textRef]pendingReceipt{},
		fromGuests: map[guestText]mvds.ID{},
	}
}

// crewText is the content of a text to the whole crew.
type crewText string

func parseText(r *reader) (crewText, error) {
	words := string(r.rest())
	return crewText(words), checkText(words)
}

// read opens a message, if it is a text to the crew, or one that has us or a phone of ours at either end.
func (t *texts) read(msg message) (Text, bool) {
	from, to, words := msg.writer(), writer{}, ""
	switch msg.kind {
	case kindText:
		words = string(msg.content.(crewText))
	case kindDirect:
		opened, ok := t.unseal(msg, msg.content.(sealed))
		from.member, to.member = opened.from, opened.to
		to.phone, words = cutAddress(opened.plain)
		if !ok || checkText(words) != nil {
			return Text{}, false
		}
	default:
		return Text{}, false
	}
	if text, ok := t.readGuest(msg, from.member, to, words); ok {
		return text, t.isFirstCopy(msg, text.Text)
	}
	words, named := strings.CutPrefix(words, from.prefix())
	if !named { // A release that knows no phones has taken up a phone's count as its own.
		from.phone = 0
	}
	text := Text{Heading: t.heading(msg, from, to), Text: words}
	if words, ok := strings.CutPrefix(words, toGuestsPrefix); ok && msg.count&toGuestsBit != 0 && to.member == nil {
		text.Text, text.To, text.ToGuests = words, AllGuests, true
	}
	return text, true
}

// heading describes a message, without word of who holds it.
func (t *texts) heading(msg message, author, recipient writer) Heading {
	h := Heading{
		ID: msg.id, From: t.roster.writerName(author), FromID: author.source().id(), Time: msg.time(), Count: msg.number(),
		Late: msg.count&lateBit != 0, FromRemoved: author.removed,
		Ours: author.member == t.roster.self, author: author, recipient: recipient,
	}
	if recipient.member != nil {
		h.To, h.ToID = t.roster.writerName(recipient), t.roster.shown(recipient.source()).id()
	}
	return h
}

// addDelivery adds to a heading who holds the message, and whether it is delivered.
func (t *texts) addDelivery(h *Heading) {
	held, to := t.attendance.holding(h.ID), h.recipient.member
	if to != nil && (to == t.roster.self || t.receipts[receipt{text: refTo(h.ID), by: to}]) {
		h.Delivered, held.known[to] = true, true
	}
	h.HeldBy, h.Missing = held.names(h.author.member, to)
	if to == nil {
		h.Delivered = len(h.Missing) == 0 && len(h.HeldBy) > 0
	}
}
