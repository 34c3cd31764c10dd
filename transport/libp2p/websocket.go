package libp2p

import (
	"context"
	"errors"
	"slices"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/transport"
	"github.com/libp2p/go-libp2p/p2p/transport/websocket"
	"github.com/multiformats/go-multiaddr"
)

var errNoCertificate = errors.New("we have no certificate for TLS: listen on a plain /ws address, behind a web proxy that has one")

// webSockets is libp2p's WebSocket transport, fitted for life among web proxies.
type webSockets struct{ *websocket.WebsocketTransport }

func newWebSockets(u transport.Upgrader, limiter network.ResourceManager) (*webSockets, error) {
	t, err := websocket.New(u, limiter, nil)
	return &webSockets{t}, err
}

// SkipResolve leaves a name for the dial to look up. On a network that allows nothing but
// HTTPS_PROXY only that proxy can, and the web proxy at the far end routes by the name.
func (*webSockets) SkipResolve(context.Context, multiaddr.Multiaddr) bool { return true }

func (t *webSockets) Listen(addr multiaddr.Multiaddr) (transport.Listener, error) {
	if slices.ContainsFunc(addr, func(c multiaddr.Component) bool {
		return c.Code() == multiaddr.P_TLS || c.Code() == multiaddr.P_WSS
	}) {
		return nil, errNoCertificate
	}
	return t.WebsocketTransport.Listen(addr)
}
