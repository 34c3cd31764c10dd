package crew

import (
	"errors"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// content is the part of a message that is particular to its kind.
type content interface {
	// verdict says how the message is synced.
	verdict(m *Member, author *member, count uint64) mvds.Verdict
	// apply takes the message into the member's state, once it is stored.
	apply(m *Member, author *member, count uint64, r mvds.Record)
}

// parseContent gives nil for a kind that a later release has added.
func parseContent(b body) (content, error) {
	r := &reader{data: b.content}
	var c content
	var err error
	switch b.kind {
	case kindProfile:
		c, err = parseProfile(r, b.author)
	case kindTracker:
		c, err = parseTracker(r)
	case kindText:
		c, err = parseText(r)
	case kindDirect, kindReceipt:
		c, err = parseSealed(r, b.kind)
	case kindSOS:
		c, err = parseSOS(r)
	case kindAnswer:
		c = parseAnswer(r)
	case kindMarker:
		c, err = parseMarker(r)
	case kindTrack:
		c, err = parseStretch(r)
	}
	if r.failed {
		return nil, errMalformed
	}
	return c, err
}

var errForged = errors.New("crew: message is not signed by its author")

// judge is the crew's [mvds.Policy].
func (m *Member) judge(msg mvds.Message) (mvds.Verdict, error) {
	if msg.Timestamp == 0 {
		_, err := beacons.Parse(msg.Body)
		return mvds.Verdict{Class: mvds.Live}, err
	}
	b, err := parseBody(msg.Body)
	if err != nil {
		return mvds.Verdict{}, err
	}
	c, err := parseContent(b)
	if err != nil {
		return mvds.Verdict{}, err
	}
	candidates := m.byHandle[b.author]
	if p, ok := c.(profile); ok {
		candidates = []*member{{key: p.key}}
	}
	if len(candidates) == 0 {
		return mvds.Verdict{}, mvds.ErrLater
	}
	// Only its two ends can check a sealed message. Everyone else carries it.
	i := slices.IndexFunc(candidates, func(a *member) bool { return !b.kind.signed() || a.key.verifies(msg) })
	switch {
	case i < 0:
		return mvds.Verdict{}, errForged
	case c == nil:
		return mvds.Verdict{}, nil // Carried for those who understand it.
	case m.overfills(candidates[i], c):
		return mvds.Verdict{}, errRosterFull
	}
	return c.verdict(m, candidates[i], b.count), nil
}

// open takes apart a stored message. The author is nil if we cannot name it.
func (m *Member) open(r mvds.Record) (body, content, *member) {
	b, err := parseBody(r.Body)
	if err != nil || r.Group != m.group {
		return body{}, nil, nil
	}
	c, err := parseContent(b)
	if err != nil {
		return b, nil, nil
	}
	candidates := m.byHandle[b.author]
	switch p, isProfile := c.(profile); {
	case isProfile:
		return b, c, m.member(p.key)
	case len(candidates) == 1:
		return b, c, candidates[0] // It was checked before it was stored.
	}
	for _, a := range candidates {
		if !b.kind.signed() || a.key.verifies(r.Message) {
			return b, c, a
		}
	}
	return b, c, nil
}

// apply takes a stored message into the member's state.
func (m *Member) apply(r mvds.Record) {
	b, c, author := m.open(r)
	if author == nil {
		return
	}
	if author == m.self && (b.kind.signed() || m.wrote(r, c)) {
		m.count = max(m.count, b.count)
	}
	if c != nil {
		c.apply(m, author, b.count, r)
	}
}
