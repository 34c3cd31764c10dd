package mvds

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

func TestTheTwoModes(t *testing.T) {
	for mode, want := range map[Mode][]string{
		BatchMode:       {"ann: message"},
		InteractiveMode: {"ann: offer", "bob: request", "ann: message"},
	} {
		for _, medium := range []transport.Medium{direct, topic, radio} {
			w := newWorld(t, medium)
			ann, bob := w.pair(mode)
			w.run(time.Minute)
			id := ann.say("hi")
			assert.Equal(t, slices.Concat(want, []string{"bob: " + ackOn(medium)}), script(w.run(time.Hour)), "%+v", medium)
			assert.Equal(t, names("bob"), ann.Holders(id))
			assert.Equal(t, names("ann"), bob.Holders(id))
			assert.Equal(t, Never, w.settle(), "an idle core sleeps")
		}
	}
}

func TestEverythingArrivesOnceThroughLoss(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, base *world) {
		for seed := range uint64(8) {
			w, luck := newWorld(t, base.media...), rand.New(rand.NewPCG(seed, 0))
			w.lose = func(sent, transport.PeerID) bool { return luck.Float64() < 0.4 }
			crew := w.crew(Mode(seed%2), "ann", "bob", "cat")
			var want []string
			for i := range 15 {
				want = append(want, fmt.Sprint(i, strings.Repeat("x", luck.IntN(400))))
				crew[i%3].say(want[i])
				w.run(time.Duration(luck.IntN(3000)) * time.Millisecond)
			}
			w.run(48 * time.Hour)
			for _, m := range crew {
				require.ElementsMatch(t, want, m.stored, "seed %d", seed)
				require.Zero(t, m.Stats().Pending, "seed %d", seed)
			}
		}
	})
}

func TestTheWindowHoldsBackWhatIsNotAcked(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(BatchMode)
	const size = 10 << 10
	ann.append(texts(strings.Repeat("x", size), 2*pacing.Window/size)...)
	ann.commit()
	first := ann.drain()
	assert.InEpsilon(t, pacing.Window/size, tally(first, "message"), 0.05)

	ann.say("urgent call")
	ann.commit()
	urgent := ann.drain()
	require.Equal(t, []string{"ann: message"}, script(urgent), "an urgent one does not wait")

	for _, f := range append(first, urgent...) {
		w.deliver(f)
	}
	w.run(0)
	assert.Len(t, bob.stored, 2*pacing.Window/size+1, "acks open it, with no timer")
}

func bodies(frames []sent) (list []string) {
	for _, f := range frames {
		for _, m := range f.Messages {
			list = append(list, string(m.Body))
		}
	}
	return list
}

func TestPriorities(t *testing.T) {
	w := newWorld(t, transport.Medium{MaxFrame: 80})
	ann, _ := w.pair(BatchMode)
	for _, body := range []string{"bulk 1", "normal 1", "live 1", "urgent 1"} {
		ann.say(body)
	}
	ann.commit()
	f, _ := ann.pull(0, transport.Urgent)
	assert.Equal(t, []string{"urgent 1"}, bodies([]sent{f}))
	assert.Equal(t, transport.Urgent, f.Priority)
	_, ok := ann.pull(0, transport.Urgent)
	assert.False(t, ok, "nothing goes below the floor")
	assert.Equal(t, []string{"live 1", "normal 1", "bulk 1"}, bodies(ann.drain()))
}

func TestBulkAndHugeMessagesStayOffTheRadio(t *testing.T) {
	w := newWorld(t, radio, direct)
	ann, bob := w.pair(BatchMode)
	w.lose = func(f sent, _ transport.PeerID) bool { return f.link != 0 }
	ann.say("bulk track")
	ann.say(strings.Repeat("x", wire.MaxFragments*wire.FragmentLen))
	assert.Empty(t, where(w.run(time.Hour), func(f sent) bool { return f.link == 0 }))
	assert.Empty(t, bob.stored)
}

func TestAnUrgentMessageIsRepeatedToNobody(t *testing.T) {
	w := newWorld(t, radio)
	ann := w.add(Config{Self: "ann"})
	ann.say("normal")
	ann.say("urgent call")
	w.run(time.Hour)
	later := bodies(w.run(time.Hour))
	assert.Contains(t, later, "urgent call")
	assert.NotContains(t, later, "normal")
}

