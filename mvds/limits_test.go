package mvds

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

func nthName(i int) transport.PeerID { return transport.PeerID([]byte{0, byte(i >> 8), byte(i)}) }

func nthID(i int) (id ID) {
	binary.BigEndian.PutUint32(id[:], uint32(i))
	return id
}

func loner(t *testing.T, medium transport.Medium) *member {
	t.Parallel()
	return newWorld(t, medium).add(Config{Self: "ann"})
}

func TestCapOnPeers(t *testing.T) {
	ann := loner(t, topic)
	for i := range catalog.MaxPeers {
		ann.hear("bob", wire.Payload{Claims: []wire.Claim{{Kind: wire.Ack, Peers: names(nthName(i)), IDs: []wire.ID{{}}}}})
	}
	assert.Equal(t, catalog.MaxHearsay-1, ann.Stats().Peers, "hearsay leaves room for real senders")
	for i := range 2 * catalog.MaxPeers {
		ann.hear(nthName(i), wire.Payload{})
	}
	assert.Equal(t, catalog.MaxPeers-1, ann.Stats().Peers)
	assert.NotZero(t, ann.Stats().Foreign)

	ann.hear("bob", carrying(text(epoch, "hi")))
	ann.commit()
	assert.Len(t, ann.stored, 1, "those known are still heard")
}

func TestCapOnUnsavedMessages(t *testing.T) {
	ann := loner(t, direct)
	flood := texts("new", maxUnsaved+5)
	ann.hear("bob", carrying(flood...))
	ann.commit()
	assert.Len(t, ann.stored, maxUnsaved)
	assert.EqualValues(t, 5, ann.Stats().Overflow)

	ann.hear("bob", carrying(flood[maxUnsaved:]...))
	ann.commit()
	assert.Len(t, ann.stored, maxUnsaved+5)
}

func TestCapOnNames(t *testing.T) {
	ann := loner(t, topic)
	longest := transport.PeerID(make([]byte, catalog.MaxName))
	ann.hear(longest+"x", wire.Payload{})
	ann.hear(longest, wire.Payload{Claims: []wire.Claim{{Kind: wire.Ack, Peers: names(longest + "y"), IDs: []wire.ID{{}}}}})
	assert.Equal(t, 1, ann.Stats().Peers)
}

// heavy returns different messages whose bodies, all one slice, add up to size.
func heavy(size int) (list []Message) {
	body := make([]byte, MaxBody)
	for i := range size / MaxBody {
		list = append(list, Message{home, int64(i), body})
	}
	return list
}

func TestCapOnUnsavedBytes(t *testing.T) {
	ann := loner(t, direct)
	for _, m := range heavy(maxUnsavedBytes + 5*MaxBody) {
		ann.hear("bob", carrying(m))
	}
	assert.InDelta(t, maxUnsavedBytes/MaxBody, len(ann.Unsaved().Add), 1)
	assert.NotZero(t, ann.Stats().Overflow)
}

func TestCapOnQueuedBodies(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(BatchMode)
	readBack, all := 0, heavy(exchange.MaxQueuedBytes+5*MaxBody)
	ann.env.Get = func(seq Seq) (Record, error) {
		readBack++
		return ann.store.Get(seq)
	}
	ann.append(all...)
	w.run(time.Minute)
	assert.Len(t, bob.stored, len(all))
	assert.InDelta(t, 5, readBack, 1)
}

func TestCapOnWaitingMessages(t *testing.T) {
	ann := loner(t, direct)
	flood := texts("later", maxWaiting+1)
	ann.hear("bob", carrying(flood...))
	assert.Equal(t, maxWaiting, ann.Stats().Waiting)
	assertOnlyOldestForgotten(t, ann, flood)
}

func TestCapOnRefusedIDs(t *testing.T) {
	ann := loner(t, direct)
	flood := texts("bad", maxRefused+1)
	ann.hear("bob", carrying(flood...))
	assertOnlyOldestForgotten(t, ann, flood)
}

