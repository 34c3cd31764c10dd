package crew

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// Text is a message that we can read.
type Text struct {
	ID   mvds.ID
	From string
	To   string // empty for the whole crew
	Text string
	Time time.Time // by its author's clock; zero if that did not know the date
	// Count orders one author's texts.
	Count uint64
	// Ours means that we wrote it.
	Ours bool
	// HeldBy names the members known to hold it, apart from its author, and
	// Missing those whom it is for that are not.
	HeldBy, Missing []string
	// Delivered means that a direct text's recipient has sent its receipt, or
	// that a crew text is held by every other member.
	Delivered bool
}

// text is a text to the whole crew.
type text string

func parseText(r *reader) (text, error) {
	t := string(r.rest())
	return text(t), checkText(t)
}

func (text) verdict(_ *Member, author *member, _ uint64) mvds.Verdict {
	return mvds.Verdict{Author: peerName(author.slot(0).short)}
}

func (text) apply(*Member, *member, uint64, mvds.Record) {}

// Send adds a text to the member with a name or, if that is empty, to the crew.
func (m *Member) Send(to, words string) (mvds.ID, error) {
	if err := CheckText(words); err != nil {
		return mvds.ID{}, err
	}
	if to == "" {
		return m.post(kindText, []byte(words))
	}
	s, err := m.lookUp(to)
	switch {
	case err != nil:
		return mvds.ID{}, err
	case s.slot != 0:
		return mvds.ID{}, fmt.Errorf("%q is a tracker, and cannot read texts; %q speaks for it", s.name, m.name(s.owner))
	case s.owner == m.self:
		return mvds.ID{}, fmt.Errorf("%q is this member", s.name)
	}
	m.count++
	salt := binary.BigEndian.AppendUint64(nil, m.cfg.Rand.Uint64())[:saltLen]
	return m.postSealed(kindDirect, s.owner, m.count, timestamp(m.clock.date()), salt, []byte(words))
}

// Text reads a stored message, if it is a text to the crew, to us or from us.
func (m *Member) Text(r mvds.Record) (Text, bool) {
	b, c, author := m.open(r)
	if author == nil {
		return Text{}, false
	}
	t := Text{ID: r.ID, Time: timeOf(r.Timestamp), Count: b.count}
	var recipient *member
	switch c := c.(type) {
	case text:
		t.Text = string(c)
	case sealed:
		l, ok := m.unseal(r, c)
		if !ok || b.kind != kindDirect || checkText(string(l.plain)) != nil {
			return Text{}, false
		}
		author, recipient = l.from, l.to
		t.Text, t.To = string(l.plain), m.name(recipient)
		t.Delivered = recipient == m.self || m.receipted[receiptFor(r.ID, recipient)]
	default:
		return Text{}, false
	}
	t.From, t.Ours = m.name(author), author == m.self

	holders := m.Holders(r.ID)
	for _, s := range m.sources {
		switch a := s.owner; {
		case s.slot != 0 || a == author:
		case a == m.self, a == recipient && t.Delivered, m.identify(s.short) == s && slices.Contains(holders, peerName(s.short)):
			t.HeldBy = append(t.HeldBy, m.label(s))
		case recipient == nil || a == recipient:
			t.Missing = append(t.Missing, m.label(s))
		}
	}
	slices.Sort(t.HeldBy)
	slices.Sort(t.Missing)
	t.Delivered = t.Delivered || recipient == nil && len(t.Missing) == 0 && len(t.HeldBy) > 0
	return t, true
}