func TestTheNewestVersionOfAKeySettlesTheRest(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		ann.preload(text(1, "key a"), text(9, "key b"))
		bob.preload(text(2, "key a"), text(8, "key b"))
		ann.append(text(4, "key c"), text(3, "key c"))
		w.run(time.Hour)
		for _, m := range w.members {
			var versions []int64
			for r := range m.store.Scan(0) {
				versions = append(versions, r.Timestamp)
			}
			assert.ElementsMatch(t, []int64{2, 9, 4}, versions)
			assert.Zero(t, m.Stats().Pending)
		}
		assert.Empty(t, w.run(time.Hour))

		bob.restart()
		bob.stored = nil
		bob.hear("ann", carrying(text(1, "key a")))
		repair := "bob: offer"
		if !w.media[0].Shared {
			repair = "bob: message"
		}
		assert.Equal(t, []string{"bob: ack", repair, "ann: ack"}, script(w.run(time.Hour)), "whoever sends an old version is shown the newest")
		assert.Empty(t, bob.stored, "an old version stays dead after a restart")
	})
}

func TestAQueuedLiveMessageIsReplacedOrHushed(t *testing.T) {
	w := newWorld(t, topic)
	ann, bob := w.pair(BatchMode)
	ann.Tell(0, text(0, "live a1"), Telling{Key: "a"})
	ann.Tell(0, text(0, "live b1"), Telling{Key: "b"})
	ann.Tell(0, text(0, "live a2"), Telling{Key: "a", Within: time.Minute})
	assert.True(t, ann.Queued(0, "b"))
	ann.Hush(0, "b")
	assert.False(t, ann.Queued(0, "b"))
	w.run(time.Hour)
	assert.Equal(t, []string{"live a2"}, bob.live)
}

func TestABriefFrameIsOnlyEverLive(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	ann.Tell(0, text(0, "live position"), Telling{Brief: true})
	ann.Tell(0, text(0, "a normal body"), Telling{Brief: true})
	frames := w.run(time.Hour)
	require.Len(t, frames, 2)
	assert.True(t, frames[0].Brief)
	assert.Equal(t, "live position", string(frames[0].Data))
	assert.Equal(t, []string{"live position"}, bob.live)
	assert.Equal(t, Stats{Peers: 1, Refused: 1}, bob.Stats())
}

func TestAMessageWaitsUnackedUntilItCanBeJudged(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann := w.add(Config{Self: "ann"}, "bob")
		var bob *member
		bob = w.add(Config{Self: "bob", Policy: func(m Message) (Verdict, error) {
			if string(m.Body) == "signed" && !slices.Contains(bob.stored, "first profile") {
				return Verdict{}, ErrLater
			}
			return byPrefix(m)
		}}, "ann")
		id := ann.say("signed")
		assert.Zero(t, tally(w.run(time.Hour), "ack"))
		assert.Empty(t, ann.Holders(id))
		assert.Equal(t, 1, bob.Stats().Waiting)

		ann.say("first profile")
		w.run(time.Hour)
		assert.Equal(t, []string{"first profile", "signed"}, bob.stored)
		assert.Equal(t, names("bob"), ann.Holders(id))
		assert.Zero(t, bob.Stats().Waiting)
	})
}

func TestGroupsAreKeptApart(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		all, two := Group{ID: home, Home: true, Peers: names("ann", "bob", "cat")}, Group{ID: away, Peers: names("ann", "bob")}
		ann := w.add(Config{Self: "ann", Groups: []Group{all, two}})
		bob := w.add(Config{Self: "bob", Groups: []Group{two, all}})
		cat := w.add(Config{Self: "cat", Groups: []Group{all}})
		ann.say("for all")
		secret := ann.append(Message{away, epoch, []byte("for two")})
		w.run(time.Hour)
		assert.ElementsMatch(t, []string{"for all", "for two"}, bob.stored)
		assert.Equal(t, []string{"for all"}, cat.stored)

		ann.hear("cat", claiming(wire.Request, secret))
		ann.hear("cat", claiming(wire.Ack, secret))
		ann.hear("cat", carrying(Message{away, epoch, []byte("from outside")}))
		assert.Empty(t, w.run(time.Hour))
		assert.Equal(t, names("bob"), ann.Holders(secret))
		assert.Len(t, ann.stored, 2)
	})
}

