package libp2p

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/transporttest"
)

const anyTCP, anyQUIC = "/ip4/127.0.0.1/tcp/0", "/ip4/127.0.0.1/udp/0/quic-v1"

func TestContract(t *testing.T) {
	t.Parallel()
	for name, listen := range map[string]string{"TCP": anyTCP, "QUIC": anyQUIC} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			transporttest.Run(t, func(t *testing.T) (_, _ transporttest.End) {
				a, err := New(Config{Secret: secret, Listen: addrs(listen)})
				require.NoError(t, err)
				b, err := New(Config{Secret: secret, Listen: addrs(listen), Peers: a.Addrs()})
				require.NoError(t, err)
				t.Cleanup(func() { a.Close(); b.Close() })
				return transporttest.End{Name: "ana", Transport: a}, transporttest.End{Name: "ben", Transport: b}
			})
		})
	}
}

func TestAloneByDefault(t *testing.T) {
	t.Parallel()
	m := dialling(t)
	require.Len(t, m.Addrs(), 1)
	assert.Regexp(t, `^/ip4/127\.0\.0\.1/tcp/\d+/p2p/12D3\w+$`, m.Addrs()[0].String())

	m.send(transport.Frame{From: "early"})
	time.Sleep(4 * calm.tick)
	assert.Zero(t, m.pulls.Load(), "pulled with no neighbour")
	assert.Zero(t, m.ups.Load())

	// So what was waiting is not lost, though it is sent only once.
	late := dialling(t, m.Addrs()...)
	eventually(t, "the early frame arrives", func() bool { return late.heardFrom("early") })
}

func TestBadConfig(t *testing.T) {
	t.Parallel()
	taken := start(t, Config{Listen: addrs(anyTCP, anyQUIC)}, calm).node.host.Network().ListenAddresses()
	for want, cfg := range map[string]Config{
		"listen on " + taken[0].String():  {Listen: append(addrs(anyTCP), taken[0])},
		"listen on " + taken[1].String():  {Listen: taken[1:]},
		"listen on /ip4/127.0.0.1/udp/0":  {Listen: addrs("/ip4/127.0.0.1/udp/0")},
		"want an address and an identity": {Peers: taken},
		"the key has 32 bytes":            {Key: make([]byte, 32)},
	} {
		_, err := New(cfg)
		assert.ErrorContains(t, err, want)
	}
}

func TestCloseEndsRun(t *testing.T) {
	t.Parallel()
	a, err := New(Config{Secret: secret})
	require.NoError(t, err)
	result := make(chan error)
	go func() { result <- a.Run(t.Context(), &member{Transport: a}) }()
	b := dialling(t, a.Addrs()...)
	eventually(t, "linked", func() bool { return b.ups.Load() > 0 })
	require.NoError(t, a.Close())
	assert.NoError(t, <-result)
	assert.Empty(t, a.Status().Neighbours)
}

func TestCloseMayComeBeforeRun(t *testing.T) {
	t.Parallel()
	a, err := New(Config{Secret: secret})
	require.NoError(t, err)
	require.NoError(t, a.Close())
	assert.NoError(t, a.Run(t.Context(), &member{Transport: a}))
}

func TestBurstIsNotLost(t *testing.T) {
	t.Parallel()
	a := dialling(t)
	b := dialling(t, a.Addrs()...)
	var burst []transport.Frame
	size := 0
	for i := range 300 {
		f := transport.Frame{From: transport.PeerID(fmt.Sprint(i)), Data: []byte{byte(i)}}
		if i%50 == 0 {
			f = transport.Frame{From: transport.PeerID(strings.Repeat("n", maxName)), Data: make([]byte, maxFrame), Far: true}
		}
		burst, size = append(burst, f), size+len(f.Data)
	}
	a.send(transport.Frame{Data: make([]byte, maxFrame+1)}, transport.Frame{From: transport.PeerID(strings.Repeat("n", maxName+1))})
	a.send(burst...)
	eventually(t, "all arrive", func() bool {
		return len(b.heard()) == len(burst) && a.Status().FramesOut == uint64(len(burst)) && a.Status().BytesOut > uint64(size)
	})
	assert.Equal(t, burst, b.heard())
	assert.Empty(t, a.heard())
	assert.Equal(t, map[Drop]uint64{DropTooLarge: 2}, refusals(a.Status()))
	assert.Empty(t, refusals(b.Status()))
	assert.EqualValues(t, len(burst), b.Status().FramesIn)
	assert.Greater(t, b.Status().BytesIn, uint64(size))
}

func TestInterfacesCannotBeListed(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	m := start(t, Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}, calm)
	denied := &m.node.interfaces
	denied.list = func() ([]multiaddr.Multiaddr, error) { return nil, os.ErrPermission }
	for range 3 {
		assert.Equal(t, addrs("/ip4/127.0.0.1/tcp/4001"), denied.expand(addrs("/ip4/0.0.0.0/tcp/4001")[0]))
	}
	assert.Equal(t, 1, strings.Count(log.String(), "level=WARN"))
}
