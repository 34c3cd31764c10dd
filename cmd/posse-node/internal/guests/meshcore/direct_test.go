package meshcore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
)

func TestEveryAttemptIsAckedOnce(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil, text := newPerson(t, 1), meshchat.Text{Stamp: 7, Body: "Need water"}
		r.admit(false, gil)
		events := r.hear(through(hills, gil.text(text)), gil.text(text))
		require.Len(t, events, 1)
		assert.Equal(t, bridge.Event{From: gil.Guest, Direct: true, Key: events[0].Key, Text: "Need water"}, events[0])
		reply := r.one()
		assert.True(t, reply.Flooded())
		returned := open(gil, reply, meshchat.ParsePathReturn)
		assert.Equal(t, hills, returned.Path)
		assert.Equal(t, text.Ack(gil.Ours), meshchat.Ack(returned.Extra))

		back := meshchat.Path{HashSize: 2, Hashes: []byte{1, 2}}
		for text.Attempt = 1; text.Attempt < 6; text.Attempt++ {
			assert.Empty(t, r.hear(hills.Direct(gil.text(text))), "it has hops to go")
			assert.Equal(t, events, r.hear(neighbourly(gil.text(text))))
			ack := r.one()
			assert.Equal(t, text.Ack(gil.Ours), meshchat.Ack(ack.Payload))
			if text.Attempt == 1 {
				assert.True(t, ack.Flooded(), "we know no path")
				r.hear(neighbourly(gil.path(back, meshchat.NoExtra, nil)))
			} else {
				assert.Equal(t, back.Direct(ackOf(ack.Payload)), ack)
			}
		}
	})
}

func TestOnlyWhatTheCrewHasIsAcked(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil, text := newPerson(t, 1), meshchat.Text{Stamp: 7, Body: "Need water"}
		assert.Empty(t, r.hear(gil.text(text)), "a stranger")
		r.admit(false, gil)
		r.host.refusing = true
		assert.Len(t, r.hear(gil.text(text)), 1)
		r.host.SetContacts()
		text.Attempt++
		assert.Empty(t, r.hear(gil.text(text)), "a removed contact")
		assert.Empty(t, r.sent(time.Minute))
	})
}

func TestContactsWhoseKeysStartAlikeAreToldApart(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil, twin := newPerson(t, 1), newPerson(t, 2)
		for seed := 3; twin.Ours[0] != gil.Ours[0]; seed++ {
			twin = newPerson(t, seed)
		}
		r.host.SetContacts(bridge.Contact{Guest: bridge.Guest{Name: "has no key"}})
		r.admit(false, gil, twin)
		assert.Equal(t, twin.Guest, r.hear(twin.text(meshchat.Text{Body: "me"}))[0].From)
	})
}

func TestRepliesAreCappedAndGoStale(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil := newPerson(t, 1)
		r.admit(false, gil)
		for stamp := range uint32(100) {
			r.hear(gil.text(meshchat.Text{Stamp: stamp, Body: "again"}))
		}
		assert.Len(t, r.sent(time.Second), maxReplies)
		r.hear(gil.text(meshchat.Text{Body: "while the radio is down"}))
		time.Sleep(2 * radioPatience)
		assert.Empty(t, r.sent(time.Second))
	})
}
