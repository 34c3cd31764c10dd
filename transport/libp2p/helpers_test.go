package libp2p

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

var secret, otherSecret = [32]byte{1}, [32]byte{2}

// calm redials at once, and never takes a loaded machine for a dead link.
// Tests of one timeout shorten that one.
var calm = timing{tick: 50 * time.Millisecond, pulse: time.Hour, silence: time.Hour, offTopic: time.Hour, dial: time.Minute}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, time.Minute, 5*time.Millisecond, what)
}

func key(n byte) ed25519.PrivateKey {
	seed := [ed25519.SeedSize]byte{n}
	return ed25519.NewKeyFromSeed(seed[:])
}

func addrs(texts ...string) (list []multiaddr.Multiaddr) {
	for _, text := range texts {
		list = append(list, multiaddr.StringCast(text))
	}
	return list
}

// background runs f until the test ends, or the returned function is called.
func background(t testing.TB, f func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- f(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-result)
	})
	t.Cleanup(stop)
	return stop
}

// A member is a running Transport and its handler.
type member struct {
	*Transport
	stop       func()
	ups, pulls atomic.Int64

	mu      sync.Mutex
	out, in []transport.Frame
	// addressable is what each sender's last frame said. It is cleared in the frames that are kept.
	addressable sync.Map
}

func start(t testing.TB, cfg Config, timing timing) *member {
	t.Helper()
	tr, err := newTransport(cfg, timing)
	require.NoError(t, err)
	m := &member{Transport: tr}
	m.stop = background(t, func(ctx context.Context) error { return tr.Run(ctx, m) })
	return m
}

func (t *Transport) current() *seat { return t.seat(t.keys.Load().current().Key) }

func dialling(t testing.TB, peers ...multiaddr.Multiaddr) *member {
	return start(t, Config{Secret: secret, Peers: peers}, calm)
}

func startHub(t testing.TB, cfg HubConfig, timing timing) *Hub {
	t.Helper()
	if cfg.Topics == nil {
		cfg.Topics = []string{Topic(secret)}
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	h, err := newHub(cfg, timing)
	require.NoError(t, err)
	background(t, h.Run)
	return h
}

func (m *member) Pull(transport.Room) (f transport.Frame, ok bool) {
	m.pulls.Add(1)
	m.mu.Lock()
	defer m.mu.Unlock()
	if ok = len(m.out) > 0; ok {
		f, m.out = m.out[0], m.out[1:]
	}
	return f, ok
}

func (m *member) Receive(f transport.Frame) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.addressable.Store(f.From, f.Addressable)
	f.Addressable = false
	m.in = append(m.in, f)
}

func (m *member) PeerUp(transport.PeerID) { m.ups.Add(1) }

func (m *member) send(frames ...transport.Frame) {
	m.mu.Lock()
	m.out = append(m.out, frames...)
	m.mu.Unlock()
	m.Wake()
}

func (m *member) heard() []transport.Frame {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clip(m.in)
}

func (m *member) heardFrom(name transport.PeerID) bool {
	return slices.ContainsFunc(m.heard(), func(f transport.Frame) bool { return f.From == name })
}

// refusals leaves out of the drops those that pubsub may make by chance, of frames
// for a peer whose stream is still opening.
func refusals(s Status) map[Drop]uint64 {
	delete(s.Drops, DropSendQueue)
	return s.Drops
}

var probes atomic.Int64

// talk sends until each of the two has heard something new from the other.
func talk(t testing.TB, a, b *member) {
	t.Helper()
	talkUnder(t, 0, a, b)
}

func talkUnder(t testing.TB, id transport.SecretID, a, b *member) {
	t.Helper()
	name := transport.PeerID(fmt.Sprint("probe ", probes.Add(1)))
	require.Eventually(t, func() bool {
		a.send(transport.Frame{From: name + "a", Secret: id})
		b.send(transport.Frame{From: name + "b", Secret: id})
		return b.heardFrom(name+"a") && a.heardFrom(name+"b")
	}, time.Minute, 25*time.Millisecond, "frames pass both ways")
}

// A wire is a TCP forwarder on loopback whose connections can die in silence.
type wire struct {
	addr  multiaddr.Multiaddr // dial this in place of the target
	era   atomic.Int64        // connections of an earlier era are dead
	dials atomic.Int64
}

func newWire(t *testing.T, target multiaddr.Multiaddr) *wire {
	l, err := manet.Listen(loopback)
	require.NoError(t, err)
	t.Cleanup(func() { l.Close() })
	to, id := multiaddr.SplitLast(target)
	w := &wire{addr: l.Multiaddr().AppendComponent(id)}
	go func() {
		for {
			near, err := l.Accept()
			if err != nil {
				return
			}
			w.dials.Add(1)
			far, err := manet.Dial(to)
			if err != nil {
				near.Close()
				continue
			}
			context.AfterFunc(t.Context(), func() { near.Close(); far.Close() })
			go w.forward(near, far, w.era.Load())
			go w.forward(far, near, w.era.Load())
		}
	}()
	return w
}

// kill makes today's connections swallow everything, even their own closing.
func (w *wire) kill() { w.era.Add(1) }

func (w *wire) forward(from, to net.Conn, era int64) {
	buf := make([]byte, 32<<10)
	for {
		n, err := from.Read(buf)
		if w.era.Load() != era {
			_, _ = io.Copy(io.Discard, from)
			return
		}
		if _, werr := to.Write(buf[:n]); err != nil || werr != nil {
			to.Close()
			return
		}
	}
}