func TestCapOnSupersededIDs(t *testing.T) {
	ann := loner(t, direct)
	var flood []Message
	for i := range int64(catalog.MaxSuperseded + 2) {
		flood = append(flood, text(i, "key a"))
	}
	ann.hear("bob", carrying(flood...))
	ann.commit()
	ann.drain()
	assertOnlyOldestForgotten(t, ann, flood)
}

func assertOnlyOldestForgotten(t *testing.T, m *member, heard []Message) {
	m.hear("bob", claiming(wire.Offer, heard[0].ID(), heard[1].ID()))
	frames := m.drain()
	require.Len(t, frames, 1)
	assert.Equal(t, []ID{heard[0].ID()}, frames[0].ids(wire.Request))
}

func TestCapOnAssemblies(t *testing.T) {
	ann := loner(t, radio)
	flood := texts(string(make([]byte, 150)), exchange.MaxAssemblies+1)
	for _, m := range flood {
		ann.hear("bob", wire.Payload{Fragments: []wire.Fragment{fragmentOf(m, 0)}})
	}
	for _, m := range slices.Backward(flood) {
		ann.hear("bob", wire.Payload{Fragments: []wire.Fragment{fragmentOf(m, 1)}})
	}
	ann.commit()
	assert.Len(t, ann.stored, exchange.MaxAssemblies)
	assert.NotContains(t, ann.stored, string(flood[0].Body))
}

func TestCapOnLiveMessages(t *testing.T) {
	ann := loner(t, topic)
	ann.append(texts("live", exchange.MaxLive+1)...)
	told := bodies(ann.drain())
	require.Len(t, told, exchange.MaxLive)
	assert.Equal(t, "live 1", told[0])
	assert.EqualValues(t, 1, ann.Stats().Overflow)
}

func TestCapOnUrgentRetries(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	bob.off = true
	calls := texts("urgent", 2*exchange.MaxUrgent)
	ann.append(calls...)
	w.run(time.Minute)
	retried := slices.Compact(slices.Sorted(slices.Values(bodies(w.run(10 * time.Minute)))))
	assert.ElementsMatch(t, bodies([]sent{{Payload: carrying(calls[exchange.MaxUrgent:]...)}}), retried, "the newest keep their timers")
	bob.off = false
	w.run(6 * time.Hour)
	assert.Len(t, bob.stored, 2*exchange.MaxUrgent)
}

func TestANewUrgentMessageIsRetriedAtFullRateAtTheCap(t *testing.T) {
	tries := func(old int) int {
		w := newWorld(t, radio)
		ann := w.add(Config{Self: "ann"})
		ann.append(texts("urgent", old)...)
		w.run(time.Hour)
		ann.append(text(epoch+3600, "urgent call"))
		return len(copiesOf(w.run(100*time.Second), "urgent call"))
	}
	alone := tries(0)
	require.Greater(t, alone, 5)
	assert.Equal(t, alone, tries(exchange.MaxUrgent))
}

// nthSpan returns spans that do not overlap, and in which nothing was written.
func nthSpan(i int) wire.Span { return wire.Span{First: int64(10 * i), Last: int64(10*i + 5)} }

func TestCapOnGaps(t *testing.T) {
	ann := newWorld(t, radio).add(Config{Self: "ann"}, "bob")
	var shown, pulled []wire.Span
	for i := range exchange.MaxGaps + 1 {
		shown = append(shown, nthSpan(i))
		ann.hear("bob", digesting("bob", shown[i], text(shown[i].First, "old")))
	}
	for ann.w.now < 8*time.Hour { // Pulls that bring nothing come ever more slowly.
		for _, f := range only(ann.w.run(5*turn), "pull") {
			pulled = append(pulled, f.Pulls[0].Span)
			ann.hear("bob", digesting("ann", f.Pulls[0].Span)) // It has nothing there after all.
		}
	}
	assert.ElementsMatch(t, shown[1:], pulled)
}

