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
	msg.author = msg.signer(candidates, m.secrets.Origin)
	if msg.author == nil {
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
	unnamed := func(a *member) bool { return a.unnamed } // See [roster.addKey].
	if msg.kind != kindAppointment && msg.kind != kindHandover && slices.ContainsFunc(candidates, unnamed) {
		candidates = slices.DeleteFunc(slices.Clone(candidates), unnamed)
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
