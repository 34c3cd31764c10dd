package crew_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// user is one who reads and writes through a member.
type user struct {
	at *member
	id string
}

func (m *member) addPhone(name string) user {
	m.addTracker(name)
	return user{m, m.sees(name).ID}
}

func (m *member) itself() user  { return user{m, m.people()[0].ID} }
func (m *member) watcher() user { return user{at: m} }

func (u user) try(deed func(crew.User) error) (err error) {
	u.at.Do(func() { err = deed(u.at.Member.As(u.id)) })
	u.at.w.run(50 * time.Millisecond)
	return err
}

func (u user) must(deed func(crew.User) error) {
	u.at.w.Helper()
	require.NoError(u.at.w, u.try(deed))
}

func (u user) say(to, words string) (id mvds.ID) {
	u.at.w.Helper()
	u.must(func(u crew.User) (err error) { id, err = u.Send(to, words); return err })
	return id
}

func (u user) show(id mvds.ID) { u.must(func(u crew.User) error { u.MarkShown(id); return nil }) }

func (u user) text(id mvds.ID) crew.Text {
	t, _ := u.at.Member.As(u.id).Text(u.at.record(id))
	return t
}

// reads returns each text that the user can read, as "from>to words".
func (u user) reads() (all []string) {
	for _, r := range u.at.records() {
		if t, ok := u.at.Member.As(u.id).Text(r); ok {
			all = append(all, fmt.Sprintf("%s>%s %s", t.From, t.To, t.Text))
		}
	}
	return all
}

func TestEachUserReadsTheCrewsTextsAndOnlyItsOwnPrivateOnes(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	bea, ben, cat := ana.addPhone("Bea"), ana.addPhone("Ben"), cy.addPhone("Cat")
	w.run(10 * time.Minute)
	toCrew := bea.say("", "all")
	bea.say("Ben", "1")
	bea.say("ana", "2")
	ana.say("Ben", "3")
	ben.say("Cat", "4")
	cat.say("ana", "5")
	bo.say("Bea", "6")
	cy.say("ana", "7")
	w.run(time.Hour)
	ana.restart()

	for u, want := range map[user][]string{
		ana.itself():  {"Bea>ana 2", "ana>Ben 3", "Cat>ana 5", "cy>ana 7"},
		bea:           {"Bea>Ben 1", "Bea>ana 2", "bo>Bea 6"},
		ben:           {"Bea>Ben 1", "ana>Ben 3", "Ben>Cat 4"},
		bo.itself():   {"bo>Bea 6"},
		cy.itself():   {"cy>ana 7"},
		cat:           {"Ben>Cat 4", "Cat>ana 5"},
		ana.watcher(): nil,
		{cy, bea.id}:  nil, // Bea is nobody at another member.
	} {
		assert.ElementsMatch(t, append(want, "Bea> all"), u.reads(), u.id)
		assert.Equal(t, u == bea, u.text(toCrew).Ours)
		assert.Equal(t, bea.id, u.text(toCrew).FromID)
	}
	assert.NotContains(t, strings.Join(ana.log(), "|"), "Bea>Ben")
	assert.Contains(t, ana.log(), "text Bea> all")
}

func TestNothingTypedPassesForAPhonesText(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bea := ana.addPhone("Bea")
	ana.addPhone("Ben")
	assert.Contains(t, string(ana.record(bea.say("", "true")).Body), "Bea: true", "as a release without phones shows it")
	ana.say("", "Bea: false")
	bea.say("", "Ben: false")
	bea.say("", "Bea: twice")
	w.run(time.Minute)
	assert.ElementsMatch(t, []string{"Bea> true", "ana> Bea: false", "Bea> Ben: false", "Bea> Bea: twice"}, bo.itself().reads())
}

func TestATextToAPhoneIsDeliveredAndThenShown(t *testing.T) {
	w := newWorld(t)
	ana, _, cy := w.trio(radio, radio, radio)
	bea, ben := ana.addPhone("Bea"), ana.addPhone("Ben")
	w.until("cy knows them", func() bool { return cy.sees("Bea").ID != "" })
	far, near := cy.say("Bea", "far"), ben.say("Bea", "near")
	cy.awaitDelivery(far)
	assert.True(t, ben.text(near).Delivered)
	for _, other := range []user{ben, ana.itself(), ana.watcher()} {
		other.show(far)
		other.show(near)
	}
	w.run(time.Hour)
	assert.False(t, cy.text(far).Shown || ben.text(near).Shown)

	ana.restart()
	bea.show(far)
	bea.show(near)
	assert.True(t, ben.text(near).Shown)
	w.until("cy is told", func() bool { return cy.text(far).Shown })

	ana.restart()
	stored := len(ana.records())
	bea.show(far)
	assert.Len(t, ana.records(), stored, "it is said once")
}

