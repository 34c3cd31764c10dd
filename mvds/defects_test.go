package mvds

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Each test here is a scenario in which a reference implementation of MVDS goes
// wrong. Numbers 16 and 17 concern the parents of the metadata draft, which we
// do not have. Number 18 needs a Node, and is with its tests.

func TestDefect01ARepeatedMessageIsDeliveredOnce(t *testing.T) {
	w := newWorld(t, direct)
	bob := w.add(Config{Self: "bob"}, "ann")
	for range 3 {
		bob.hear("ann", carrying(text(epoch, "hi")))
		assert.Equal(t, []string{"bob: ack"}, script(w.run(time.Minute)))
	}
	assert.Equal(t, []string{"hi"}, bob.stored)
}

func TestDefect02ALostAckIsMadeGood(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		w.lose = loseFirst(1, ackOn(w.media[0]))
		id := ann.say("hi")
		w.run(time.Hour)
		assert.Equal(t, names("bob"), ann.Holders(id))
		assert.Equal(t, []string{"hi"}, bob.stored)
		assert.Empty(t, w.run(time.Hour))
	})
}

func TestDefect03ARestartBeforeTheAckDeliversOnce(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		id := ann.say("hi")
		ann.commit()
		w.deliver(ann.drain()[0])
		bob.commit()
		require.Len(t, bob.stored, 1)
		bob.restart()
		w.run(time.Hour)
		assert.Equal(t, []string{"hi"}, bob.stored)
		assert.Equal(t, names("bob"), ann.Holders(id))
	})
}

func TestDefect04AnOfferOfWhatIsHeldIsAcked(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(InteractiveMode)
	bob.preload(text(epoch, "hi"))
	ann.say("hi")
	ann.commit()
	w.deliver(ann.drain()[0])
	assert.Equal(t, []string{"bob: ack"}, script(w.run(time.Hour)))
}

func TestDefect05AGroupFallsSilent(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		crew := w.crew(BatchMode, "ann", "bob", "cat", "dan", "eve")
		id := crew[0].say("hi")
		frames := w.run(time.Hour)
		assert.LessOrEqual(t, tally(frames, "message"), 4)
		for _, m := range crew {
			assert.Equal(t, []string{"hi"}, m.stored)
			assert.Len(t, m.Holders(id), 4)
		}
		assert.Empty(t, w.run(24*time.Hour))
	})
}

func TestDefect06ARequestIsServedAtOnce(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(InteractiveMode)
	ann.say("hi")
	w.run(0)
	assert.Equal(t, []string{"hi"}, bob.stored)
}

func TestDefect07ARepeatedOfferEarnsOneRequest(t *testing.T) {
	w := newWorld(t, direct)
	bob := w.add(Config{Self: "bob"}, "ann")
	bob.hear("ann", claiming(wire.Offer, ID{1}))
	bob.hear("ann", claiming(wire.Offer, ID{1}))
	assert.Equal(t, []string{"bob: request"}, script(w.run(0)))
}

func TestDefect08AMessageIsForwardedInteractively(t *testing.T) {
	w := newWorld(t, direct)
	ann := w.add(Config{Self: "ann", Mode: InteractiveMode}, "bob")
	w.add(Config{Self: "bob", Mode: InteractiveMode}, "ann", "cat")
	cat := w.add(Config{Self: "cat", Mode: InteractiveMode}, "bob")
	ann.say("hi")
	w.run(time.Minute)
	assert.Equal(t, []string{"hi"}, cat.stored)
}

func TestDefect09FramesFitTheLink(t *testing.T) {
	w := newWorld(t, transport.Medium{MaxFrame: 160})
	ann, bob := w.pair(BatchMode)
	ann.append(texts(strings.Repeat("x", 18), 3)...)
	for _, f := range w.run(time.Minute) {
		assert.LessOrEqual(t, len(f.Data), 160)
	}
	assert.Len(t, bob.stored, 3)

	ann.say(strings.Repeat("x", 108))
	assert.Equal(t, []string{"ann: fragment", "ann: fragment", "bob: ack"}, script(w.run(time.Minute)), "one that fits no frame")
}

func TestDefect10NothingIsGivenUp(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		bob.off = true
		ann.say("hi")
		assert.Greater(t, len(w.run(12*time.Hour)), 15)
		assert.Equal(t, 1, ann.Stats().Pending)
		bob.off = false
		w.run(6 * time.Hour)
		assert.Equal(t, []string{"hi"}, bob.stored)
	})
}

func TestDefect11AnUnknownRequestHidesNoOther(t *testing.T) {
	w := newWorld(t, direct)
	ann := w.add(Config{Self: "ann", Mode: InteractiveMode}, "bob")
	id := ann.say("hi")
	w.run(0)
	ann.hear("bob", claiming(wire.Request, ID{1}, id))
	assert.Equal(t, []string{"ann: message"}, script(w.run(0)))
}

func TestDefect12AStaleAckHidesNoOther(t *testing.T) {
	w := newWorld(t, direct)
	ann := w.add(Config{Self: "ann"}, "bob")
	old, id := ann.say("old"), ann.say("new")
	w.run(0)
	ann.hear("bob", claiming(wire.Ack, old))
	ann.hear("bob", claiming(wire.Ack, ID{1}, old, id))
	assert.Equal(t, names("bob"), ann.Holders(id))
	assert.Empty(t, w.run(time.Hour))
}

func TestDefect13AStrangersMessageIsDropped(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		ann.hear("eve", carrying(text(epoch, "hi")))
		assert.Empty(t, w.run(time.Hour))
		assert.Empty(t, ann.stored)
		assert.Empty(t, bob.stored)
		assert.EqualValues(t, 1, ann.Stats().Foreign)
	})
}

func TestDefect14AShortOfferCostsNothing(t *testing.T) {
	w := newWorld(t, direct)
	ann, _ := w.pair(BatchMode)
	for i := range 100 {
		data, err := proto.Marshal(&pb.Payload{Offers: [][]byte{{byte(i)}}})
		require.NoError(t, err)
		ann.Receive(0, transport.Frame{From: "eve", Data: data})
		ann.Receive(0, transport.Frame{From: "bob", Data: data})
	}
	assert.Empty(t, w.run(time.Hour))
	assert.Equal(t, Stats{Peers: 1, Foreign: 100, Malformed: 100}, ann.Stats())
}

func TestDefect15ALiveMessageIsSentOnce(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		ann.say("live now")
		assert.Equal(t, []string{"ann: message"}, script(w.run(time.Hour)))
		assert.Equal(t, []string{"live now"}, bob.live)
		assert.Zero(t, ann.Stats().Stored+bob.Stats().Stored)
	})
}

func TestDefect19AMessageCanBeAskedForByID(t *testing.T) {
	w := newWorld(t, direct)
	ann, _ := w.pair(BatchMode)
	id := ann.say("hi")
	w.run(time.Hour)
	ann.hear("bob", claiming(wire.Request, id))
	assert.Equal(t, "[ann: message bob: ack]", fmt.Sprint(w.run(time.Hour)))
}
