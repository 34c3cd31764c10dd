package ownlink

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/transporttest"
)

// An end is a running transport and its handler.
type end struct {
	transport.Transport
	name transport.PeerID
	stop func()

	mu  sync.Mutex
	out []transport.Frame
	in  map[string]int // how often each frame with data came, as "from data", and then "under" its secret unless that is 0
	ups int
}

func run(t *testing.T, name transport.PeerID, tr transport.Transport) *end {
	e := &end{Transport: tr, name: name, in: map[string]int{}}
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- tr.Run(ctx, e) }()
	e.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-result)
	})
	t.Cleanup(e.stop)
	return e
}

func linkOver(t *testing.T, carrier transport.Transport) *Link {
	l, err := New(carrier, secret)
	require.NoError(t, err)
	return l
}

func addr(i int) transport.PeerID { return transport.PeerID(fmt.Sprint("port ", i)) }

func member(t *testing.T, net *transport.Network, i int) *end {
	return run(t, transport.PeerID(fmt.Sprintf("m%02d", i)), linkOver(t, net.Join(addr(i))))
}

// crew runs members, of whom those reach each other for whom linked holds.
func crew(t *testing.T, net *transport.Network, count int, linked func(i, j int) bool) (ends []*end) {
	for j := range count {
		for i := range j {
			if !linked(i, j) {
				net.Cut(addr(i), addr(j))
			}
		}
		ends = append(ends, member(t, net, j))
	}
	settle(time.Minute)
	return ends
}

func all(_, _ int) bool { return true }

func settle(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (e *end) Pull(transport.Room) (f transport.Frame, ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if ok = len(e.out) > 0; ok {
		f, e.out = e.out[0], e.out[1:]
	}
	return f, ok
}

func (e *end) Receive(f transport.Frame) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(f.Data) > 0 {
		e.in[strings.TrimSuffix(fmt.Sprintf("%s %s under %d", f.From, f.Data, f.Secret), " under 0")]++
	}
}

func (e *end) PeerUp(transport.PeerID) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ups++
}

func (e *end) sendTo(to transport.PeerID, data string) {
	e.queue(transport.Frame{To: to, Data: []byte(data)})
}

func (e *end) queue(f transport.Frame) {
	e.mu.Lock()
	f.From = e.name
	e.out = append(e.out, f)
	e.mu.Unlock()
	e.Wake()
	synctest.Wait()
}

func (e *end) send(data string) { e.sendTo("", data) }

func (e *end) heard() map[string]int {
	e.mu.Lock()
	defer e.mu.Unlock()
	in := e.in
	e.in = map[string]int{}
	return in
}

func (e *end) status() Status { return e.Transport.(*Link).Status() }

func framesOut(ends []*end) (sum int) {
	for _, e := range ends {
		sum += int(e.status().FramesOut)
	}
	return sum
}

// allHearAll has each end send a frame, and returns how many frames that took.
func allHearAll(t *testing.T, ends []*end) (cost int) {
	t.Helper()
	cost = -framesOut(ends)
	for _, e := range ends {
		e.send("news")
	}
	for _, e := range ends {
		want := map[string]int{}
		for _, other := range ends {
			if other != e {
				want[string(other.name)+" news"] = 1
			}
		}
		assert.Equal(t, want, e.heard(), e.name)
	}
	return cost + framesOut(ends)
}

func TestContract(t *testing.T) {
	for _, shared := range []bool{false, true} {
		t.Run(fmt.Sprint("shared ", shared), func(t *testing.T) {
			transporttest.Run(t, func(t *testing.T) (a, b transporttest.End) {
				net := transport.NewNetwork(transport.NetworkConfig{Shared: shared, MaxFrame: MinFrame})
				return transporttest.End{Name: "ana", Transport: linkOver(t, net.Join("left"))},
					transporttest.End{Name: "ben", Transport: linkOver(t, net.Join("right"))}
			})
		})
	}
}

func TestEveryMemberGetsEachFrameOnceInAnyShape(t *testing.T) {
	const members = 8
	for _, c := range []struct {
		shape  string
		shared bool
		linked func(i, j int) bool
		copies int // of each frame, at the most
	}{
		{"shared", true, all, 1},
		{"mesh", false, all, members - 1},
		{"star", false, func(i, _ int) bool { return i == 0 }, members - 1},
		{"chain", false, func(i, j int) bool { return j == i+1 }, members - 1},
		{"ring", false, func(i, j int) bool { return j == i+1 || j-i == members-1 }, members + 1},
	} {
		t.Run(c.shape, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ends := crew(t, transport.NewNetwork(transport.NetworkConfig{Shared: c.shared, Duplicate: 0.3}), members, c.linked)
				assert.LessOrEqual(t, allHearAll(t, ends), members*c.copies)
			})
		})
	}
}