func TestCapOnEndings(t *testing.T) {
	ann := loner(t, radio)
	var pulled, ended []wire.Span
	for i := range exchange.MaxEndings + 1 {
		pulled = append(pulled, nthSpan(i))
		ann.hear("bob", pulling("ann", pulled[i], wire.Filter{}))
	}
	for _, f := range ann.w.run(time.Minute) {
		for _, d := range f.Digests {
			if d.To == "bob" {
				ended = append(ended, d.Span)
			}
		}
	}
	assert.Equal(t, pulled[1:], ended)
}

func TestCapOnDigests(t *testing.T) {
	ann := loner(t, direct)
	for i := range int64(exchange.MaxDigests + 5) {
		ann.hear("bob", wire.Payload{Digests: []wire.Digest{{Group: wire.GroupID(home), Span: wire.Span{First: i, Last: i}}}})
	}
	assert.Equal(t, exchange.MaxDigests, tally(ann.drain(), "digest"))
	assert.EqualValues(t, 5, ann.Stats().Overflow)
}

func TestCapOnQueues(t *testing.T) {
	for limit, medium := range map[int]transport.Medium{pacing.PointToPoint.MaxQueued(): direct, pacing.Radio.MaxQueued(): radio} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			ann := loner(t, medium)
			var held, unknown []ID
			for i := range limit + 5 {
				held, unknown = append(held, nthID(2*i)), append(unknown, nthID(2*i+1))
				ann.Restore(Record{Seq: Seq(i + 1), ID: held[i], Message: text(epoch, "")})
			}
			for i, queue := range []struct {
				kind wire.ClaimKind
				ids  []ID
			}{{wire.Offer, unknown}, {wire.Offer, held}, {wire.Request, held}} { // requests, acks and answers owed
				for ids := range slices.Chunk(queue.ids, 20) {
					ann.hear("bob", claiming(queue.kind, ids...))
				}
				assert.EqualValues(t, 5*(i+1), ann.Stats().Overflow)
			}
		})
	}
}