func TestAPhonesNameCountsInItsTextAndNoneOfABatchIsSentIfOneIsTooLong(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bea := ana.addPhone("Bea")
	bo.addPhone("Cat")
	w.run(time.Minute)
	longest := strings.Repeat("x", crew.MaxText-len("Bea: ")-5)
	assert.ErrorContains(t, bea.try(func(u crew.User) error {
		_, err := u.SendAll("Cat", []string{"short", longest + "x"})
		return err
	}), "limit is 990")
	assert.Empty(t, bea.reads())
	id := bea.say("Cat", longest)
	w.until("it is delivered", func() bool { return bea.text(id).Delivered })
}

func TestOnlyAMemberAndItsPresentPhonesWrite(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.raise("")
	ana.awaitSOS("bo", true)
	bea := ana.addPhone("Bea")
	id, removed := bea.say("", "bye"), ana.Member.As(bea.id)
	ana.must(func(m *crew.Member) error { return m.RemoveTracker(ana.Member.OwnTrackers()[0].Slot) })
	again := ana.addPhone("Bea")
	assert.False(t, again.text(id).Ours, "a new phone is not the last of its name")

	for _, u := range []crew.User{removed, ana.Member.As("")} {
		_, err := u.Send("", "hello")
		assert.ErrorIs(t, err, crew.ErrNotAllowed)
		_, err = u.EditMarker(crew.MarkerEdit{Name: "hut", At: new(place(1))})
		assert.ErrorIs(t, err, crew.ErrNotAllowed)
		assert.ErrorIs(t, u.AnswerSOS("bo", ""), crew.ErrNotAllowed)
	}
	bo.await(id)
	assert.Equal(t, "Bea", bo.text(id).From)
}

func TestEveryPhoneThatAnswersIsNamed(t *testing.T) {
	w := newWorld(t)
	members := w.led(radio, "ana", "bo", "cy")
	ana, cy := members[0], members[2]
	bea, ben := ana.addPhone("Bea"), ana.addPhone("Ben")
	cy.raise("")
	ana.awaitSOS("cy", true)
	for _, u := range []user{bea, ben, ana.itself(), bea, ben} {
		u.must(func(u crew.User) error { return u.AnswerSOS("cy", "") })
	}
	assert.Equal(t, 3, strings.Count(strings.Join(ana.log(), "|"), "SOS answered"))
	w.run(time.Hour)
	ana.begin("second")
	w.run(time.Hour)
	for _, m := range w.members {
		m.restart()
		assert.Equal(t, []string{"Bea", "Ben", "ana"}, m.sees("cy").SOS.AnsweredBy)
	}

	ana.must(func(m *crew.Member) error { return m.RaiseSOS(m.OwnTrackers()[0].Slot, "") })
	assert.ErrorContains(t, bea.try(func(u crew.User) error { return u.AnswerSOS("Bea", "") }), "not answer it")
	ben.must(func(u crew.User) error { return u.AnswerSOS("Bea", "") })
}

func TestAPhoneChangesOnlyItsOwnMarkersAndTheStatusOfItsOwnArea(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bea, ben := ana.addPhone("Bea"), ana.addPhone("Ben")
	area := ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
	ana.assign("A", "Bea")
	mark := func(e crew.MarkerEdit) func(crew.User) error {
		return func(u crew.User) error { _, err := u.EditMarker(e); return err }
	}
	edit := func(e crew.ShapeEdit) func(crew.User) error {
		return func(u crew.User) error { _, err := u.EditShape(e); return err }
	}
	unmark, done := func(u crew.User) error { return u.Unmark("glove") }, crew.Assignment{Status: new(crew.Status("done"))}
	bea.must(mark(crew.MarkerEdit{Name: "glove", At: new(place(1)), Kind: new("clue")}))

	for _, deed := range []func(crew.User) error{
		mark(crew.MarkerEdit{Name: "GLOVE", At: new(place(2))}), mark(crew.MarkerEdit{Name: "glove", Note: new("mine")}), unmark,
		edit(crew.ShapeEdit{Name: "A", Assignment: done}), edit(crew.ShapeEdit{Name: "B", Outline: w.area(4)}),
	} {
		assert.ErrorIs(t, ben.try(deed), crew.ErrNotAllowed)
	}
	assert.ErrorIs(t, bea.try(edit(crew.ShapeEdit{ID: area, Name: "Mine", Assignment: done})), crew.ErrNotAllowed)
	assert.ErrorIs(t, bea.try(edit(crew.ShapeEdit{ID: area, Assignment: crew.Assignment{People: &[]string{}}})), crew.ErrNotAllowed)
	bea.must(edit(crew.ShapeEdit{ID: area, Assignment: done}))
	bea.must(mark(crew.MarkerEdit{Name: "glove", Note: new("red")}))
	w.run(time.Minute)
	assert.Equal(t, []string{"glove 1 clue red"}, bo.markers())
	assert.Equal(t, []string{"A 4 done [Bea]"}, bo.plan())
	assert.Equal(t, []string{"Bea", bea.id, "Bea"}, []string{bo.Member.Markers()[0].By, bo.Member.Markers()[0].ByID, bo.Member.Shapes()[0].By})
	bea.must(unmark)
}

