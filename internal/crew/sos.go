package crew

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// SOS is a call for help that has not been cancelled.
type SOS struct {
	// ID differs each time the call is raised.
	ID   mvds.ID
	Text string
	Time time.Time // zero if its author did not know the date
	// AnsweredBy names the members who have answered this call.
	AnsweredBy []string
}

// sos is the state of one source's call. It is keyed, so a cancel that
// overtakes the call still wins, and signed, so only its owner can change it.
type sos struct {
	slot   Slot
	raised bool
	beacon *beacons.Beacon // the last position, so that it travels as fast
	text   string

	count  uint64
	record mvds.ID
	time   time.Time
}

func parseSOS(r *reader) (sos, error) {
	s := sos{slot: Slot(r.byte()), raised: r.byte() != 0}
	if field := r.field(); len(field) > 0 {
		b, err := beacons.Parse(field)
		if err != nil {
			return s, err
		}
		s.beacon = &b
	}
	s.text = string(r.rest())
	return s, checkText(s.text)
}

func (s sos) verdict(_ *Member, author *member, count uint64) mvds.Verdict {
	return mvds.Verdict{Class: mvds.Urgent, Key: keyOf(kindSOS, author.key[:], byte(s.slot)), Version: count}
}

func (s sos) apply(m *Member, author *member, count uint64, r mvds.Record) {
	source := author.slot(s.slot)
	s.count, s.record, s.time = count, r.ID, timeOf(r.Timestamp)
	source.sos = &s
	m.hurry(author)
	m.locate(source)
	// After a restored backup, the crew may hold an old call or cancel of ours
	// with a higher count. What our user last asked for must stand.
	if b := m.beaconer(s.slot); author == m.self && b != nil && b.asked != nil && b.asked.id != r.ID && count >= b.asked.count {
		b.asked.overtaken = true
	}
}

// locate puts the position in a source's call to the view.
func (m *Member) locate(s *source) {
	if s.sos == nil || s.sos.beacon == nil || s.owner == m.self || s.name == "" || s.sos.beacon.Source != s.short {
		return
	}
	b := *s.sos.beacon
	if b.Carried = true; m.accept(b, "") {
		m.saveSighting(m.sightings[b.Source], b.Source)
	}
}

// request is the last call or cancel that our user asked for since we started.
type request struct {
	content   []byte
	id        mvds.ID
	count     uint64
	overtaken bool
	repeats   int
}

func (m *Member) postSOS(b *beaconer, r request) (err error) {
	if r.id, err = m.post(kindSOS, r.content); err == nil {
		r.count, r.overtaken, b.asked = m.count, false, &r
	}
	return err
}

// insist posts again the requests that an older one overtook.
func (m *Member) insist() {
	const maxRepeats = 3 // Two clones would otherwise argue for ever.
	for _, b := range m.own {
		if r := b.asked; r != nil && r.overtaken && r.repeats < maxRepeats {
			r.repeats++
			_ = m.postSOS(b, *r) // It was valid before.
		}
	}
}

// hurry speeds the descriptions without which others cannot check or name the
// urgent messages of a member.
func (m *Member) hurry(a *member) {
	for _, slot := range slices.Sorted(maps.Keys(a.sources)) {
		if s := a.sources[slot]; s.sos != nil && s.sos.raised {
			m.Hurry(a.slot(0).record)
			m.Hurry(s.record)
		}
	}
}

// RaiseSOS calls the crew for ourselves (slot 0) or for a tracker. It needs no
// fix. Raising it again makes a new call, which wants a new answer.
func (m *Member) RaiseSOS(slot Slot, text string) error {
	b := m.beaconer(slot)
	if b == nil {
		return errNoTracker
	}
	if err := checkText(text); err != nil {
		return err
	}
	var position []byte
	if b.fix != nil {
		m.issue(b)
		position = b.last.Plain().Bytes()
	}
	return m.postSOS(b, request{content: append(appendField([]byte{byte(slot), flag(true)}, position), text...)})
}

// CancelSOS ends our own call (slot 0) or a tracker's.
func (m *Member) CancelSOS(slot Slot) error {
	b := m.beaconer(slot)
	if b == nil {
		return errNoTracker
	}
	if m.sosOf(b.source) == nil {
		return fmt.Errorf("%q has raised no SOS", m.label(b.source))
	}
	return m.postSOS(b, request{content: appendField([]byte{byte(slot), flag(false)}, nil)})
}

// call names one raising of an SOS. An answer is the call that it answers.
type call struct {
	owner [8]byte // the start of its key
	slot  Slot
	count uint64
}

func (s *source) call() call { return call{[8]byte(s.owner.key[:]), s.slot, s.sos.count} }

func parseAnswer(r *reader) call {
	return call{[8]byte(r.bytes(8)), Slot(r.byte()), r.uvarint()}
}

func (c call) verdict(_ *Member, author *member, _ uint64) mvds.Verdict {
	return mvds.Verdict{Class: mvds.Urgent, Key: keyOf(kindAnswer, author.key[:], append(c.owner[:], byte(c.slot))...), Version: c.count}
}

func (c call) apply(m *Member, author *member, _ uint64, _ mvds.Record) {
	if !slices.Contains(m.answers[c], author) {
		m.answers[c] = append(m.answers[c], author)
	}
	m.Hurry(author.slot(0).record)
}

// AnswerSOS tells the crew that a person here has seen the named one's call.
func (m *Member) AnswerSOS(name string) error {
	s, err := m.lookUp(name)
	switch {
	case err != nil:
		return err
	case m.sosOf(s) == nil:
		return fmt.Errorf("%q has raised no SOS", m.label(s))
	case s == m.self.slot(0):
		return fmt.Errorf("%q is this member, which can cancel its SOS but not answer it", s.name)
	}
	c := s.call()
	_, err = m.post(kindAnswer, binary.AppendUvarint(append(c.owner[:], byte(c.slot)), c.count))
	return err
}

func (m *Member) sosOf(s *source) *SOS {
	if s.sos == nil || !s.sos.raised {
		return nil
	}
	out := &SOS{ID: s.sos.record, Text: s.sos.text, Time: s.sos.time}
	for _, a := range m.answers[s.call()] {
		out.AnsweredBy = append(out.AnsweredBy, m.name(a))
	}
	slices.Sort(out.AnsweredBy)
	return out
}
