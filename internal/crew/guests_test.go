package crew_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

func TestAGuestIsSeenAndHeardAcrossARadio(t *testing.T) {
	w := newWorld(t)
	ana, _, cy := w.trio(radio, radio, radio)
	net := w.bridge(meshtastic, ana)
	net.hear(standsAt(ann, place(3)))
	net.hear(says(ann, "found a glove"))

	cy.awaitAt("Ann", place(3))
	text := cy.awaitWords("found a glove")
	for _, m := range []*member{cy, ana} {
		p := m.sees("Ann")
		assert.Equal(t, []any{bridge.Meshtastic, "ana", p.ID}, []any{p.Guest, p.Owner, text.FromID})
		text = m.awaitWords("found a glove")
		assert.Equal(t, []any{"Ann", bridge.Meshtastic, false}, []any{text.From, text.Guest, text.Ours})
		assert.Equal(t, []string{"text Ann (Meshtastic guest)> found a glove"}, m.log())
		assert.Equal(t, []string{"Ann"}, m.guests())
	}
	assert.Empty(t, ana.Member.OwnTrackers(), "a guest has no link to the page")
	w.until("nobody waits for the guest", func() bool { return ana.awaitWords("found a glove").Delivered })
}

func TestAPositionWithNoFixTimeIsOnlyReported(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	net := w.bridge(meshtastic, ana)
	net.hear(standsAt(ann, place(1)))
	bo.awaitAt("Ann", place(1))
	reported := w.date()
	net.hear(standsAt(ann, place(1.2))) // Its beacon waits its turn.
	bo.awaitAt("Ann", place(1.2))
	w.run(10 * time.Minute)
	net.hear(says(ann, "no new position in this"))
	net.hear(bridge.Event{From: ann, OnChannel: true, BatteryPct: new(40.0)})
	net.hear(bridge.Event{From: ann, OnChannel: true, Call: bridge.Raise})
	bo.awaitSOS("Ann", true)
	w.run(5 * time.Minute)

	for range 2 {
		for _, m := range []*member{ana, bo} {
			p := m.sees("Ann")
			assert.True(t, p.Fix.Time.IsZero())
			assert.Nil(t, p.FixAge)
			assert.WithinDuration(t, reported, p.Heard, 5*time.Second, m.Crew.Name)
			m.restart()
		}
	}
	assert.Equal(t, new(40.0), ana.sees("Ann").Fix.BatteryPct)
}

func TestOnlyANewerFixMovesAGuest(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana, bo)
	began := w.date().Truncate(time.Second)
	fixAt := func(hundreds float64, taken time.Time, at ...*member) {
		e := standsAt(ann, place(hundreds))
		e.Fix.Time, e.Fix.AccuracyM = taken, new(3000.0)
		net.hear(e, at...)
		w.run(10 * time.Minute)
	}
	fixAt(1, began, ana)
	fixAt(2, began.Add(-time.Minute)) // bo has heard nothing newer from her
	fixAt(3, began, ana)
	for _, m := range []*member{ana, bo} {
		require.True(t, m.seesAt("Ann", place(1)))
		assert.Equal(t, began, m.sees("Ann").Fix.Time)
		assert.InDelta(t, 3000, *m.sees("Ann").Fix.AccuracyM, 300)
	}
	fixAt(4, began.Add(time.Minute), bo)
	assert.True(t, ana.seesAt("Ann", place(4)))

	fixAt(5, began.AddDate(3, 0, 0))
	assert.True(t, ana.seesAt("Ann", place(5)))
	assert.Nil(t, ana.sees("Ann").FixAge, "her clock is wrong")
	fixAt(6, w.date())
	assert.True(t, ana.seesAt("Ann", place(6)))
}

func TestAGuestCannotPassForAnyoneElse(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, bo)
	for i, name := range []string{"ANA", "guests", "x (Meshtastic guest): y", "\u202eana\n\xff", strings.Repeat("é", 100), "\u200b"} {
		net.hear(says(bridge.Guest{ID: fmt.Sprint(i), Name: name}, fmt.Sprint("text ", i)))
	}
	w.run(time.Minute)

	require.Len(t, ana.chat(), 6)
	for _, text := range ana.chat() {
		assert.Equal(t, bridge.Meshtastic, text.Guest)
		assert.NotContains(t, []string{"ana", "bo", "guests"}, strings.ToLower(text.From))
		assert.NotContains(t, []string{ana.sees("ana").ID, ana.sees("bo").ID}, text.FromID)
		assert.True(t, utf8.ValidString(text.From) && !strings.ContainsAny(text.From, "\u202e\n"), text.From)
	}
	assert.Subset(t, ana.names(), []string{"ana", "bo", "guests (Meshtastic guest)", "Unnamed"})
	ana.await(bo.say("ana", "for the member"))
	assert.Contains(t, ana.reads(), "for the member")

	typed := bo.say("", "Ann (Meshtastic guest): To guests: typed")
	ana.await(typed)
	assert.Equal(t, []any{"bo", bridge.Network(""), false}, []any{ana.text(typed).From, ana.text(typed).Guest, ana.text(typed).ToGuests})
}

