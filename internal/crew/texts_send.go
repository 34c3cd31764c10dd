package crew

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// Send adds a text to the member, phone or guest with a name, to [AllGuests] or, if that is empty, to the crew.
func (u User) Send(to, words string) (mvds.ID, error) {
	ids, err := u.SendAll(to, []string{words})
	if err != nil {
		return mvds.ID{}, err
	}
	return ids[0], nil
}

// SendAll is Send for several texts. If it refuses one, it adds none.
func (u User) SendAll(to string, texts []string) (ids []mvds.ID, _ error) {
	start, marks := u.writer().prefix(), uint64(0)
	if fold(to) == AllGuests && u.m.roster.withName(to) == nil {
		to, start, marks = "", start+toGuestsPrefix, toGuestsBit
	}
	recipient, err := u.recipient(to)
	if err != nil {
		return nil, err
	}
	start = address(recipient.phone) + start
	for _, words := range texts {
		if err := CheckText(words); err != nil {
			return nil, err
		}
		if room := MaxText - len(start); len(words) > room {
			return nil, fmt.Errorf("the text is %d bytes long, and with a phone or a guest at either end the limit is %d", len(words), room)
		}
	}
	for _, words := range texts {
		id, err := u.m.texts.send(recipient, kindText, kindDirect, u.m.publisher.nextCount(u.phone)|marks, u.m.clock.date(), []byte(start+words))
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// SendPayload is Send for an application's own data, of a type that it names. No phone gets one.
func (m *Member) SendPayload(to, typ string, data []byte) (mvds.ID, error) {
	p := payload{typ, data}
	recipient, err := m.recipient(to)
	if err = cmp.Or(p.check(), err); err != nil {
		return mvds.ID{}, err
	}
	if recipient.phone != 0 {
		return mvds.ID{}, fmt.Errorf("%q is a tracker, and cannot read payloads; %q speaks for it", to, m.roster.name(recipient.member))
	}
	return m.texts.send(recipient, kindPayload, kindDirectPayload, m.publisher.nextCount(0), m.clock.date(), p.bytes())
}

// recipient finds whom a user writes to. It is zero for the crew.
func (u User) recipient(name string) (writer, error) {
	if err := u.mayWrite(); err != nil || name == "" {
		return writer{}, err
	}
	s, err := u.m.roster.lookUp(name, u.m.lastActive)
	if err != nil {
		return writer{}, err
	}
	if s.tag.isGuest() {
		s = u.m.bridges.nearest(s.tag)
	}
	to, owner := writer{s.owner, s.ref()}, u.m.roster.name(s.owner)
	switch {
	case to == u.writer() && s.slot == 0:
		err = fmt.Errorf("%q is this member", s.name)
	case to == u.writer():
		err = fmt.Errorf("%q is this phone", s.name)
	case s.tag.role() == roleVoice:
		err = fmt.Errorf("%q has only a voice radio; write to %q, who plots it", s.name, owner)
	case s.tag.isGuest() && u.m.bridges.hasStopped(s.owner, s.tag.network()):
		err = fmt.Errorf("%q cannot be reached: %q no longer bridges for it, and no other member has heard it since", s.name, owner)
	case s.slot != 0 && !s.owner.canFollow() && !u.m.roster.ours(s):
		err = fmt.Errorf("%q is a tracker, and cannot read messages until %q, who speaks for it, upgrades", s.name, owner)
	}
	return to, err
}

// send posts content as one kind if it is for the crew, and as another if it is sealed to one member.
func (t *texts) send(to writer, toCrew, direct kind, count uint64, date time.Time, content []byte) (mvds.ID, error) {
	if to.member == nil {
		return t.publisher.postSigned(t.publisher.draft(toCrew, count, timestamp(date), content))
	}
	salt := binary.BigEndian.AppendUint64(nil, t.rand.Uint64())[:saltLen]
	return t.postSealed(direct, to.member, count, timestamp(date), salt, content)
}

// addressMark is in no UTF-8, so nothing that a person types begins with it. The protocol fixes it.
const addressMark = 0xFF

// address starts what is sealed in a direct text, if that is for one of its recipient's phones.
func address(to phoneRef) string {
	if to == 0 {
		return ""
	}
	return string(binary.BigEndian.AppendUint32([]byte{addressMark}, uint32(to)))
}

func cutAddress(plain []byte) (to phoneRef, words string) {
	if len(plain) < 5 || plain[0] != addressMark {
		return 0, string(plain)
	}
	return phoneRef(binary.BigEndian.Uint32(plain[1:]) % (1 << phoneRefBits)), string(plain[5:])
}
