package mvds

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// withReleased returns ann, who has heard from bob. He is a version 1 peer, whose
// frames the test writes.
func withReleased(t *testing.T) (w *world, ann *member) {
	w = newWorld(t, radio)
	ann = w.add(Config{Self: "ann"})
	w.run(time.Minute)
	ann.hear("bob", claiming(wire.Ack, ID{1}))
	w.run(time.Minute)
	return w, ann
}

func TestAVersion1NeighbourIsOfferedWhatItLacks(t *testing.T) {
	w, ann := withReleased(t)
	id := ann.say("hi")
	offers := only(w.run(time.Minute), "offer")
	require.NotEmpty(t, offers)
	assert.True(t, offers[0].mentions(wire.Offer, id))
	assert.Equal(t, names("bob"), offers[0].Claims[0].Peers)

	ann.hear("bob", requestOf("ann", id))
	assert.Equal(t, []string{"hi"}, bodies(w.run(0)))
	ann.hear("bob", claiming(wire.Ack, id))
	assert.Equal(t, names("bob"), ann.Holders(id))
	answer := digesting("ann", wire.AllTime, text(epoch, "hi")).Digests // to the audit
	ann.hear("bob", wire.Payload{Digests: answer})
	assert.Empty(t, script(w.run(time.Hour)))
}

func TestAVersion1NeighboursOfferIsRequestedAndAcked(t *testing.T) {
	w, ann := withReleased(t)
	m := text(epoch, "hi")
	ann.hear("bob", claiming(wire.Offer, m.ID()))
	requests := w.run(turn)
	require.Equal(t, []string{"ann: request"}, script(requests))
	assert.True(t, requests[0].mentions(wire.Request, m.ID()))

	ann.hear("bob", carrying(m))
	acks := only(w.run(time.Minute), "ack")
	require.Len(t, acks, 1)
	assert.True(t, acks[0].mentions(wire.Ack, m.ID()))
}

func TestAVersion1NeighbourOverhearsAcksOfWhatOthersSend(t *testing.T) {
	w, ann := withReleased(t)
	ann.hear("cat", reconciling(carrying(text(epoch, "hi"))))
	assert.Equal(t, 1, tally(w.run(time.Minute), "ack"))
}

func TestAVersion1NeighbourIsNotPulledFrom(t *testing.T) {
	w, ann := withReleased(t)
	digest := digesting("bob", wire.AllTime, texts("old", 20)...)
	digest.Reconciles = false
	ann.hear("bob", digest)
	assert.Zero(t, tally(w.run(time.Minute), "pull"))

	ann.hear("bob", reconciling(digest))
	assert.Positive(t, tally(w.run(time.Minute), "pull"), "until it is upgraded")
}

func TestAnUpgradedNeighbourGetsClaimsOnlyAfterAStall(t *testing.T) {
	w, ann := withReleased(t)
	ann.hear("bob", reconciling(carrying(text(epoch, "by bob"))))
	id := ann.say("hi")
	assert.Zero(t, claims(w.run(time.Minute)))
	offers := only(w.run(5*time.Minute), "offer")
	require.NotEmpty(t, offers)
	assert.True(t, offers[0].mentions(wire.Offer, id))
}

func TestOnlyDigestsAndPullsPutOffAStall(t *testing.T) {
	for name, event := range map[string]func(ann *member, other transport.PeerID, id ID){
		"a distant peer appears": func(ann *member, other transport.PeerID, _ ID) { ann.hearRelayed(other, wire.Payload{}) },
		"a distant peer acks": func(ann *member, other transport.PeerID, id ID) {
			ann.hearRelayed(other, reconciling(claiming(wire.Ack, id)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, ann := withReleased(t)
			ann.hear("bob", reconciling(carrying(text(epoch, "by bob"))))
			id := ann.say("hi")
			var offers []sent
			for i := range 20 {
				event(ann, transport.PeerID(fmt.Sprintf("p%02d", i)), id)
				offers = append(offers, only(w.run(30*time.Second), "offer")...)
			}
			assert.True(t, slices.ContainsFunc(offers, func(f sent) bool { return f.mentions(wire.Offer, id) }))
		})
	}
}