func TestARenamedGuestStaysOnePerson(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana)
	net.hear(says(bridge.Guest{ID: ann.ID}, "before her name came"))
	id := bo.awaitWords("before her name came").FromID
	assert.Equal(t, id, bo.sees(ann.ID).ID)

	net.hear(bridge.Event{From: ann, OnChannel: true})
	w.run(time.Minute)
	ana.restart()
	net.hear(says(bridge.Guest{ID: ann.ID}, "after a restart"))
	assert.Equal(t, "Ann", bo.awaitWords("after a restart").From)
	assert.Equal(t, "Ann", bo.awaitWords("before her name came").From)
	assert.Equal(t, []string{"bo", "ana", "Ann"}, bo.names())
	assert.Equal(t, id, bo.sees("Ann").ID)
}

func TestAStrangerWaitsUntilAdmittedAndCanBeIgnoredFromAfar(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(tak, ana)
	stored := len(ana.records())
	assert.False(t, net.hear(offChannel(standsAt(ann, place(1)))))
	net.hear(offChannel(says(ann, "anyone there?")))
	net.hear(bridge.Event{From: ann, Call: bridge.Raise})
	w.run(time.Hour)
	assert.Len(t, ana.records(), stored)
	assert.Equal(t, []string{"Ann?"}, ana.guests())
	assert.Equal(t, []string{"Ann (TAK guest)"}, ana.Member.WaitingCallers())
	assert.Empty(t, ana.Member.Contacts(bridge.TAK))
	bo.refuses("known only to the node that heard it", func(m *crew.Member) error { return m.AdmitGuest("Ann") })

	ana.admit("ann")
	bo.awaitWords("anyone there?")
	bo.awaitSOS("Ann", true)
	assert.True(t, bo.seesAt("Ann", place(1)))
	assert.InDelta(t, 1, bo.sees("Ann").HeardAge.Hours(), 0.05)
	ana.restart()
	assert.Equal(t, []bridge.Contact{{Guest: ann, PersonID: bo.sees("Ann").ID, Paired: true}}, ana.Member.Contacts(bridge.TAK))

	bo.ignore("Ann")
	w.run(time.Minute)
	assert.False(t, net.hear(says(ann, "let me in")))
	w.run(time.Minute)
	for _, m := range []*member{ana, bo} {
		assert.ElementsMatch(t, []string{"ana", "bo"}, m.names())
		assert.Equal(t, []string{"Ann-"}, m.guests())
		assert.Equal(t, []string{"anyone there?"}, m.reads())
		assert.Len(t, m.Member.EndedCalls(), 1)
	}

	bo.admit("Ann")
	w.run(time.Minute)
	assert.True(t, net.hear(offChannel(says(ann, "thanks"))))
	bo.awaitWords("thanks")
}

func TestAKeyJoinsTheNameOnTheChannelOnlyOnceAdmitted(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshCore, ana)
	byName, impostor := bridge.Guest{Name: "Ann"}, bridge.Guest{ID: "other key", Name: "Ann"}
	net.hear(says(byName, "on the channel"))
	id := bo.awaitWords("on the channel").FromID
	bo.say("Ann", "welcome")
	net.awaitLine("bo (posse): @Ann welcome")

	net.hear(offChannel(standsAt(ann, place(1))))
	net.hear(offChannel(standsAt(impostor, place(9))))
	w.run(time.Minute)
	assert.Nil(t, bo.sees("Ann").Fix)
	assert.ElementsMatch(t, []string{"Ann", "Ann?", "Ann?"}, ana.guests())
	ana.refuses("give the ID of one", func(m *crew.Member) error { return m.AdmitGuest("Ann") })
	for _, g := range ana.Member.Guests() {
		if g.Address == ann.ID {
			ana.admit(g.ID)
		}
	}
	bo.awaitAt("Ann", place(1))
	assert.Equal(t, []string{"bo", "ana", "Ann"}, bo.names())
	assert.Equal(t, id, bo.sees("Ann").ID)
	assert.ElementsMatch(t, []string{"Ann", "Ann?"}, ana.guests())
	bo.say("Ann", "in private")
	net.awaitLine("bo (posse): in private")
	assert.Equal(t, ann, net.sent[1].To)

	bo.ignore("Ann")
	w.run(time.Minute)
	assert.False(t, net.hear(says(byName, "by name")) || net.hear(offChannel(says(ann, "by key"))))
}

