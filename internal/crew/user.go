package crew

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// User is someone who reads and writes through a member: the member itself, one of its
// phones, or a watcher. Each reads the crew's texts, and only its own private ones.
type User struct {
	m     *Member
	phone phoneRef
}

// ErrNotAllowed marks what the member itself could do, and this user may not.
var ErrNotAllowed = errors.New("not allowed")

// watcher stands for a user who only reads. It is too large for any message to hold, and so is no phone's.
const watcher phoneRef = math.MaxUint32

// As returns the user with a [Person.ID]. Unless that is ours or one of our phones', it is a watcher.
func (m *Member) As(id string) User {
	for s := range m.own.sources() {
		if s.id() == id && s.tag.role() == rolePhone {
			return User{m, s.ref()}
		}
	}
	return User{m, watcher}
}

func (u User) writer() writer { return writer{u.m.roster.self, u.phone} }

func (u User) mayWrite() error {
	if !u.writer().listed() {
		return fmt.Errorf("%w: only a member and its phones can write", ErrNotAllowed)
	}
	return nil
}

// mayChangeMarker refuses a phone a marker that someone else set last.
func (u User) mayChangeMarker(isIt func(marker) bool) error {
	if u.phone == 0 {
		return nil
	}
	all, _ := u.m.markers.all()
	if i := slices.IndexFunc(all, isIt); i >= 0 && all[i].place.author != u.writer() {
		return fmt.Errorf("%w: %q was set by %q, and a phone changes only its own markers", ErrNotAllowed, all[i].label, u.m.roster.writerName(all[i].place.author))
	}
	return nil
}

// mayEditShape refuses a phone all but the status of a shape that is assigned to it.
func (u User) mayEditShape(id itemID, e ShapeEdit) error {
	if u.phone == 0 {
		return nil
	}
	assigned, _ := parsePeople(u.m.plan.value(id, fieldPeople).data)
	status := Assignment{Status: e.Status}
	onlyStatus := e == ShapeEdit{ID: e.ID, Assignment: status} || e == ShapeEdit{Name: e.Name, Assignment: status}
	if onlyStatus && slices.Contains(assigned, u.writer().source().id()) {
		return nil
	}
	return fmt.Errorf("%w: a phone sets only the status of what is assigned to it", ErrNotAllowed)
}

// mayRead reports whether a message is for the crew, or has the user at one end.
func (u User) mayRead(h Heading) bool {
	return h.recipient.member == nil || h.author == u.writer() || h.recipient == u.writer()
}
