package transport_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/transporttest"
)

// overUDP names each peer by its address.
func overUDP(conn *net.UDPConn, peers ...transport.PeerID) transport.Transport {
	const maxFrame = 1200
	return transport.Datagrams(transport.Carrier{
		MaxFrame: maxFrame,
		Peers:    peers,
		Send: func(_ context.Context, to transport.PeerID, data []byte) error {
			_, err := conn.WriteToUDPAddrPort(data, netip.MustParseAddrPort(string(to)))
			return err
		},
		Receive: func(ctx context.Context) (transport.PeerID, []byte, error) {
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			buf := make([]byte, maxFrame)
			n, from, err := conn.ReadFromUDPAddrPort(buf)
			return transport.PeerID(from.String()), buf[:n], err
		},
	})
}

func TestDatagramsOverUDP(t *testing.T) {
	t.Parallel()
	transporttest.Run(t, func(t *testing.T) (a, b transporttest.End) {
		listen := func() (*net.UDPConn, transport.PeerID) {
			conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
			require.NoError(t, err)
			t.Cleanup(func() { conn.Close() })
			return conn, transport.PeerID(conn.LocalAddr().String())
		}
		connA, nameA := listen()
		connB, nameB := listen()
		return transporttest.End{Name: nameA, Transport: overUDP(connA, nameB)},
			transporttest.End{Name: nameB, Transport: overUDP(connB, nameA)}
	})
}

func TestDatagramsEndsWithItsCarrier(t *testing.T) {
	t.Parallel()
	gone := errors.New("unplugged")
	h := new(recorder)
	err := transport.Datagrams(transport.Carrier{
		MaxFrame: 10,
		Peers:    []transport.PeerID{"b"},
		Send:     func(context.Context, transport.PeerID, []byte) error { return nil },
		Receive:  func(context.Context) (transport.PeerID, []byte, error) { return "", nil, gone },
	}).Run(t.Context(), h)
	assert.ErrorIs(t, err, gone)
	assert.Equal(t, []transport.PeerID{"b"}, h.ups)
}

func TestDatagramsNeedsAWholeCarrier(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, transport.Datagrams(transport.Carrier{}).Run(t.Context(), new(recorder)), "needs MaxFrame")
}
