package crew

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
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
	e := Entry{Time: msg.time(), From: m.roster.writerName(msg.writer()), Sequence: msg.author.id(), Count: msg.number()}
	if t, ok := u.read(msg); ok {
		e.Kind, e.From, e.To, e.Text = "text", t.From, t.To, t.Text
	}
	switch content := msg.content.(type) {
	case call:
		caller := msg.author.sourceID(content.slot, 0)
		e.From, e.Sequence = m.tracks.sourceLabel(caller), "calls of "+caller
		e.Kind, e.Text = content.entry()
	case callRef:
		e.Kind, e.To, e.Text = "answer", m.callerName(content), "SOS answered"
	case closing:
		e.Kind, e.To, e.Text = "cancel", m.callerName(content.call), joinSome(": ", "SOS closed by a lead", content.reason)
	case placeEdit:
		if m.markers.isNews(content) {
			e.Kind, e.Text = "marker", content.name+": "+content.text()
		}
	case planEdit:
		e.Kind, e.To, e.Text = m.describePlanEdit(msg, content)
	}
	return e, e.Kind != ""
}

func (c call) entry() (EntryKind, string) {
	switch {
	case !c.raised:
		return "cancel", "SOS cancelled"
	case c.beacon == nil || c.beacon.Fix == nil:
		return "call", joinSome(": ", "SOS", c.text)
	}
	return "call", joinSome(": ", "SOS at "+placeText(c.beacon.Fix.Position), c.text)
}

func (m *Member) callerName(ref callRef) string {
	id := hex.EncodeToString(ref.owner[:])
	if ref.slot != 0 {
		id += fmt.Sprint("-", ref.slot)
	}
	return m.tracks.sourceLabel(id)
}

func joinSome(between string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), between)
}
