package client_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

func TestAWipedHubIsNoticedAndRefilled(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.visit(a, moveTo(46), say("", "first"))
	w.visit(a)
	w.visit(b, say("", "second"))
	w.hub.Wipe()
	w.hub.Start()
	w.up(b)
	w.run(50 * time.Millisecond)
	require.False(t, w.text(b, "second").AtHub)
	w.run(time.Minute)
	require.True(t, w.text(b, "second").AtHub)
	b.Crash()

	w.up(c)
	w.run(time.Second)
	require.Len(t, w.texts(c), 2)
	require.NotNil(t, w.person(c, a).Fix)
}

func TestARestoredHubIsNoticedEvenOnceItsLogIsAsLongAgain(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.visit(a, say("", "before"))
	backup := w.hub.Log.Clone()
	w.visit(a, say("", "after"))
	w.hub.Crash()
	w.hub.Log = backup
	w.hub.Start()
	w.writeHistory(b, 50)
	w.visit(b)

	w.up(a)
	w.run(10 * time.Second)
	require.Len(t, w.texts(a), 52)
	w.up(c)
	w.run(time.Second)
	require.Len(t, w.texts(c), 52)
}

func TestPastItsQuotaAHubKeepsTheNewestAndNobodyBringsTheRestBack(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.hub.Quota = 20 << 10
	w.hub.Start()
	w.writeHistory(a, 300)
	w.up(a)
	w.do(a, callForHelp)
	w.run(10 * time.Second)

	w.gossip = true
	newcomer := w.measure(func() { w.up(b); w.run(10 * time.Minute) })
	require.Len(t, w.texts(b), 300)
	require.Equal(t, 1, newcomer.put, "its profile")
	a.Crash()
	b.Crash()

	w.up(c)
	w.run(time.Second)
	require.NotNil(t, w.person(c, a).SOS)
	kept := w.texts(c)
	require.InDelta(t, 75, len(kept), 15)
	for i, text := range kept {
		require.Equal(t, fmt.Sprint("m0 ", 300-len(kept)+i), text.Text)
	}
}

func TestWhatAHubCannotKeepIsNotAtHub(t *testing.T) {
	w := newWorld(t, 1)
	a := w.members[0]
	w.hub.Quota = 2 << 10
	w.hub.Start()
	w.hub.Log.Fault = func() error { return errors.New("full") }
	long := string(slices.Repeat([]byte("a"), 1000))
	w.up(a)
	w.do(a, say("", "short", long))
	failing := w.measure(func() { w.run(time.Hour) })
	require.False(t, w.text(a, "short").AtHub)
	require.Less(t, failing.frames, 200, "it backs off")

	w.hub.Log.Fault = nil
	w.run(10 * time.Minute)
	require.True(t, w.text(a, "short").AtHub)
	require.False(t, w.text(a, long).AtHub)
}

// hide has a hub withhold the items of a lane.
func hide(lane wire.Lane) func([]byte) []byte {
	return func(frame []byte) []byte {
		reply, _ := wire.ParseReply(frame)
		if l, ok := reply.(wire.Listing); ok {
			l.Entries = slices.DeleteFunc(l.Entries, func(e wire.Entry) bool { return e.Lane == lane })
			return l.Reply()
		}
		return frame
	}
}

func TestMailWaitsForItsAuthorsProfileAcrossARestart(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.writeHistory(a, 600) // More than the core keeps waiting.
	w.visit(a)
	w.hub.Tamper = hide(wire.Keyed)
	w.up(b)
	w.run(2 * time.Minute)
	require.Empty(t, w.texts(b))
	b.Crash()
	w.up(b)
	w.run(2 * time.Minute)

	w.hub.Tamper = nil
	b.HangUp(w.hub)
	b.Dial(w.hub)
	w.run(5 * time.Second)
	require.Len(t, w.texts(b), 600)
}

func TestAHubThatWithholdsATextCannotMakeItSeemHeld(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.visit(a, say("", "withheld"))
	w.hub.Tamper = hide(wire.Plain)
	w.visit(b, say("", "mine"))
	w.hub.Tamper = nil
	w.up(a)
	w.run(time.Minute)
	require.Len(t, w.texts(a), 2)
	require.Empty(t, w.text(a, "withheld").HeldBy)
}

func TestAHubThatSendsGarbageHarmsOnlyItsOwnMail(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	liar, r := w.newHub("liar"), rand.New(rand.NewPCG(1, 2))
	w.writeHistory(a, 50)
	w.up(a)
	a.Dial(liar)
	w.run(time.Second)
	a.Crash()

	liar.Tamper = func(frame []byte) []byte {
		frame = slices.Clone(frame)
		for range r.IntN(2) * (1 + len(frame)/50) {
			frame[r.IntN(len(frame))] = byte(r.Uint32())
		}
		return frame
	}
	require.NoError(t, b.Start())
	for range 300 {
		b.HangUp(liar)
		b.Dial(liar)
		w.run(time.Second)
	}
	written := map[string]bool{}
	for n := range 50 {
		written[fmt.Sprint("m0 ", n)] = true
	}
	for _, text := range w.texts(b) {
		require.True(t, written[text.Text])
	}

	w.up(b)
	w.run(10 * time.Second)
	require.Len(t, w.texts(b), 50)
	require.Len(t, b.Member.People(), 2)
	require.Zero(t, b.Member.Stats().Refused)
}

func TestAnotherCrewsMailIsNotRead(t *testing.T) {
	w := newWorld(t, 2)
	a, stranger := w.members[0], w.members[1]
	stranger.Crew.Secret[0]++
	w.visit(a, moveTo(46), say("", "private"))
	w.up(stranger)
	w.run(time.Minute)
	require.Len(t, w.records(stranger), 1, "its own profile")
	require.Less(t, w.cost.frames, 100, "and it does not keep asking")
}
