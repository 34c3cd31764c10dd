package crew

import (
	"errors"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

var errForged = errors.New("crew: message is not signed by its author")

// judge is the crew's [mvds.Policy].
func (m *Member) judge(raw mvds.Message) (mvds.Verdict, error) {
	if raw.Timestamp == 0 {
		_, err := beacons.Parse(raw.Body)
		return mvds.Verdict{Class: mvds.Live}, err
	}
	if parseSeals(raw) != nil {
		return mvds.Verdict{Class: mvds.Live}, nil
	}
	msg, err := m.check(raw)
	if err != nil {
		return mvds.Verdict{}, err
	}
	return msg.rules.verdict(msg)
}

// check parses a message, and finds its author by the signature.
func (m *Member) check(raw mvds.Message) (message, error) {
	msg, candidates, err := m.parse(raw)
	switch {
	case err != nil:
		return msg, err
	case len(candidates) == 0:
		return msg, mvds.ErrLater // The author's profile may yet come.
	}
	if msg.author = msg.signer(candidates, m.secrets.Origin); msg.author == nil {
		return msg, errForged
	}
	return msg, nil
}

// parse parses a message, and lists the members who may have written it. A
// profile holds its author's key, so that author need not be in the roster.
func (m *Member) parse(raw mvds.Message) (msg message, candidates []*member, err error) {
	if msg, err = parseMessage(raw, m.kinds); err != nil {
		return message{}, nil, err
	}
	if msg.kind == kindProfile {
		return msg, []*member{memberWithKey(msg.content.(profile).key(msg.from))}, nil
	}
	candidates = m.roster.withHandle(msg.from)
	if msg.kind != kindAppointment && msg.kind != kindHandover && slices.ContainsFunc(candidates, (*member).onlyKey) {
		candidates = slices.DeleteFunc(slices.Clone(candidates), (*member).onlyKey)
	}
	return msg, candidates, nil
}

// open parses a stored message and finds its author, whom it adds to the roster
// if the message is a first profile. It reports whether it could do both. The message may be of any operation.
func (m *Member) open(r mvds.Record) (message, bool) {
	if !m.core.Verify(r) {
		return message{}, false
	}
	msg, candidates, err := m.parse(r.Message)
	if err != nil {
		return message{}, false
	}
	var author *member
	if len(candidates) == 1 {
		author = candidates[0] // judge checked the signature before it was stored.
	} else if author = msg.signer(candidates, m.secrets.Origin); author == nil {
		return message{}, false
	}
	msg.id, msg.seq, msg.author = r.ID, r.Seq, m.roster.add(author.key)
	return msg, true
}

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