func TestAGatewayJoinsTwoLinksAndPassesAcksOn(t *testing.T) {
	w := newWorld(t, radio, topic)
	absent := map[transport.PeerID]LinkID{"ann": 1, "cat": 0, "bob": -1}
	w.lose = func(f sent, to transport.PeerID) bool { return absent[f.From] == f.link || absent[to] == f.link }
	signed := func(m Message) (Verdict, error) { return Verdict{Author: transport.PeerID(m.Body)}, nil }
	ann := w.add(Config{Self: "ann", Policy: signed})
	w.add(Config{Self: "bob", Policy: signed})
	cat := w.add(Config{Self: "cat", Policy: signed})
	w.run(time.Hour)

	byAnn, byCat := ann.say("ann"), cat.say("cat")
	w.run(time.Hour)
	assert.ElementsMatch(t, names("bob", "cat"), ann.Holders(byAnn))
	assert.ElementsMatch(t, names("ann", "bob"), cat.Holders(byCat))
	assert.ElementsMatch(t, ann.stored, cat.stored)
}

func TestWhatCameByAFasterLinkIsNotAired(t *testing.T) {
	w := newWorld(t, radio, topic)
	ann, bob := w.pair(BatchMode)
	w.run(time.Minute)
	ann.say("hi")
	aired := slices.DeleteFunc(w.run(time.Hour), func(f sent) bool { return f.link != 0 })
	assert.Empty(t, aired)
	assert.Equal(t, []string{"hi"}, bob.stored)
}

func TestACarrierJoinsTwoWhoNeverMeet(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		crew := w.crew(BatchMode, "ann", "bob", "cat")
		ann, bob, cat := crew[0], crew[1], crew[2]
		cat.off = true
		id := ann.say("hi")
		w.run(time.Hour)
		ann.off, cat.off = true, false
		bob.restart()
		w.run(time.Hour)
		assert.Equal(t, []string{"hi"}, cat.stored)
		assert.ElementsMatch(t, names("ann", "cat"), bob.Holders(id))
	})
}

func TestAnAmbiguousShortIDAcksNothing(t *testing.T) {
	w := newWorld(t, radio)
	ann := w.add(Config{Self: "ann"}, "bob")
	// Finding two messages that share 48 bits takes too long for a test.
	twins, other := []ID{{1, 2, 3, 4, 5, 6, 7}, {1, 2, 3, 4, 5, 6, 8}}, ID{9}
	for i, id := range append(twins, other) {
		ann.Restore(Record{Seq: Seq(i + 1), ID: id, Message: text(epoch, "")})
	}
	ann.hear("bob", claiming(wire.Ack, twins[0], other))
	ann.hear("bob", claiming(wire.Offer, twins[1]))
	assert.Zero(t, tally(w.run(time.Hour), "ack"))
	assert.Empty(t, ann.Holders(twins[0]))
	assert.Empty(t, ann.Holders(twins[1]))
	assert.Equal(t, names("bob"), ann.Holders(other))
}

func TestBadConfigsAndMessagesAreRefused(t *testing.T) {
	open := []Group{{ID: home, Open: true}}
	for want, cfg := range map[string]Config{
		"needs a Self":      {Groups: open},
		"repeats the ID":    {Self: "ann", Groups: []Group{{ID: home}, {ID: home}}},
		"second Home":       {Self: "ann", Groups: []Group{{ID: home, Home: true}, {ID: away, Home: true}}},
		"a name is 1 to":    {Self: "ann", Groups: []Group{{Peers: names("")}}},
		"a name is 3 bytes": {Self: "anna", Groups: open},
		"must differ":       {Self: "ann", Groups: []Group{{ID: GroupID{31: 1}}, {ID: GroupID{31: 2}}}},
	} {
		_, err := NewCore(cfg, Env{Media: []transport.Medium{radio}})
		assert.ErrorContains(t, err, want)
	}

	ann := newWorld(t, direct).add(Config{Self: "ann"})
	ann.say("hi")
	for want, m := range map[string]Message{
		"not in group":   {Group: away},
		"over the limit": {Group: home, Body: make([]byte, MaxBody+1)},
		"refused":        text(epoch, "bad"),
		"already held":   text(epoch, "hi"),
	} {
		_, err := ann.Append(m)
		assert.ErrorContains(t, err, want)
	}
}
