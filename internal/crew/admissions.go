package crew

import (
	"encoding/binary"
	"time"
)

// admissions keeps what members have decided of guests.
type admissions struct {
	publisher *publisher
	byGuest   map[Tag]editHistory[admission]
	// standing is what each guest's history comes to.
	standing map[Tag]admission
	applied  int
}

func newAdmissions(publisher *publisher) *admissions {
	return &admissions{publisher: publisher, byGuest: map[Tag]editHistory[admission]{}, standing: map[Tag]admission{}}
}

// admission is the content of a message that admits or ignores a guest. Any member may make one.
type admission struct {
	guest Tag
	// person is the tag under which the guest is shown. It is another if the crew knew the guest by name first.
	person   Tag
	admitted bool
	replaces editIDs
	name     string // marked

	by     *member
	time   time.Time
	folded string // the name
}

func (a admission) bytes() []byte {
	b := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(a.guest)), uint32(a.person))
	return append(a.replaces.append(append(b, flag(a.admitted))), withoutMark(a.name)...)
}

func parseAdmission(r *reader) (admission, error) {
	a := admission{guest: r.tag(), person: r.tag(), admitted: r.byte() != 0, replaces: r.editIDs()}
	network := a.guest.network()
	if network == "" || a.person.network() != network {
		return a, errMalformed
	}
	a.name = guestName(network, string(r.rest()))
	return a, nil
}

func (r *reader) tag() Tag { return Tag(binary.BigEndian.Uint32(r.bytes(4))) }

// apply lets the guest stay ignored, of two decisions that were made apart.
func (as *admissions) apply(msg message, a admission) {
	as.applied++
	a.by, a.time, a.folded = msg.author, msg.time(), fold(a.name)
	as.byGuest[a.guest] = as.byGuest[a.guest].with(msg, a.replaces, a)
	for i, s := range as.byGuest[a.guest].latestFirst() {
		if i == 0 || !s.value.admitted {
			as.standing[a.guest] = s.value
		}
	}
}

func (as *admissions) post(a admission) error {
	a.replaces = as.byGuest[a.guest].toReplace()
	_, err := as.publisher.post(kindAdmission, a.bytes())
	return err
}

// admits does not count what a member decided who has since been removed.
func (as *admissions) admits(guest Tag) bool {
	a := as.standing[guest]
	return a.admitted && !a.by.removed
}

func (as *admissions) ignores(guest Tag) bool {
	a, ok := as.standing[guest]
	return ok && !a.admitted
}

// pairedWith returns the member who last admitted a person, or nil.
func (as *admissions) pairedWith(person Tag) *member {
	var last admission
	for _, a := range as.standing {
		if a.person == person && a.admitted && (last.by == nil || a.time.After(last.time) || a.time.Equal(last.time) && a.guest < last.guest) {
			last = a
		}
	}
	return last.by
}

// named returns the person that has been decided on under a folded name, or 0.
func (as *admissions) named(folded string) (person Tag) {
	for _, a := range as.standing {
		if a.folded == folded && (a.admitted || a.guest == a.person) {
			person = max(person, a.person)
		}
	}
	return person
}

// hasAlias reports whether some other guest is shown as a person.
func (as *admissions) hasAlias(person Tag) bool {
	for _, a := range as.standing {
		if a.person == person && a.guest != person && a.admitted {
			return true
		}
	}
	return false
}