func TestTheRadioWindowHoldsBackOffers(t *testing.T) {
	ann := loner(t, radio)
	ann.preload(texts("old", 2*pacing.RadioWindow)...)
	ann.hear("bob", claiming(wire.Ack, ID{1}))
	var offers int
	for offers == 0 {
		require.Less(t, ann.w.now, 15*time.Minute)
		offers = tally(ann.w.run(turn), "offer")
	}
	assert.Equal(t, pacing.RadioWindow, offers+tally(ann.w.run(10*turn), "offer"))
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// It is not parallel, because it weighs the whole heap.
func TestAMillionBadFramesLeaveMemoryFlat(t *testing.T) {
	w := newWorld(t, radio, topic)
	ann := w.add(Config{Self: "ann"})
	luck := rand.NewChaCha8([32]byte{})
	assail := func(frames int) {
		for i := range frames {
			// Most frames are noise. The rest are well formed, and lead nowhere.
			link, from, data := LinkID(i%2), nthName(i%4001), make([]byte, 24)
			_, _ = luck.Read(data)
			data[0], data[1] = 0x1F, 0xFF
			if i/2%512 == 0 {
				var p wire.Payload
				for range 40 {
					var id wire.ID
					_, _ = luck.Read(id[:])
					n := int64(id.Short())
					p.Claims = append(p.Claims, wire.Claim{Kind: wire.Offer, IDs: []wire.ID{id}})
					p.Messages = append(p.Messages, text(n, "bad").toWire(), text(n, "later").toWire())
					p.Fragments = append(p.Fragments, wire.Fragment{Group: wire.GroupID(home), ID: id, Count: 2, Data: data})
					p.Digests = append(p.Digests, wire.Digest{Group: wire.GroupID(home), To: "ann", Span: wire.Span{First: n, Last: n}})
				}
				from, data = "bob", ann.codec(link).Encode(&p)
			}
			ann.Receive(link, transport.Frame{From: from, Data: data})
		}
	}
	assail(500_000)
	before := liveHeap()
	assail(500_000)
	assert.Less(t, liveHeap()-before, int64(512<<10))
	stats := ann.Stats()
	assert.Zero(t, stats.Stored)
	assert.Greater(t, stats.Malformed+stats.Foreign, uint64(900_000))
}

// everyRecord returns a payload with one compact record of each type.
func everyRecord() wire.Payload {
	group := wire.GroupID(home)
	p := carrying(text(epoch, "hi"), Message{away, 1, []byte("ho")})
	p.Claims = []wire.Claim{
		{Kind: wire.Ack, IDs: []wire.ID{{1, 2, 3, 4, 5, 6}}},
		{Kind: wire.Offer, Urgent: true, Peers: names("bob"), IDs: []wire.ID{{7}, {8}}},
		{Kind: wire.Request, IDs: []wire.ID{{9}}},
		{Kind: wire.Request, Parts: 0b101, IDs: []wire.ID{{10}}},
	}
	p.Digests = []wire.Digest{
		{Group: group, To: "bob", Span: wire.AllTime, Summary: wire.Summary{Count: 300, Sum: 0xABCD}},
		{Group: group, To: "bob", Answer: true, Span: wire.Span{First: -1, Last: 9}, Summary: wire.Summary{Count: 1, Sum: 2}},
	}
	p.Fragments = []wire.Fragment{{Group: group, ID: wire.ID{11}, Index: 1, Count: 2, Data: []byte("end")}}
	return p
}

// FuzzReceive gives a core one frame from a member, on each kind of link.
// Whatever it says, the core must go on to sync with an honest peer.
func FuzzReceive(f *testing.F) {
	history := append(texts("old", 12), text(epoch, string(make([]byte, 300))), text(1, "key a"), text(1, "urgent"))
	long := history[12]
	groups := []wire.GroupID{wire.GroupID(home), wire.GroupID(away)}
	compact := wire.Compact{Home: &groups[0], Groups: groups}
	for _, p := range []wire.Payload{
		everyRecord(), carrying(text(2, "key a"), text(2, "later"), text(2, "first")),
		claiming(wire.Ack, long.ID()), claiming(wire.Offer, long.ID(), ID{1}),
		{Claims: []wire.Claim{{Kind: wire.Request, Parts: 0xFFF0, IDs: wireIDs(long.ID())}}},
		{Fragments: []wire.Fragment{{Group: wire.GroupID(home), ID: wire.ID(long.ID()), Index: 15, Count: 16}}},
		{Digests: []wire.Digest{{Group: wire.GroupID(home), To: "ann", Answer: true, Span: wire.AllTime, Summary: wire.Summary{Count: 15, Sum: 1}}}},
		{Horizons: []wire.Horizon{{Group: wire.GroupID(home), First: epoch + 5}}},
		{Claims: []wire.Claim{{Kind: wire.Request, Parts: 1, Block: 9, IDs: wireIDs(long.ID())}}},
		pulling("ann", wire.AllTime, fullFilter), pulling("bob", wire.Instant(epoch), wire.Filter{}),
		naming(digesting("eve", wire.Instant(epoch+1), history[1]), wire.Holders{Names: names("cat"), Asks: true}),
	} {
		f.Add(compact.Encode(&p), uint8(0))
		f.Add(wire.RFC{}.Encode(&p), uint8(1))
	}
	f.Fuzz(func(t *testing.T, data []byte, flags uint8) {
		for _, medium := range []transport.Medium{direct, topic, radio, {MaxFrame: 64}} {
			w := newWorld(t, medium)
			crew := w.crew(BatchMode, "ann", "bob", "eve")
			ann, bob := crew[0], crew[1]
			crew[2].off = true
			ann.preload(history...)
			ann.Receive(0, transport.Frame{From: "eve", Data: data, Far: flags&1 != 0, Relayed: flags&2 != 0, Brief: flags&4 != 0})
			id := ann.say("written afterwards")
			for !slices.Contains(ann.Holders(id), "bob") {
				require.Less(t, w.now, time.Hour, "bob never acks")
				w.run(10 * time.Second)
			}
			require.Contains(t, bob.stored, "written afterwards")
		}
	})
}
