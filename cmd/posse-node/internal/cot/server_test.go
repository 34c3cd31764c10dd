package cot

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/bridgetest"
	"github.com/posse-mesh/posse/internal/guesttest/taktest"
)

func TestOnlyAnAdmittedClientGetsAnything(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Hal")
		gus := r.join("Gus")
		r.set(Snapshot{People: []Person{placed("a3"), {ID: "b1", Name: "Bo", SOS: true}}, Markers: []Marker{clue}, Shapes: []Shape{field}})
		gus.Ping()
		require.NoError(t, r.Send(t.Context(), bridge.Message{ID: "1", Text: "for all"}))
		require.Error(t, r.Send(t.Context(), bridge.Message{ID: "2", To: guestNamed("Gus"), Text: "for Gus"}))
		wait(time.Minute)
		require.Len(t, gus.Events(), 1)
		assert.Equal(t, "t-x-c-t-r", gus.Events()[0].Type)
		assert.Zero(t, r.snapshots.Load())

		r.admit("Gus")
		wait(lookEvery)
		assert.Equal(t, []string{"posse-a3", "posse-b1", "posse-b1-9-1-1", "posse-marker-m1", "posse-shape-s1"}, uids(gus))
		assert.Equal(t, "*:-1:stcp", gus.Map()["posse-a3"].Contact.Endpoint)
		assert.Equal(t, "*:-1:stcp", gus.Map()["posse-b1"].Contact.Endpoint, "someone with no position can be written to")

		r.admit()
		require.NoError(t, r.Send(t.Context(), bridge.Message{ID: "3", Text: "for all"}))
		wait(lookEvery)
		assert.Empty(t, uids(gus))
		events, snapshots := len(gus.Events()), r.snapshots.Load()
		wait(time.Minute)
		assert.Len(t, gus.Events(), events)
		assert.Empty(t, gus.Chats())
		assert.Equal(t, snapshots, r.snapshots.Load())

		r.admit("Gus")
		wait(lookEvery)
		assert.Len(t, uids(gus), 5)
	})
}

func TestAClientIsNotShownItsOwn(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Gus", "Hal")
		gus, hal := r.join("Gus"), r.join("Hal")
		person, marker := Person{ID: "Gus", Fix: ann.Fix, Reported: time.Now().Add(-time.Hour), SOS: true}, clue
		marker.ByID = "Gus"
		r.set(Snapshot{People: []Person{person}, Markers: []Marker{marker}})
		require.NoError(t, r.Send(t.Context(), bridge.Message{ID: "1", FromID: "Gus", Text: "SOS", Call: true}))
		wait(lookEvery)
		assert.Empty(t, gus.Events())
		assert.Equal(t, []string{"posse-Gus", "posse-Gus-9-1-1", "posse-Gus-last", "posse-marker-m1"}, uids(hal))
		assert.Len(t, hal.Chats(), 1)

		marker.ByID = "a3"
		r.set(Snapshot{People: []Person{person}, Markers: []Marker{marker}})
		assert.Equal(t, []string{"posse-marker-m1"}, uids(gus))
	})
}

func TestAClientThatReturnsIsToldWhatHasGone(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Gus")
		gus := r.join("Gus")
		caller := Person{ID: "b1", SOS: true}
		r.set(Snapshot{People: []Person{caller}, Markers: []Marker{clue}, Shapes: []Shape{field}})
		r.set(Snapshot{People: []Person{caller}, Shapes: []Shape{field}})
		wait(time.Minute) // The marker's deletes have all been written, perhaps to a dead link.
		gus.Close()
		r.set(Snapshot{People: []Person{{ID: "b1"}}, Shapes: []Shape{field}})
		wait(time.Hour)

		gus = r.join("Gus")
		wait(lookEvery)
		var got []string
		for _, e := range gus.Events() {
			got = append(got, e.Type+" "+e.UID)
		}
		assert.Equal(t, []string{"b-a-o-can posse-b1-9-1-1", "t-x-d-d posse-marker-m1-delete", "a-f-G-U-C posse-b1", "u-d-f posse-shape-s1"}, got)
	})
}

func TestAHundredClients(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		var (
			names   []string
			crew    Snapshot
			clients []*taktest.Client
		)
		for i := range 100 {
			name := fmt.Sprint("G", i)
			names, crew.People, clients = append(names, name), append(crew.People, placed(name)), append(clients, r.join(name))
		}
		r.admit(names...)
		r.set(crew)
		texts := r.heard(func() {
			for i, c := range clients {
				go c.ChatAll("from " + names[i])
				go c.ChatTo("posse-"+names[(i+1)%100], "", "for "+names[(i+1)%100])
			}
		})
		assert.Len(t, texts, 100)
		for i, c := range clients {
			assert.Len(t, c.Map(), 99)
			want, got := map[string]int{"for " + names[i]: 1}, map[string]int{}
			for _, name := range names {
				want["from "+name] = 1
			}
			delete(want, "from "+names[i])
			for _, chat := range c.Chats() {
				got[chat.Text]++
			}
			require.Equal(t, want, got)
		}
		assert.EqualValues(t, 1, r.snapshots.Load())
	})
}

func TestOverTCP(t *testing.T) {
	t.Parallel()
	s, err := Listen("127.0.0.1:0", func() Snapshot { return Snapshot{Markers: []Marker{clue}} })
	require.NoError(t, err)
	assert.Equal(t, bridge.Medium{Network: bridge.TAK}, s.Medium())
	assert.Equal(t, bridge.Status{Warnings: []string{"The TAK server listens only on " + s.Addr().String() + ", where no phone can reach it."}}, s.Status())
	_, err = Listen(s.Addr().String(), nil)
	require.ErrorContains(t, err, s.Addr().String())

	var host bridgetest.Host
	host.SetContacts(bridge.Contact{Guest: guestNamed("Gus")})
	background(t, func(ctx context.Context) { s.Run(ctx, &host) })
	gus := taktest.Dial(t, s.Addr().String(), "uid-Gus", "Gus")
	gus.Position(here.Lat, here.Lon)
	require.Eventually(t, func() bool { return len(gus.Map()) == 1 }, time.Minute, 10*time.Millisecond)

	require.NoError(t, s.Close())
	require.Eventually(t, func() bool { return !gus.Connected() }, time.Minute, 10*time.Millisecond)
	assert.ErrorIs(t, s.Status().Err, net.ErrClosed)
	assert.NoError(t, s.Close())
}
