package crew_test

import (
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
)

func TestNobodyCanBeAnother(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	ana.moveTo(place(1))
	ana.raise("help")
	bo.awaitSOS("ana", true)
	ana.Crash()
	letter := bo.say("ana", "coming")

	asAna := func(kind byte, content []byte) mvds.Message {
		return cy.Member.Forge(ana.Crew.Key, cy.Crew.Key, kind, 99, content)
	}
	text, cancel := asAna(crew.KindText, []byte("all is well")), asAna(crew.KindSOS, []byte{0, 0, 0})
	receipt, err := cy.Member.ForgeReceipt(letter, ana.Crew.Key, bo.Crew.Key)
	require.NoError(t, err)
	cy.Crash()
	bo.inject("any", text, receipt, cancel)
	w.run(time.Minute)
	assert.EqualValues(t, 2, bo.Member.Stats().Refused, "the text and the cancel")
	assert.Equal(t, []string{"coming"}, bo.reads())
	assert.False(t, bo.text(letter).Delivered)
	assert.NotNil(t, bo.sees("ana").SOS)

	// A beacon is not signed, so it is taken. But ana is not locked out.
	forged := beacons.Beacon{Source: bo.sees("ana").Short, TS: bo.sees("ana").TS + 1<<30, Fix: &beacons.Fix{Position: place(50)}}
	bo.injectBeacon(forged)
	require.True(t, bo.seesAt("ana", place(50)))
	start(ana)
	bo.awaitAt("ana", place(1))
	assert.True(t, ana.seesAt("ana", place(1)))
	clashes, age := ana.Member.Clashes()
	assert.Equal(t, 1, clashes)
	assert.NotNil(t, age)
}

func TestACloneIsNoticedThoughItsTSIsNotAhead(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	clashesAfter := func(b beacons.Beacon) int {
		ana.injectBeacon(b)
		count, _ := ana.Member.Clashes()
		return count
	}
	ana.moveTo(place(1))
	w.run(10 * time.Minute)
	ours := ana.Member.LastBeacon()
	elsewhere, between, ancient := ours, ours, ours
	elsewhere.Fix = &beacons.Fix{Position: place(50), Time: ours.Fix.Time}
	between.TS -= 10
	ancient.TS -= 24 * 60 * 60

	assert.Zero(t, clashesAfter(ours))
	assert.Zero(t, clashesAfter(ancient), "it may be from before a restart")
	assert.Equal(t, 1, clashesAfter(elsewhere))
	assert.Equal(t, 1, clashesAfter(elsewhere), "one beacon counts once")
	assert.Equal(t, 2, clashesAfter(between))
	assert.Equal(t, ours, ana.Member.LastBeacon())
}

func TestALookalikeNameIsMarked(t *testing.T) {
	for _, name := range []string{"ANA", "ana ", "ana\u200b", "\uff41na"} {
		t.Run(fmt.Sprintf("%+q", name), func(t *testing.T) {
			w := newWorld(t)
			_, bo := w.pair(ip)
			bo.inject("any", bo.Member.ForgeProfile(keyOf("impostor"), name))
			w.run(time.Second)
			if names := bo.names(); len(names) > 2 { // Refusing it would do too.
				assert.Contains(t, names[1], "#")
				assert.Contains(t, names[2], "#")
			}
		})
	}
}

func TestAReflashedDeviceIsNotCutOff(t *testing.T) {
	w := newWorld(t)
	ana, old := w.pair(radio)
	oldID := old.people()[0].ID
	old.Crash()
	lost := ana.say("bo", "for the old key")
	w.run(time.Minute)

	bo := w.add("bo", radio)
	bo.Crew.Key = keyOf("bo, reflashed")
	line(ana, bo)
	start(bo)
	newID := bo.people()[0].ID
	w.until("ana lists both", func() bool { return len(ana.people()) == 3 })
	assert.ElementsMatch(t, []string{"ana", "bo#" + oldID[:6], "bo#" + newID[:6]}, ana.names())

	ana.awaitDelivery(ana.say("bo", "for the new key"))
	bo.await(lost)
	w.run(time.Hour)
	assert.Equal(t, []string{"for the new key"}, bo.reads())
	assert.False(t, ana.text(lost).Delivered)
	assert.Equal(t, []string{"bo#" + oldID[:6]}, ana.text(lost).Missing)

	// The identity is on the disk, so another radio makes no difference.
	bo.Crash()
	swapped := &member{w: w, Host: bo.Host, neighbours: bo.neighbours}
	bo.Modem = swapped
	start(swapped)
	ana.awaitDelivery(ana.say("bo", "with a new radio"))
	assert.NotEmpty(t, swapped.aired)
	assert.Len(t, ana.people(), 3)
}

// twins are two seeds whose keys have one short id.
var twins = [2]string{"twin 1564", "twin 2026"}