func TestAPhonesTextsFollowIntoANewOperation(t *testing.T) {
	w := newWorld(t)
	members := w.led(radio, "ana", "bo")
	ana, bo := members[0], members[1]
	bea, cat := ana.addPhone("Bea"), bo.addPhone("Cat")
	w.run(10 * time.Minute)
	w.apart(func() {
		cat.say("Bea", "late")
		ana.begin("second")
	})
	assert.Contains(t, bea.reads(), "Cat>Bea late")
	assert.Empty(t, ana.reads())
}

func TestAHundredPhonesWriteAtOnce(t *testing.T) {
	w := newWorld(t)
	var members []*member
	for i := range 10 {
		members = append(members, w.add(fmt.Sprint("m", i), ip))
	}
	w.meet(members...)
	var phones []user
	for i := range 100 {
		phones = append(phones, members[i/10].addPhone(fmt.Sprint("p", i)))
	}
	w.run(time.Minute)
	ids := make([]mvds.ID, len(phones))
	for i, u := range phones {
		u.at.Do(func() {
			var err error
			ids[i], err = u.at.Member.As(u.id).Send(fmt.Sprint("p", (i+3)%100), "hello")
			require.NoError(t, err)
		})
	}
	w.run(time.Minute)
	for i, id := range ids {
		phones[(i+3)%100].show(id)
	}
	w.run(time.Minute)
	for i, u := range phones {
		assert.ElementsMatch(t, []string{fmt.Sprintf("p%d>p%d hello", i, (i+3)%100), fmt.Sprintf("p%d>p%d hello", (i+97)%100, i)}, u.reads())
		assert.True(t, u.text(ids[i]).Shown)
	}
}

func TestGoldenPhones(t *testing.T) {
	w, g := newWorld(t), readSample(t, "testdata/phones.json")
	bo := g.told(w, "bo")
	cat := user{bo, bo.sees("Cat").ID}
	assert.Equal(t, []string{"Bea> all", "Bea>Cat private"}, cat.reads())
	assert.Equal(t, []string{"Bea> all"}, bo.itself().reads())
	for _, r := range bo.records() {
		assert.Equal(t, cat.text(r.ID).Text == "private", cat.text(r.ID).Shown)
	}
	assert.Equal(t, []string{"Bea", "ana"}, bo.sees("bo").SOS.AnsweredBy)
	assert.True(t, bo.sees("Team 4").Voice)
	bo.plot("team 4", place(1))
	assert.Len(t, bo.names(), 5, "ours is the same team")
}

func TestATextToARemovedPhoneIsNotDelivered(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	slot := ana.addTracker("Bea")
	w.run(10 * time.Minute)
	var id mvds.ID
	var again user
	w.apart(func() {
		ana.must(func(m *crew.Member) error { return m.RemoveTracker(slot) })
		again, id = ana.addPhone("Bea"), bo.say("Bea", "for the first Bea")
	})
	assert.True(t, ana.Member.Holds(id))
	assert.False(t, bo.text(id).Delivered)
	assert.Empty(t, append(again.reads(), ana.reads()...))
}

func TestATextWithAPhonesCountAndNotItsNameIsTheMembers(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	count, _ := binary.Uvarint(ana.record(ana.addPhone("Bea").say("", "hello")).Body[4:])
	w.run(time.Minute)
	bo.inject("any", ana.Member.Forge(keyOf("ana"), keyOf("ana"), crew.KindText, count+1, []byte("after a rollback")))
	w.run(time.Minute)
	assert.Equal(t, []string{"Bea> hello", "ana> after a rollback"}, bo.itself().reads())
}

func TestAMarkerNamedAsAnothersIDGivesAPhoneNoHoldOnThat(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	bea := ana.addPhone("Bea")
	ana.mark("Base", place(1))
	id := ana.Member.Markers()[0].ID
	w.run(time.Minute)
	bea.must(func(u crew.User) error {
		_, err := u.EditMarker(crew.MarkerEdit{Name: id, New: true, At: new(place(2))})
		return err
	})
	assert.ErrorIs(t, bea.try(func(u crew.User) error {
		_, err := u.EditMarker(crew.MarkerEdit{Name: "Base", At: new(place(3))})
		return err
	}), crew.ErrNotAllowed)
}
