package crew

import "github.com/posse-mesh/posse/mvds"

// carryOver returns the records that begin a new operation, with no Seq yet, and the
// last Seq of the current one.
func (m *Member) carryOver(group mvds.GroupID) (carried []mvds.Record, last mvds.Seq, _ error) {
	had, err := m.reopen(group)
	if err != nil {
		return nil, 0, err
	}
	last = m.Operation().After
	for r, err := range m.store.Scan(0) {
		if err != nil {
			return nil, 0, err
		}
		if next, ok := m.carry(r, group, m.stillMatters); ok && !m.isReopened(had, r) {
			carried = append(carried, mvds.Record{ID: next.ID(), Message: next, Verdict: r.Verdict})
		}
		last = r.Seq
	}
	return append(carried, had.records...), last, nil
}

// carry returns what becomes of a message in a new operation, if anything. Members carry the
// lasting kinds alike, so they have nothing to send each other.
func (m *Member) carry(r mvds.Record, group mvds.GroupID, matters func(message) bool) (mvds.Message, bool) {
	msg, ok := m.open(r)
	if !ok || r.Group != m.group {
		return mvds.Message{}, false
	}
	if !msg.kind.lasts() {
		return m.texts.late(msg, group)
	}
	r.Group = group
	return r.Message, matters(msg)
}

// stillMatters reports whether a stored message of a lasting kind is worth carrying over.
func (m *Member) stillMatters(msg message) bool {
	author := msg.author
	switch content := msg.content.(type) {
	case unparsed:
		return m.leads.matters(msg.statement())
	case callRef:
		return !author.removed && m.sos.stands(content)
	case closing:
		return m.sos.caller(content.call) != nil
	case absence:
		a := m.roster.withID(content.member)
		return a != nil && !a.removed && m.attendance.isAway(a)
	case profile:
		return msg.kind == kindProfile || !author.removed && m.staysOn(m.roster.reserve(author, content.slot))
	case call: // A cancel too, or a straggler could bring its call back.
		return !author.removed
	}
	return false
}

// staysOn reports whether a source is one of the next operation too. A guest is only while it calls for help.
func (m *Member) staysOn(s *source) bool { return !s.tag.isGuest() || m.sos.raised(s) }