func TestTheNameOnTheChannelJoinsAnAdmittedKey(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshCore, ana)
	net.hear(offChannel(standsAt(ann, place(1))))
	ana.admit("Ann")
	net.hear(says(bridge.Guest{Name: "ann"}, "on the channel"))
	assert.Equal(t, bo.awaitWords("on the channel").FromID, bo.sees("Ann").ID)
	assert.Equal(t, []string{"Ann"}, ana.guests())

	bo.ignore("Ann")
	w.run(time.Minute)
	assert.False(t, net.hear(says(bridge.Guest{Name: "Ann"}, "again")))
	assert.Equal(t, []string{"Ann-"}, ana.guests())
}

func TestAGuestsPrivateTextIsForOnePerson(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	net := w.bridge(tak, ana)
	for _, to := range []string{"ana", "cy"} {
		e := says(ann, "for "+to)
		e.To = ana.sees(to).ID
		net.hear(e)
	}
	w.run(time.Minute)
	assert.Equal(t, [][]string{{"for ana"}, nil, {"for cy"}}, [][]string{ana.reads(), bo.reads(), cy.reads()})
	assert.Equal(t, []any{"Ann", "cy", bridge.TAK}, []any{cy.chat()[0].From, cy.chat()[0].To, cy.chat()[0].Guest})
	for _, r := range ana.records() {
		_, read := ana.Member.As("a watcher").Text(r)
		assert.False(t, read)
	}
	assert.Less(t, ana.text(ana.say("", "our own count goes on")).Count, uint64(100))
}

func TestAGuestsLongOrBrokenTextIsKeptAsFarAsItCanBe(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(tak, ana)
	net.hear(says(ann, "cut in a char\xc3"))
	net.hear(says(ann, strings.Repeat("語", 1000)))
	w.run(time.Minute)
	assert.Equal(t, []string{"cut in a char\uFFFD", strings.Repeat("語", 308) + "…"}, bo.reads())
}

func TestAGuestsMarkersAreItsOwn(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	net := w.bridge(meshtastic, ana, bo)
	cy.mark("Camp", place(9))
	w.run(time.Second)
	set := func(m bridge.Marker) (all []string) {
		net.hear(bridge.Event{From: ann, OnChannel: true, Marker: &m})
		w.run(3 * time.Minute)
		for _, m := range cy.Member.Markers() {
			all = append(all, fmt.Sprintf("%s at %.0f by %s %s", m.Name, m.DistanceM(place(0))/100, m.By, m.Note))
		}
		return all
	}
	const crews, by = "Camp at 9 by cy ", " by Ann (Meshtastic guest) "
	assert.Equal(t, []string{crews, "Camp (2) at 1" + by + "dry"}, set(bridge.Marker{ID: "7", Name: "Camp", Note: "dry", Position: place(1)}))
	stored := len(cy.records())
	set(bridge.Marker{ID: "7", Name: "Camp", Note: "dry", Position: place(1)})
	set(bridge.Marker{ID: "8", Name: "Nowhere", Position: beacons.Position{Lat: 91}})
	assert.Len(t, cy.records(), stored)
	assert.Equal(t, []string{crews, "Camp (2) at 2" + by + "wet"}, set(bridge.Marker{ID: "7", Name: "Camp", Note: "wet", Position: place(2)}))
	assert.Equal(t, []string{crews, "Glove at 2" + by}, set(bridge.Marker{ID: "7", Name: "Glove", Position: place(2)}))
	assert.Equal(t, []string{crews}, set(bridge.Marker{ID: "7", Deleted: true}))

	set(bridge.Marker{ID: "9", Name: "Boot", Position: place(3)})
	cy.mark("Boot", place(4))
	w.run(time.Second)
	assert.Equal(t, []string{"Boot at 4 by cy ", crews}, set(bridge.Marker{ID: "9", Name: "Boot", Position: place(3)}))
	assert.Equal(t, []string{"Boot at 4 by cy ", crews}, set(bridge.Marker{ID: "9", Deleted: true}))
}

