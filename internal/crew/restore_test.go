package crew_test

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// onEachLink runs a scenario over radio, and over IP.
func onEachLink(t *testing.T, scenario func(w *world, has links)) {
	for name, has := range map[string]links{"radio": radio, "ip": ip} {
		t.Run(name, func(t *testing.T) { scenario(newWorld(t), has) })
	}
}

func (w *world) allSeeSOS(name, text string) {
	w.Helper()
	for _, m := range w.members {
		require.NotNil(w, m.sees(name).SOS, "at %s", m.Crew.Name)
		assert.Equal(w, text, m.sees(name).SOS.Text)
		assert.Empty(w, m.sees(name).SOS.AnsweredBy)
	}
}

func TestAnSOSAfterARestoredBackupSurvivesARestart(t *testing.T) {
	// An image of a machine with no clock of its own winds the date back too.
	for name, clockError := range map[string]time.Duration{"true clock": 0, "wound back": -2 * time.Hour, "no date": -57 * 365 * 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			onEachLink(t, func(w *world, has links) {
				ana, bo := w.pair(has)
				restore := ana.backup()
				ana.raise("drill")
				bo.awaitSOS("ana", true)
				bo.answer("ana")
				ana.cancel()
				bo.awaitSOS("ana", false)
				bo.Crash()

				w.run(time.Hour)
				restore()
				ana.ClockError = clockError
				ana.raise("for real")
				ana.restart()
				// A crash just after any commit must not lose it either.
				ana.OnCommit = func(b mvds.Batch) {
					if len(b.Add) > 0 {
						w.clock.After(0, ana.restart)
					}
				}
				start(bo)
				w.run(time.Hour)
				w.allSeeSOS("ana", "for real")
			})
		})
	}
}

func TestABackupTakenDuringACallDoesNotRaiseItAgain(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		ana.raise("twisted ankle")
		w.run(10 * time.Minute)
		restore := ana.backup()
		ana.cancel()
		bo.awaitSOS("ana", false)
		restore()
		w.run(time.Hour)
		assert.Nil(w, ana.sees("ana").SOS)
		assert.Nil(w, bo.sees("ana").SOS)
	})
}

func TestARestoredMemberGetsBackWhatItLostHoweverMuchItWrites(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		restore := ana.backup()
		for i := range 20 {
			bo.awaitDelivery(bo.say("", fmt.Sprint("lost ", i)))
		}
		bo.Crash()
		restore()
		for i := range 30 {
			ana.say("", fmt.Sprint("new ", i))
		}
		start(bo)
		w.until("both have all", func() bool { return len(ana.reads()) == 50 && len(bo.reads()) == 50 })
	})
}

// flipBit damages the last byte of the content of a stored, signed message.
func (m *member) flipBit(id mvds.ID) {
	m.damage(id, func(r *mvds.Record) {
		r.Body = slices.Clone(r.Body)
		r.Body[len(r.Body)-ed25519.SignatureSize-1] ^= 1
	})
}

func (m *member) damage(id mvds.ID, change func(*mvds.Record)) {
	state, err := m.Store.State()
	require.NoError(m.w, err)
	records := m.records()
	change(&records[slices.IndexFunc(records, func(r mvds.Record) bool { return r.ID == id })])
	m.Store = &mvds.MemoryStore{}
	require.NoError(m.w, m.Store.Commit(mvds.Batch{Add: records, State: state}))
}

func TestAFlippedBitIsNotShownAndIsMended(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		id := ana.say("", "meet at hut 2")
		ana.awaitDelivery(id)
		ana.Crash()
		bo.flipBit(id)
		bo.restart()
		assert.Empty(w, bo.reads())
		assert.Equal(w, 1, bo.Member.Stats().Damaged)

		start(ana)
		bo.await(id)
		assert.Equal(w, []string{"meet at hut 2"}, bo.reads())
		bo.restart()
		assert.Zero(w, bo.Member.Stats().Damaged)
	})
}

func TestADamagedProfileHidesACallOnlyUntilItIsMended(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		ana.raise("help")
		bo.awaitSOS("ana", true)
		bo.flipBit(ana.records()[0].ID)
		bo.restart()
		require.Equal(w, []string{"bo"}, bo.names())
		bo.awaitSOS("ana", true)
	})
}

// The two stores then hold as many messages as each other.
func TestARestoredMemberGetsTheCallThatReplacedAnOldCancel(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		bo.raise("drill")
		bo.cancel()
		w.run(20 * time.Minute)
		restore := ana.backup()
		bo.raise("for real")
		w.run(20 * time.Minute)
		restore()
		require.Nil(w, ana.sees("bo").SOS)
		ana.awaitSOS("bo", true)
	})
}

func TestAPhonesCallOutlastsARemovalThatABackupHid(t *testing.T) {
	calls, goes := (*member).raiseFor, (*member).removeTracker
	for name, deeds := range map[string][2]func(*member, crew.Slot){"removed first": {goes, calls}, "called first": {calls, goes}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ana, bo := w.pair(ip)
			slot := ana.addTracker("bea")
			restore := ana.backup()
			deeds[0](ana, slot)
			w.run(time.Minute)
			bo.Crash()
			restore()
			deeds[1](ana, slot)
			start(bo)
			w.run(time.Hour)
			w.allSeeSOS("bea", "")
		})
	}
}

func TestAFlippedBitInAStoredVersionMutesNoCall(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.raise("drill")
	ana.cancel()
	w.run(time.Minute)
	bo.damage(ana.newest(), func(r *mvds.Record) { r.Version ^= 1 << 30 })
	bo.restart()
	ana.raise("for real")
	bo.awaitSOS("ana", true)
}

func TestOurOwnDirectTextWaitsForItsRecipientsProfile(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.add("ana", ip), w.add("bo", ip)
	restore := ana.backup()
	w.meet(ana, bo)
	text := ana.record(ana.say("bo", "between us"))
	bo.Crash()
	restore()
	ana.inject("any", text.Message)
	w.run(time.Second)
	assert.False(t, ana.Member.Holds(text.ID), "a reader that follows would pass it unread")
	ana.inject("any", bo.records()[0].Message)
	w.run(time.Second)
	assert.Equal(t, []string{"between us"}, ana.reads())
}
