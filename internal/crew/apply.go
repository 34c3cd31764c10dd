package crew

import "github.com/posse-mesh/posse/mvds"

// load applies a message that was in the store at the start. Its verdict is stored
// outside its hash, and a wrong version would beat every later call, so that is checked.
func (m *Member) load(r mvds.Record) {
	msg, ok := m.open(r)
	if ok && r.Group != m.group {
		return
	}
	if !ok {
		if _, candidates, err := m.parse(r.Message); err == nil && len(candidates) == 0 {
			m.orphans = append(m.orphans, r.Seq)
		}
		return
	}
	if v, err := msg.rules.verdict(msg); err == nil && (v.Class != r.Class || v.Key != r.Key || v.Version != r.Version) {
		m.core.Distrust(r)
		return
	}
	m.apply(msg)
}

// onUnsaved is the core's [mvds.Env.OnUnsaved].
func (m *Member) onUnsaved(r mvds.Record) {
	m.mail.onUnsaved(r)
	m.onStored(r)
}

// onStored is the core's [mvds.Env.OnStored].
func (m *Member) onStored(r mvds.Record) {
	m.mail.onStored(r)
	if msg, ok := m.open(r); ok {
		m.apply(msg)
	}
}

// apply hands a message to the part that its kind belongs to.
func (m *Member) apply(msg message) {
	if msg.rules.signed && msg.author == m.roster.self && msg.inSequence() {
		m.publisher.observe(msg.header)
	}
	msg.rules.apply(msg)
	if msg.kind == kindProfile {
		m.adoptOrphans()
	}
}

// adoptOrphans tries the orphans again.
func (m *Member) adoptOrphans() {
	orphans := m.orphans
	m.orphans = nil
	for _, seq := range orphans {
		if r, err := m.store.Get(seq); err == nil {
			m.load(r)
		}
	}
}

// The functions below apply the kinds that concern more than one part.

// applyProfile updates the roster, and then the parts that depend on it.
func (m *Member) applyProfile(msg message, p profile) {
	change, ok := m.roster.describe(msg, p.description)
	if !ok {
		return
	}
	s := change.source
	if change.leftCollision || change.ended() {
		m.positions.forget(change.old.short) // The beacon held is nobody's, or could be either source's.
	}
	if change.replaced() {
		m.tracks.former.add(change.old.id(), change.old.name)
		m.sos.onReplaced(s)
	}
	if m.roster.ours(s) && change.ended() {
		m.own.onEnded(s.slot, change.old.tag)
	}
	if !s.listed() {
		return
	}
	if change.collides {
		// The two share a peer name, so what one has acked the other may lack, and
		// each needs the other's profile to notice the collision.
		m.core.Forget(peerName(s.short))
	}
	m.core.SetRoster(m.group, m.roster.peerNames())
	if m.roster.ours(s) {
		m.own.onDescribed(s)
	} else {
		m.positions.onDescribed(s)
	}
	m.sos.onDescribed(s)
}

func (m *Member) applyText(msg message, _ crewText) {
	if msg.count&(guestBit|toGuestsBit) != 0 {
		m.applyGuestText(msg)
	}
}

func (m *Member) applyDirectText(msg message, s sealed) {
	m.texts.applyDirect(msg, s)
	if _, unshown := m.texts.unshown[refTo(msg.id)]; unshown || msg.guest() != 0 {
		m.applyGuestText(msg)
	}
}

// applyGuestText takes a text that may be from a guest, or for one.
func (m *Member) applyGuestText(msg message) {
	t, ok := m.texts.read(msg)
	if !ok {
		return
	}
	if t.Guest != "" {
		m.texts.keepFirstCopy(msg, t.Text)
		m.bridges.noteText(t.author.member, msg.guest(), t.Time)
	}
	m.guests.outbound.addText(t)
}

func (m *Member) applyPlanEdit(msg message, e planEdit) {
	m.plan.apply(msg, e)
	m.markers.onPlanEdit(msg, e)
}
