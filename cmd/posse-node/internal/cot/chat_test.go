package cot

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/guesttest/taktest"
)

func TestSend(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		const markup = `</remarks></detail></event><event uid="x"> &amp; ]]> é`
		all := bridge.Message{ID: "m.1", From: ann.Name, FromID: "a3", Text: markup + "\a\xff"}
		direct := bridge.Message{ID: "m2", To: guestNamed("Gus"), From: "Bo", FromID: "b1", Text: "Come back"}
		r.admit("Gus", "Hal")
		require.NoError(t, r.Send(t.Context(), all))
		require.ErrorIs(t, r.Send(t.Context(), direct), errAway)

		gus, hal := r.join("Gus"), r.join("Hal")
		r.set(Snapshot{People: []Person{placed("a3")}})
		require.NoError(t, r.Send(t.Context(), all))
		require.NoError(t, r.Send(t.Context(), direct))
		synctest.Wait()
		forAll := taktest.Chat{ID: "m-1", FromUID: "posse-a3", From: ann.Name, Room: taktest.AllRooms, Text: markup + "\uFFFD\uFFFD"}
		assert.Equal(t, []taktest.Chat{forAll}, hal.Chats())
		assert.Equal(t, []taktest.Chat{forAll, {ID: "m2", FromUID: "posse-b1", From: "Bo", Room: "uid-Gus", Text: "Come back"}}, gus.Chats())
		assert.Equal(t, here.Lat, gus.Map()["posse-a3"].Point.Lat, "a text does not move its writer")
		assert.NotEmpty(t, gus.Map()["posse-b1"].Contact.Endpoint, "a writer who is not on the map can be answered")
	})
}

func TestClientsChatWithEachOther(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		ida := bridge.Contact{Guest: guestNamed("Ida"), PersonID: "Ida"}
		r.host.SetContacts(bridge.Contact{Guest: guestNamed("Gus")}, bridge.Contact{Guest: guestNamed("Hal"), PersonID: "Hal"}, ida)
		gus, hal, third, stranger := r.join("Gus"), r.join("Hal"), r.join("Ida"), r.join("Sam")

		assert.Len(t, r.heard(func() { stranger.ChatAll("let me in"); stranger.ChatTo("posse-Hal", "Hal", "please") }), 2)
		assert.Len(t, r.heard(func() { gus.ChatAll("hello") }), 1)
		require.Len(t, hal.Chats(), 1)
		hello := hal.Chats()[0]
		assert.Equal(t, "Gus (guest)", hello.From)
		assert.NotContains(t, hello.FromUID, "uid-Gus", "a uid is all that it takes to pass for a guest")
		assert.NotEmpty(t, hal.Map()[hello.FromUID].Contact.Endpoint)

		var id string
		assert.Empty(t, r.heard(func() { id = hal.ChatTo(hello.FromUID, hello.From, "hello, Gus") }))
		assert.Equal(t, []taktest.Chat{{ID: id, FromUID: "posse-Hal", From: "Hal (guest)", Room: "uid-Gus", Text: "hello, Gus"}}, gus.Chats())
		assert.Equal(t, []taktest.Chat{hello}, third.Chats())
		assert.Empty(t, stranger.Events())

		third.Close()
		synctest.Wait()
		heard := r.heard(func() { hal.ChatTo("posse-Ida", "Ida", "for later") })
		require.Len(t, heard, 1)
		assert.Equal(t, "Ida", heard[0].To, "the crew carries a text for a guest who is not here")
	})
}
