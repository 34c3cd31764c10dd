package mvds

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// hearRelayed hands the member a far payload that came by way of others.
func (m *member) hearRelayed(from transport.PeerID, p wire.Payload) {
	m.Receive(0, transport.Frame{From: from, Data: m.codec(0).Encode(&p), Far: true, Relayed: true})
}

func only(frames []sent, word string) []sent {
	return slices.DeleteFunc(slices.Clone(frames), func(f sent) bool { return tally([]sent{f}, word) == 0 })
}

func isFar(f sent) bool { return f.Far }

// mentions reports whether a frame makes a claim about id, which a radio shortens.
func (f sent) mentions(kind wire.ClaimKind, id ID) bool {
	return slices.ContainsFunc(f.ids(kind), func(named ID) bool { return wire.ID(named).Short() == wire.ID(id).Short() })
}

func idsOf(messages []Message) (ids []ID) {
	for _, m := range messages {
		ids = append(ids, m.ID())
	}
	return ids
}

func requestOf(holder transport.PeerID, id ID) wire.Payload {
	return wire.Payload{Claims: []wire.Claim{{Kind: wire.Request, IDs: wireIDs(id), Peers: names(holder)}}}
}

// deafened returns bob, who has asked ann for a message in vain.
func deafened(t *testing.T) (w *world, bob *member) {
	t.Helper()
	w = newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	ann.off = true
	for _, m := range texts("lost", exchange.DeafRounds+1) {
		bob.hear("ann", claiming(wire.Offer, m.ID()))
		require.NotEmpty(t, only(w.run(time.Second), "request"))
	}
	return w, bob
}

// asksFar has ann offer a new message, and tells how it is first requested.
func asksFar(t *testing.T, bob *member, body string) bool {
	t.Helper()
	id := text(epoch, body).ID()
	bob.hear("ann", claiming(wire.Offer, id))
	frames := bob.w.run(time.Second)
	i := slices.IndexFunc(frames, func(f sent) bool { return f.mentions(wire.Request, id) })
	require.GreaterOrEqual(t, i, 0)
	return frames[i].Far
}

func TestADeafHolderIsAskedFarAndAnswersNear(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	history := texts("old", 60)
	ann.preload(history...)
	w.lose = func(f sent, _ transport.PeerID) bool { return f.From == "bob" && !f.Far }

	frames := w.run(time.Hour)
	assert.Len(t, bob.stored, len(history))
	assert.Equal(t, len(history), tally(frames, "message"))
	assert.False(t, slices.ContainsFunc(only(frames, "message"), isFar), "no message is relayed")
	for _, id := range idsOf(history) {
		assert.Equal(t, names("bob"), ann.Holders(id))
	}
}

func TestADeafHolderIsAckedFar(t *testing.T) {
	w, bob := deafened(t)
	repair, mine := text(epoch, "hi"), bob.say("mine")
	bob.commit()
	for name, p := range map[string]wire.Payload{"repair": carrying(repair), "offer": claiming(wire.Offer, mine)} {
		bob.hear("ann", p)
		acks := only(w.run(30*time.Second), "ack")
		require.NotEmpty(t, acks, name)
		assert.True(t, acks[0].Far, name)
	}
}

func TestAHolderThatNeverHearsUsIsAskedEverLess(t *testing.T) {
	w := newWorld(t, radio)
	ann, _ := w.pair(BatchMode)
	w.lose = func(f sent, _ transport.PeerID) bool { return f.From == "bob" }
	ann.preload(text(epoch, "old"))
	early := len(only(w.run(10*time.Minute), "request"))
	w.run(2 * time.Hour)
	late := len(only(w.run(2*time.Hour), "request"))
	assert.Positive(t, late)
	assert.Less(t, late, early*12/2, "the rate has at least halved")
	assert.LessOrEqual(t, late, 120, "to one frame a minute at most")
}

func TestDeafnessEnds(t *testing.T) {
	for name, cure := range map[string]func(*member){
		"when the holder asks us by name": func(bob *member) { bob.hear("ann", requestOf("bob", ID{1})) },
		"after a while": func(bob *member) {
			bob.hear("ann", carrying(append(texts("lost", exchange.DeafRounds+1), text(epoch, "before"))...))
			bob.w.run(time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, bob := deafened(t)
			require.True(t, asksFar(t, bob, "before"))
			cure(bob)
			assert.False(t, asksFar(t, bob, "after"))
		})
	}
}

func TestAPeerThatAsksByNameFromAfarIsServedAsANeighbour(t *testing.T) {
	w := newWorld(t, radio)
	ann := w.add(Config{Self: "ann"})
	history := texts("old", 3)
	ann.hear("cat", carrying(history...))
	w.run(time.Hour)

	ann.hearRelayed("bob", requestOf("ann", history[0].ID()))
	frames := w.run(time.Minute)
	require.Len(t, only(frames, "message"), 1)
	assert.False(t, only(frames, "message")[0].Far)
	require.NotEmpty(t, only(frames, "offer"), "a distant peer would be offered only what ann wrote")
	assert.True(t, only(frames, "offer")[0].mentions(wire.Offer, history[2].ID()))
}

func TestABacklogOfferedFromAfarIsAskedOfTheNeighbourHeardLast(t *testing.T) {
	w := newWorld(t, radio)
	bob := w.add(Config{Self: "bob"})
	for _, neighbour := range names("dan", "cat") {
		w.run(time.Second)
		bob.hear(neighbour, wire.Payload{})
	}
	bob.hearRelayed("ann", claiming(wire.Offer, idsOf(texts("old", pacing.FewMessages+1))...))
	requests := only(w.run(time.Second), "request")
	require.NotEmpty(t, requests)
	assert.Equal(t, names("cat"), requests[0].Claims[0].Peers)
}