func TestTwoSourcesWithOneShortIDSettleIt(t *testing.T) {
	for name, has := range map[string]links{"radio": radio, "ip": ip} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ana, bo, cy := w.add("ana", has), w.add("bo", has), w.add("cy", has)
			ana.Crew.Key, cy.Crew.Key = keyOf(twins[0]), keyOf(twins[1])
			require.Equal(t, crew.ShortID(ana.Crew.Key), crew.ShortID(cy.Crew.Key))
			line(ana, bo, cy)
			start(ana, bo, cy)
			ana.moveTo(place(1))
			cy.moveTo(place(2))

			w.until("they part", func() bool { return ana.short() != cy.short() })
			for _, m := range w.members {
				w.until("each is in its place", func() bool { return m.seesAt("ana", place(1)) && m.seesAt("cy", place(2)) })
			}
			ana.awaitDelivery(ana.say("cy", "hello, twin"))
			w.run(10 * time.Minute)
			settled := ana.short()
			ana.restart()
			assert.Equal(t, settled, ana.short())
		})
	}
}

func TestAMemberRestoredFromABackupGetsGoingAgain(t *testing.T) {
	for name, has := range map[string]links{"radio": radio, "ip": ip} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ana, bo := w.pair(has)
			ana.moveTo(place(1))
			restore := ana.backup()
			for i := range 80 { // more frames than a replay window holds
				ana.moveTo(place(2))
				ana.awaitDelivery(ana.say("", fmt.Sprint("forgotten ", i)))
			}

			restore()
			ana.setYear(1970) // So the clock cannot carry its ts past the old ones.
			ana.moveTo(place(3))
			ana.awaitDelivery(ana.say("bo", "back again"))
			bo.awaitAt("ana", place(3))
			w.until("ana has her own texts back", func() bool { return len(ana.reads()) == 81 })
			assert.Greater(t, ana.text(ana.say("", "next")).Count, uint64(80), "the highest count of the forgotten texts")
		})
	}
}

func TestAnSOSAfterARestoredBackupIsNotLost(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	restore := ana.backup()
	ana.raise("drill")
	bo.awaitSOS("ana", true)
	ana.cancel()
	bo.awaitSOS("ana", false)
	bo.Crash()

	w.run(time.Hour)
	restore()
	ana.raise("for real")
	start(bo)
	w.run(10 * time.Minute)
	for _, m := range w.members {
		require.NotNil(t, m.sees("ana").SOS, "at %s", m.Crew.Name)
		assert.Equal(t, "for real", m.sees("ana").SOS.Text)
	}
}

func TestARestoredBackupReusesNoKeystream(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.Crash()
	ana.ClockError = -host.Epoch.Sub(time.Unix(0, 0))
	restore := ana.backup()
	first := ana.record(ana.say("bo", strings.Repeat("a", 32))).Body
	restore()
	second := ana.record(ana.say("bo", strings.Repeat("b", 32))).Body

	difference := make([]byte, len(first))
	subtle.XORBytes(difference, first, second)
	assert.NotContains(t, string(difference), string(slices.Repeat([]byte{'a' ^ 'b'}, 32)))
}

func TestAHelloDoesNotEraseTheLastPosition(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	restore := ana.backup()
	ana.moveTo(place(1))
	bo.awaitAt("ana", place(1))
	w.run(time.Minute)
	restore()
	w.run(10 * time.Minute)
	assert.True(t, bo.seesAt("ana", place(1)))
	bo.restart()
	assert.True(t, bo.seesAt("ana", place(1)))
}

func TestTwoMembersWithOneHandleAreToldApart(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.add("ana", ip), w.add("bo", ip), w.add("cy", ip)
	ana.Crew.Key, cy.Crew.Key = keyOf("namesake 2010"), keyOf("namesake 2975")
	w.meet(ana, bo, cy)
	require.Equal(t, bo.sees("ana").ID[:6], bo.sees("cy").ID[:6])
	for _, m := range []*member{ana, cy} {
		for _, to := range []string{"", "bo"} {
			id := m.say(to, "it is me")
			m.awaitDelivery(id)
			assert.Equal(t, m.Crew.Name, bo.text(id).From)
		}
	}
	bo.awaitDelivery(bo.say("cy", "not for ana"))
	assert.Contains(t, cy.reads(), "not for ana")
	assert.NotContains(t, ana.reads(), "not for ana")
}

func TestABadNameIsRefusedWithItsCause(t *testing.T) {
	for name, cause := range map[string]string{
		" ": "empty", strings.Repeat("x", crew.MaxName+1): "limit is 64", "\xff": "not UTF-8", "a\x1b[2Jna": "control character",
	} {
		_, err := crew.CleanName(name)
		assert.ErrorContains(t, err, cause)
	}
	name, err := crew.CleanName(" Zoe\u0308\n")
	require.NoError(t, err)
	assert.Equal(t, "Zo\u00eb", name)
}
