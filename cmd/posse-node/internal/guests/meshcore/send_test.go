package meshcore

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

func message(id string, to bridge.Guest, text string) bridge.Message {
	return bridge.Message{ID: id, Time: time.Unix(1000, 0), To: to, From: "Ann", Text: text}
}

func TestAChannelLineDependsOnlyOnItsMessage(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		pieces := message("1", bridge.Guest{Name: "Gil"}, strings.Repeat("word ", 40)).Split(r.Medium().MaxLine)
		require.Len(t, pieces, 2)
		for i, m := range pieces {
			result := r.send(m)
			assert.Empty(t, result, "it has not gone out")
			assert.Equal(t, said(uint32(1000+i), m.Line()), r.one())
			assert.NoError(t, <-result)
		}
		assert.ErrorContains(t, <-r.send(message("2", bridge.Guest{}, strings.Repeat("x", maxLine))), "over the most")
	})
}

func TestACallGoesFirstAndNothingWaitsForEver(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		call := message("2", bridge.Guest{}, "SOS")
		call.Call = true
		text := r.send(message("1", bridge.Guest{}, "hello"))
		r.send(call)
		first, _ := r.next(0)
		assert.Equal(t, said(1000, call.Line()), first)
		assert.ErrorIs(t, <-text, errNoTurn)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, r.Send(ctx, call), context.DeadlineExceeded)
		assert.Empty(t, r.sent(time.Minute))
	})
}

func TestADirectTextIsRetriedAndFinallyFlooded(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil := newPerson(t, 1)
		m := message("1", gil.Guest, "Stay there")
		assert.ErrorContains(t, <-r.send(m), "not a contact")
		r.admit(false, gil)
		r.hear(neighbourly(gil.path(hills, meshchat.NoExtra, nil)))

		var texts []meshchat.Text
		for range 2 {
			result := r.send(m)
			for _, p := range r.sent(time.Minute) {
				assert.Equal(t, len(texts) >= 2, p.Flooded())
				want := meshchat.Text{Stamp: 1000, Attempt: uint8(len(texts)), Body: m.Line()}
				assert.Equal(t, want, open(gil, p, meshchat.ParseText))
				texts = append(texts, want)
			}
			assert.ErrorIs(t, <-result, errNoAck)
		}
		require.Len(t, texts, 2*tries)

		r.hear(ackOf(texts[1].Confirm(gil.Theirs, 0)))
		assert.NoError(t, <-r.send(m), "a late ack counts")
		assert.Empty(t, r.sent(time.Minute))
	})
}

func TestAnAckInAPathReturnTeachesBothEndsTheWay(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil, back := newPerson(t, 1), meshchat.Path{HashSize: 2, Hashes: []byte{1, 2, 3, 4}}
		r.admit(false, gil)
		result := r.send(message("1", gil.Guest, "ok"))
		first := open(gil, r.one(), meshchat.ParseText)
		r.hear(through(back, gil.path(hills, meshchat.TypeAck, first.Confirm(gil.Theirs, 0))))
		assert.NoError(t, <-result)
		reply := r.one()
		assert.Equal(t, hills.Direct(reply), reply)
		assert.Equal(t, back, open(gil, reply, meshchat.ParsePathReturn).Path)

		result = r.send(message("2", gil.Guest, "ok")) // The same words in the same second.
		p := r.one()
		assert.Equal(t, hills.Direct(p), p)
		r.hear(ackOf(first.Confirm(gil.Theirs, 0)))
		assert.Empty(t, result, "that is the ack of the other")
		second := open(gil, p, meshchat.ParseText)
		assert.Equal(t, first.Stamp+1, second.Stamp)
		r.hear(mesh.Packet{Type: meshchat.TypeMultipart, Payload: append([]byte{0x13}, second.Confirm(gil.Theirs, 0)...)})
		assert.NoError(t, <-result)
	})
}

func TestATextThatTheRadioRefusesIsFlooded(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil, tooLong := newPerson(t, 1), errors.New("too long")
		r.admit(false, gil)
		r.hear(neighbourly(gil.path(hills, meshchat.NoExtra, nil)))
		result := r.send(message("1", gil.Guest, "ok"))
		for try := 1; try <= tries; try++ {
			<-r.Ready()
			p, _ := r.Pull(false)
			assert.Equal(t, try == tries, p.Flooded())
			r.Sent(0, tooLong)
		}
		assert.ErrorIs(t, <-result, tooLong)
	})
}

func TestLinks(t *testing.T) {
	assert.Equal(t, "meshcore://channel/add?name=Hill+%26+dale&secret=01000000000000000000000000000000&region_scope=alps",
		ChannelLink(keys, "Hill & dale", "alps"))
	assert.Equal(t, "meshcore://contact/add?name=Base&public_key="+newPerson(t, 1).Theirs.String()+"&type=1", ContactLink(keys, "Base"))
}