func TestAListOfNeighboursTooLongForAHelloIsStillLearned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const members = 20
		net := transport.NewNetwork(transport.NetworkConfig{MaxFrame: MinFrame})
		ends := crew(t, net, members, all)
		assert.Equal(t, members*(members-1), allHearAll(t, ends))

		net.Cut(addr(3), addr(17))
		settle(2 * silence)
		allHearAll(t, ends)
	})
}

// urgentOnly is a carrier with no room for anything less.
type urgentOnly struct{ transport.Transport }

func (c urgentOnly) Run(ctx context.Context, h transport.Handler) error {
	return c.Transport.Run(ctx, urgentPuller{h})
}

type urgentPuller struct{ transport.Handler }

func (p urgentPuller) Pull(room transport.Room) (transport.Frame, bool) {
	room.Floor = transport.Urgent
	return p.Handler.Pull(room)
}

func TestOnlyUrgentFramesCrossAChainThatIsShortOfRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		net := transport.NewNetwork(transport.NetworkConfig{})
		net.Cut(addr(0), addr(2))
		var ends []*end
		for i, name := range []transport.PeerID{"ana", "ben", "cat"} {
			ends = append(ends, run(t, name, linkOver(t, urgentOnly{net.Join(addr(i))})))
		}
		settle(time.Minute)
		ends[0].send("news")
		ends[0].queue(transport.Frame{Data: []byte("help"), Priority: transport.Urgent})
		assert.Equal(t, map[string]int{"ana help": 1}, ends[2].heard())
	})
}

func TestFramesGoRoundACutAndReachOneThatRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		net := transport.NewNetwork(transport.NetworkConfig{})
		ends := crew(t, net, 3, all)
		net.Cut(addr(0), addr(1))
		settle(silence + 2*mostHelloWait)
		allHearAll(t, ends)

		ends[1].stop()
		ends[1] = member(t, net, 1)
		settle(time.Second)
		assert.Positive(t, ends[1].ups)
		allHearAll(t, ends)
	})
}

func TestMembersMeetAtHeavyLossAndThenSayLittle(t *testing.T) {
	for seed := range uint64(50) {
		synctest.Test(t, func(t *testing.T) {
			ends := crew(t, transport.NewNetwork(transport.NetworkConfig{Loss: 0.3, Seed: seed}), 2, all)
			before := framesOut(ends)
			settle(time.Hour)
			assert.InDelta(t, 2*time.Hour/mostHelloWait, framesOut(ends)-before, 150, "seed %d", seed)
			for range 100 {
				ends[0].send("news")
				settle(time.Second)
			}
			assert.Greater(t, ends[1].heard()["m00 news"], 50, "seed %d", seed)
		})
	}
}

func TestAStrangerReadsNothingAndAddsNothing(t *testing.T) {
	for _, shared := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			net := transport.NewNetwork(transport.NetworkConfig{Shared: shared})
			stranger := run(t, "m00", net.Join("stranger"))
			rival, err := New(net.Join("rival"), [32]byte{2})
			require.NoError(t, err)
			otherCrew := run(t, "m00", rival)
			ends := crew(t, net, 2, all)

			stranger.sendTo(addr(1), "news")
			otherCrew.send("news")
			allHearAll(t, ends)
			assert.Positive(t, ends[1].status().Foreign)
			assert.Empty(t, otherCrew.heard())
			overheard := stranger.heard()
			require.NotEmpty(t, overheard)
			for frame := range overheard {
				assert.NotContains(t, frame, "news")
				assert.NotContains(t, frame, "m01")
			}
		})
	}
}

func TestACrowdOfStrangersPushesOutNoMember(t *testing.T) {
	var m mesh
	self, now := tag(1), time.Now()
	require.True(t, m.hearHello("member", 2, self, encodeTags([]tag{self}), now))
	for i := range 3 * maxPeers {
		m.introduce(addr(i))
	}
	assert.Len(t, m.hellos(now, 64), maxPeers)
	assert.Equal(t, []transport.PeerID{"member"}, m.neighbours())
}

func TestAQueueKeepsTheNewestWithinItsCaps(t *testing.T) {
	for size, want := range map[int]int{1: maxQueued, maxQueuedBytes / 4: 4} {
		var q queue
		envelope := make([]byte, size)
		for i := range 2 * maxQueued {
			q.push(parcel{envelope: envelope, to: []transport.PeerID{addr(i)}})
		}
		require.Len(t, q.parcels, want)
		oldest, _ := q.pop()
		assert.Equal(t, addr(2*maxQueued-want), oldest.to[0])
	}
}
