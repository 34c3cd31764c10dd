package transport_test

import (
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/transporttest"
)

// A recorder is a handler whose records can be read after synctest.Wait.
type recorder struct {
	transport.Transport
	mu   sync.Mutex
	out  []transport.Frame
	in   []string
	ups  []transport.PeerID
	room transport.Room // the latest
}

func (r *recorder) Pull(room transport.Room) (f transport.Frame, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.room = room
	if ok = len(r.out) > 0; ok {
		f, r.out = r.out[0], r.out[1:]
	}
	return f, ok
}

func (r *recorder) Receive(f transport.Frame) { r.in = append(r.in, string(f.From)+":"+string(f.Data)) }
func (r *recorder) PeerUp(p transport.PeerID) { r.ups = append(r.ups, p) }

func (r *recorder) send(to transport.PeerID, texts ...string) {
	r.mu.Lock()
	for _, text := range texts {
		r.out = append(r.out, transport.Frame{To: to, Data: []byte(text)})
	}
	r.mu.Unlock()
	r.Wake()
	synctest.Wait()
}

func join(t *testing.T, n *transport.Network, name transport.PeerID) *recorder {
	r := &recorder{Transport: n.Join(name)}
	go func() { assert.NoError(t, r.Run(t.Context(), r)) }()
	synctest.Wait()
	return r
}

func TestNetworkKeepsTheContract(t *testing.T) {
	t.Parallel()
	for name, cfg := range map[string]transport.NetworkConfig{
		"point to point":   {},
		"addressed":        {Addressed: true, Loss: 0.2},
		"shared and lossy": {Shared: true, MaxFrame: 100, Loss: 0.2, Duplicate: 0.3},
	} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, func(*testing.T) (a, b transporttest.End) {
				n := transport.NewNetwork(cfg)
				return transporttest.End{Name: "a", Transport: n.Join("a")}, transporttest.End{Name: "b", Transport: n.Join("b")}
			})
		})
	}
}

func TestNetworkWhoHears(t *testing.T) {
	for _, shared := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			n := transport.NewNetwork(transport.NetworkConfig{Shared: shared, MaxFrame: 2})
			a, b, c := join(t, n, "a"), join(t, n, "b"), join(t, n, "c")
			a.send("b", "hi", "too long")
			assert.Empty(t, a.in)
			assert.Equal(t, []string{"a:hi"}, b.in)
			assert.Equal(t, shared, len(c.in) == 1)
			assert.Equal(t, []transport.PeerID{"a", "c"}, b.ups)
		})
	}
}

func TestAddressedNetworkTakesToAsAHint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := transport.NewNetwork(transport.NetworkConfig{Addressed: true})
		a, b, c := join(t, n, "a"), join(t, n, "b"), join(t, n, "c")
		a.send("b", "1")
		a.send("", "2")
		a.send("nobody", "3")
		n.Cut("a", "b")
		a.send("b", "4")
		assert.Equal(t, []string{"a:1", "a:2", "a:3"}, b.in)
		assert.Equal(t, []string{"a:2", "a:3", "a:4"}, c.in)
	})
}

func TestNetworkCutAndMend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := transport.NewNetwork(transport.NetworkConfig{Shared: true})
		a, b, c := join(t, n, "a"), join(t, n, "b"), join(t, n, "c")
		n.Cut("b", "a")
		a.send("", "1")
		b.send("", "2")
		n.Mend("a", "b")
		a.send("", "3")
		assert.Empty(t, a.in)
		assert.Equal(t, []string{"a:3"}, b.in)
		assert.Equal(t, []string{"a:1", "b:2", "a:3"}, c.in)
		assert.Equal(t, []transport.PeerID{"b", "c", "b"}, a.ups)
		assert.Equal(t, []transport.PeerID{"a", "c", "a"}, b.ups)
	})
}

func TestNetworkJoiningAgainReplaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := transport.NewNetwork(transport.NetworkConfig{})
		a, old, b := join(t, n, "a"), join(t, n, "b"), join(t, n, "b")
		a.send("b", "hi")
		old.send("a", "ghost")
		assert.Empty(t, old.in)
		assert.Empty(t, a.in)
		assert.Equal(t, []string{"a:hi"}, b.in)
		assert.Equal(t, []transport.PeerID{"b", "b"}, a.ups)
	})
}

func TestNetworkWeather(t *testing.T) {
	const sent = 5000
	arrivals := func(cfg transport.NetworkConfig) (in []string) {
		synctest.Test(t, func(t *testing.T) {
			n := transport.NewNetwork(cfg)
			a, b := join(t, n, "a"), join(t, n, "b")
			texts := make([]string, sent)
			for i := range texts {
				texts[i] = string(rune(i))
			}
			a.send("b", texts...)
			in = b.in
		})
		return in
	}
	assert.Len(t, arrivals(transport.NetworkConfig{}), sent)
	assert.InEpsilon(t, 1.5*sent, len(arrivals(transport.NetworkConfig{Duplicate: 0.5})), 0.05)
	lossy := arrivals(transport.NetworkConfig{Loss: 0.3, Seed: 1})
	assert.InEpsilon(t, 0.7*sent, len(lossy), 0.05)
	assert.Equal(t, lossy, arrivals(transport.NetworkConfig{Loss: 0.3, Seed: 1}))
	assert.NotEqual(t, lossy, arrivals(transport.NetworkConfig{Loss: 0.3, Seed: 2}))
}
