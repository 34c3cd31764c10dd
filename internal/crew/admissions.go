package crew

import (
	"encoding/binary"
	"time"
)

// admissions keeps what members have decided of guests. What a removed member decided counts for nothing.
type admissions struct {
	publisher *publisher
	byGuest   map[Tag]editHistory[admission]
	// standing is the decision that holds for each guest. paired is the latest that named each person's bridge.
	standing, paired map[Tag]admission
	applied          int // how many admissions
}

func newAdmissions(publisher *publisher) *admissions {
	return &admissions{publisher: publisher, byGuest: map[Tag]editHistory[admission]{}, standing: map[Tag]admission{}, paired: map[Tag]admission{}}
}

// decision is what an admission says. The protocol fixes the numbers.
type decision byte

const (
	ignoreGuest decision = iota
	admitGuest           // and pair it with the author
	pairGuest            // and decide nothing else
)

// admission is the content of a message that decides on a guest. Any member may make one.
type admission struct {
	guest Tag
	// person is the tag under which the guest is shown. It is another if the crew knew the guest by name first.
	person   Tag
	decision decision
	replaces editIDs
	name     string // with its [guestMark]

	// These are filled in once it is stored.
	by     *member
	time   time.Time
	folded string // the name
}

func (a admission) bytes() []byte {
	b := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(a.guest)), uint32(a.person))
	return append(a.replaces.append(append(b, byte(a.decision))), withoutMark(a.name)...)
}

func parseAdmission(r *reader) (admission, error) {
	a := admission{guest: r.tag(), person: r.tag(), decision: decision(r.byte()), replaces: r.editIDs()}
	if !a.guest.isGuest() || a.person.role() != a.guest.role() || a.decision > pairGuest {
		return a, errMalformed
	}
	a.name = guestName(a.guest.network(), string(r.rest()))
	return a, nil
}

func (r *reader) tag() Tag { return Tag(binary.BigEndian.Uint32(r.bytes(4))) }

// apply takes a decision. If two were made apart and one ignores the guest, that one holds.
func (as *admissions) apply(msg message, a admission) {
	as.applied++
	a.by, a.time, a.folded = msg.author, msg.time(), fold(a.name)
	if a.decision != ignoreGuest && !a.time.Before(as.paired[a.person].time) {
		as.paired[a.person] = a
	}
	if a.decision == pairGuest {
		return
	}
	as.byGuest[a.guest] = as.byGuest[a.guest].with(msg, a.replaces, a)
	for i, s := range as.byGuest[a.guest].latestFirst() {
		if i == 0 || s.value.decision == ignoreGuest {
			as.standing[a.guest] = s.value
		}
	}
}

func (as *admissions) post(a admission) error {
	if a.decision != pairGuest {
		a.replaces = as.byGuest[a.guest].toReplace()
	}
	_, err := as.publisher.post(kindAdmission, a.bytes())
	return err
}

func (as *admissions) decided(guest Tag, d decision) bool {
	a, ok := as.standing[guest]
	return ok && a.decision == d && !a.by.removed
}

func (as *admissions) admits(guest Tag) bool  { return as.decided(guest, admitGuest) }
func (as *admissions) ignores(guest Tag) bool { return as.decided(guest, ignoreGuest) }

// lapsed reports whether whoever last decided on a guest has been removed.
func (as *admissions) lapsed(guest Tag) bool {
	a, ok := as.standing[guest]
	return ok && a.by.removed
}

// pairedWith returns the member who last admitted a person, or whose bridge that person last chose, or nil.
func (as *admissions) pairedWith(person Tag) *member { return as.paired[person].by }

// named returns the person that has been decided on under a folded name, or 0.
func (as *admissions) named(folded string) (person Tag) {
	for _, a := range as.standing {
		if a.folded == folded && (a.decision == admitGuest || a.guest == a.person) {
			person = max(person, a.person)
		}
	}
	return person
}

// hasAlias reports whether some other guest is shown as a person.
func (as *admissions) hasAlias(person Tag) bool {
	for guest, a := range as.standing {
		if a.person == person && guest != person && as.admits(guest) {
			return true
		}
	}
	return false
}
