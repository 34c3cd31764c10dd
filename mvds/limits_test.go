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
	for i := range maxPeers {
		ann.hear("bob", payload{claims: []claim{{kind: ack, peers: names(nthName(i)), ids: []ID{{}}}}})
	}
	assert.Equal(t, maxHearsay-1, ann.Stats().Peers, "hearsay leaves room for real senders")
	for i := range 2 * maxPeers {
		ann.hear(nthName(i), payload{})
	}
	assert.Equal(t, maxPeers-1, ann.Stats().Peers)
	assert.NotZero(t, ann.Stats().Foreign)

	ann.hear("bob", carrying(text(epoch, "hi")))
	ann.commit()
	assert.Len(t, ann.stored, 1, "those known are still heard")
}

func TestCapOnUnsavedMessages(t *testing.T) {
	ann := loner(t, wire)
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
	longest := transport.PeerID(make([]byte, maxName))
	ann.hear(longest+"x", payload{})
	ann.hear(longest, payload{claims: []claim{{kind: ack, peers: names(longest + "y"), ids: []ID{{}}}}})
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
	ann := loner(t, wire)
	for _, m := range heavy(maxUnsavedBytes + 5*MaxBody) {
		ann.hear("bob", carrying(m))
	}
	assert.InDelta(t, maxUnsavedBytes/MaxBody, len(ann.Unsaved().Add), 1)
	assert.NotZero(t, ann.Stats().Overflow)
}

func TestCapOnQueuedBodies(t *testing.T) {
	w := newWorld(t, wire)
	ann, bob := w.pair(BatchMode)
	readBack, all := 0, heavy(maxQueuedBytes+5*MaxBody)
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
	ann := loner(t, wire)
	flood := texts("later", maxWaiting+1)
	ann.hear("bob", carrying(flood...))
	assert.Equal(t, maxWaiting, ann.Stats().Waiting)
	assertOnlyOldestForgotten(t, ann, flood)
}

func TestCapOnRefusedIDs(t *testing.T) {
	ann := loner(t, wire)
	flood := texts("bad", maxRemembered+1)
	ann.hear("bob", carrying(flood...))
	assertOnlyOldestForgotten(t, ann, flood)
}

func TestCapOnSupersededIDs(t *testing.T) {
	ann := loner(t, wire)
	var flood []Message
	for i := range int64(maxRemembered + 2) {
		flood = append(flood, text(i, "key a"))
	}
	ann.hear("bob", carrying(flood...))
	ann.commit()
	ann.drain()
	assertOnlyOldestForgotten(t, ann, flood)
}

func assertOnlyOldestForgotten(t *testing.T, m *member, heard []Message) {
	m.hear("bob", claiming(offer, heard[0].ID(), heard[1].ID()))
	frames := m.drain()
	require.Len(t, frames, 1)
	assert.Equal(t, []ID{heard[0].ID()}, frames[0].ids(request))
}

func TestCapOnAssemblies(t *testing.T) {
	ann := loner(t, radio)
	flood := texts(string(make([]byte, 150)), maxAssemblies+1)
	for _, m := range flood {
		ann.hear("bob", payload{fragments: []fragment{cut(m, m.ID(), 0)}})
	}
	for _, m := range slices.Backward(flood) {
		ann.hear("bob", payload{fragments: []fragment{cut(m, m.ID(), 1)}})
	}
	ann.commit()
	assert.Len(t, ann.stored, maxAssemblies)
	assert.NotContains(t, ann.stored, string(flood[0].Body))
}

func TestCapOnLiveMessages(t *testing.T) {
	ann := loner(t, topic)
	ann.append(texts("live", maxLive+1)...)
	told := bodies(ann.drain())
	require.Len(t, told, maxLive)
	assert.Equal(t, "live 1", told[0])
	assert.EqualValues(t, 1, ann.Stats().Overflow)
}

func TestCapOnAlarms(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	bob.off = true
	ann.append(texts("urgent", 2*maxAlarms)...)
	w.run(time.Minute)
	assert.Len(t, ann.lanes[0].alarms, maxAlarms)
	bob.off = false
	w.run(6 * time.Hour)
	assert.Len(t, bob.stored, 2*maxAlarms)
}

func TestCapOnDigests(t *testing.T) {
	ann := loner(t, wire)
	for i := range int64(maxDigests + 5) {
		ann.hear("bob", payload{digests: []digest{{group: home, span: span{i, i}}}})
	}
	assert.Equal(t, maxDigests, tally(ann.drain(), "digest"))
	assert.EqualValues(t, 5, ann.Stats().Overflow)
}

func TestCapOnChores(t *testing.T) {
	for limit, medium := range map[int]transport.Medium{maxChores: wire, maxRadioChores: radio} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			ann := loner(t, medium)
			var held, unknown []ID
			for i := range limit + 5 {
				held, unknown = append(held, nthID(2*i)), append(unknown, nthID(2*i+1))
				ann.Restore(Record{Seq: Seq(i + 1), ID: held[i], Message: text(epoch, "")})
			}
			for i, chore := range []struct {
				kind claimKind
				ids  []ID
			}{{offer, unknown}, {offer, held}, {request, held}} { // requests, acks and answers owed
				for ids := range slices.Chunk(chore.ids, 20) {
					ann.hear("bob", claiming(chore.kind, ids...))
				}
				assert.EqualValues(t, 5*(i+1), ann.Stats().Overflow)
			}
		})
	}
}

func TestTheRadioWindow(t *testing.T) {
	ann := loner(t, radio)
	ann.hear("bob", payload{})
	ann.append(texts("new", 2*radioWindow)...)
	ann.commit()
	assert.Equal(t, radioWindow, tally(ann.drain(), "message"))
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
				var p payload
				for range 40 {
					var id ID
					_, _ = luck.Read(id[:])
					n := int64(id.short())
					p.claims = append(p.claims, claim{kind: offer, ids: []ID{id}})
					p.messages = append(p.messages, text(n, "bad"), text(n, "later"))
					p.fragments = append(p.fragments, fragment{home, id, 0, 2, data})
					p.digests = append(p.digests, digest{group: home, to: "ann", span: span{n, n}})
				}
				from, data = "bob", ann.links[link].codec.encode(&p)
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

// FuzzReceive gives a core one frame from a member, on each kind of link.
// Whatever it says, the core must go on to sync with an honest peer.
func FuzzReceive(f *testing.F) {
	history := append(texts("old", 12), text(epoch, string(make([]byte, 300))), text(1, "key a"), text(1, "urgent"))
	long := history[12]
	for _, p := range []payload{
		everyRecord, carrying(text(2, "key a"), text(2, "later"), text(2, "first")),
		claiming(ack, long.ID()), claiming(offer, long.ID(), ID{1}),
		{claims: []claim{{kind: request, parts: 0xFFF0, ids: []ID{long.ID()}}}},
		{fragments: []fragment{{home, long.ID(), 15, 16, nil}}},
		{digests: []digest{{group: home, to: "ann", answer: true, span: always, summary: summary{15, 1}}}},
	} {
		f.Add(compact.encode(&p), uint8(0))
		f.Add(rfcCodec{}.encode(&p), uint8(1))
	}
	f.Fuzz(func(t *testing.T, data []byte, flags uint8) {
		for _, medium := range []transport.Medium{wire, topic, radio} {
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
