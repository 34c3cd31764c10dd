package crew

import (
	"encoding/hex"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// Entry is one line of an operation's log.
type Entry struct {
	Time time.Time // by its author's clock, or zero
	Kind EntryKind
	// To is empty for the whole crew.
	From, To, Text string

	// Sequence and Count order one member's entries within a second. Calls and cancels are counted apart.
	Sequence string
	Count    uint64
}

// EntryKind says what happened.
type EntryKind string

// Entry reads a message of the store or of [Member.CallHistory], if the user's log tells of it.
func (u User) Entry(r mvds.Record) (Entry, bool) {
	m := u.m
	msg, ok := m.open(r)
	if !ok {
		return Entry{}, false
	}
	e := Entry{Time: msg.time(), From: m.roster.writerName(msg.writer()), Sequence: msg.author.id, Count: msg.number()}
	if t, ok := u.read(msg); ok { // Unlike any other entry, a text is not for every user.
		e.Kind, e.From, e.To, e.Text = "text", t.From, t.To, t.Text
	}
	msg.rules.log(&e, msg)
	return e, e.Kind != ""
}

func (m *Member) logCall(e *Entry, msg message, c call) {
	caller := msg.author.sourceID(c.slot, 0)
	e.From, e.Sequence = m.tracks.sourceLabel(caller), "calls of "+caller
	e.Kind, e.Text = c.entry()
}

func (m *Member) logAnswer(e *Entry, _ message, ref callRef) {
	e.Kind, e.To, e.Text = "answer", m.callerName(ref), "SOS answered"
}

func (m *Member) logClosing(e *Entry, _ message, c closing) {
	e.Kind, e.To, e.Text = "cancel", m.callerName(c.call), withDetails("SOS closed by a lead", c.reason)
}

func (c call) entry() (EntryKind, string) {
	switch {
	case !c.raised:
		return "cancel", "SOS cancelled"
	case c.beacon == nil || c.beacon.Fix == nil:
		return "call", withDetails("SOS", c.text)
	}
	return "call", withDetails("SOS at "+placeText(c.beacon.Fix.Position), c.text)
}

func (m *Member) callerName(ref callRef) string {
	id := hex.EncodeToString(ref.owner[:])
	if ref.slot != 0 {
		id += fmt.Sprint("-", ref.slot)
	}
	return m.tracks.sourceLabel(id)
}

func withDetails(what, details string) string {
	if details == "" {
		return what
	}
	return what + ": " + details
}