func TestGuestsEndWithTheOperationUnlessTheyCall(t *testing.T) {
	w := newWorld(t)
	members := w.led(ip, "ana", "bo")
	ana, bo := members[0], members[1]
	net, ben := w.bridge(tak, bo), bridge.Guest{ID: "ben", Name: "Ben"}
	net.hear(offChannel(standsAt(ann, place(1))))
	net.hear(bridge.Event{From: ben, Call: bridge.Raise})
	bo.admit("Ann")
	bo.admit("Ben")
	ana.awaitSOS("Ben", true)
	before := bo.Member.GuestKeys(bridge.TAK)

	ana.begin("second")
	w.agree(ana, bo)
	w.run(time.Minute)
	assert.False(t, net.hear(offChannel(standsAt(ann, place(2)))))
	assert.Equal(t, []string{"ana", "Ben", "bo"}, ana.names())
	assert.Equal(t, []string{"Ann?", "Ben"}, bo.guests())
	assert.Equal(t, []string{"bo"}, ana.Member.Bridges()[bridge.TAK])
	net.hear(bridge.Event{From: ben, Call: bridge.Cancel})
	ana.awaitSOS("Ben", false)

	after := bo.Member.GuestKeys(bridge.TAK)
	assert.NotEqual(t, before.Channel, after.Channel)
	assert.Equal(t, bridge.Keys{Channel: ana.Member.GuestKeys(bridge.TAK).Channel, Former: [][32]byte{before.Channel}, Own: before.Own}, after)
	assert.NotEqual(t, after.Own, ana.Member.GuestKeys(bridge.TAK).Own)
	assert.NotEqual(t, after.Channel, bo.Member.GuestKeys(bridge.MeshCore).Channel)
}

func TestAGuestsTextOutlastsAFailingDisk(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana)
	ana.Disk = func() (time.Duration, error) { return time.Millisecond, assert.AnError }
	net.hear(says(ann, "keep this"))
	w.run(time.Minute)
	ana.Disk = nil
	bo.awaitWords("keep this")
	w.run(time.Minute)
	assert.Equal(t, []string{"bo", "ana", "Ann"}, bo.names())
	assert.Equal(t, []int{1, 1}, []int{bo.copies(crew.KindText), bo.copies(crew.KindTracker)})
}

const guestSample = "testdata/guests.json"

func TestGoldenGuests(t *testing.T) {
	w, g := newWorld(t), readSample(t, guestSample)
	bo := g.told(w, "bo")
	assert.Equal(t, []string{
		"text Ann (Meshtastic guest)> all", "text Ann (Meshtastic guest)>bo private", "text bo>guests welcome", "text bo>Ann (Meshtastic guest) just you",
	}, bo.log())
	assert.True(t, bo.awaitWords("just you").Shown)
	assert.Equal(t, []string{"Ann", "Ben-"}, bo.guests())
	assert.Equal(t, map[bridge.Network][]string{bridge.Meshtastic: {"ana"}}, bo.Member.Bridges())
	keys := bo.Member.GuestKeys(bridge.MeshCore)
	assert.Equal(t, "042324f4 a7b54b02", fmt.Sprintf("%.4x %.4x", keys.Channel[:], keys.Own[:]))

	ana := g.told(w, "ana")
	require.NoError(t, ana.Store.Commit(mvds.Batch{State: g.state(t)}))
	bo.Crash()
	net := w.bridge(meshtastic, ana)
	assert.Equal(t, ann, ana.Member.Contacts(bridge.Meshtastic)[0].Guest)
	again := says(ann, "all")
	again.Key = "first"
	net.hear(again)
	w.run(time.Minute)
	assert.Equal(t, []int{2, 0}, []int{ana.copies(crew.KindText), len(net.sent)}, "nothing is passed on twice, either way")
}

// FuzzGuest has a bridge hear anything at all, twice.
func FuzzGuest(f *testing.F) {
	f.Add("!1", "Ann", "hello", "", 46.5, int64(0), byte(0), false)
	f.Add("", "ana (posse)", "x (TAK guest): y\xff", "Camp", -91.0, int64(1)<<40, byte(1), true)
	g := readGolden(f)
	g.Messages = g.Messages[:2]
	f.Fuzz(func(t *testing.T, id, name, text, marker string, lat float64, when int64, call byte, deleted bool) {
		w := &world{T: t}
		ana := g.told(w, "ana")
		net, at := w.bridge(tak, ana), beacons.Position{Lat: lat, Lon: 8}
		for range 2 {
			net.hear(bridge.Event{
				From: bridge.Guest{ID: id, Name: name}, OnChannel: true, Key: "k", Time: time.Unix(when, 0), Text: text, Call: bridge.Call(call % 3),
				Fix:    &beacons.Fix{Position: at, Time: time.Unix(when, 0), Detail: beacons.Detail{AccuracyM: &lat, BatteryPct: &lat}},
				Marker: &bridge.Marker{ID: id, Name: marker, Note: text, Position: at, Deleted: deleted},
			})
			w.run(time.Minute)
			ana.restart()
		}
		assert.Subset(t, ana.sight().names, []string{"ana", "bo"})
		assert.LessOrEqual(t, max(len(ana.names())-2, len(ana.chat()), len(ana.Member.Markers())), 1)
		for _, text := range ana.chat() {
			assert.Equal(t, bridge.TAK, text.Guest)
		}
	})
}
