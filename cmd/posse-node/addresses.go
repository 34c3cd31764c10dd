package main

import (
	"bytes"
	"fmt"
	"net"
	"strconv"
	"unicode/utf8"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/posse-mesh/posse/transport/libp2p"
)

// listenAddr is a libp2p address to listen on.
type listenAddr string

func (a *listenAddr) UnmarshalText(text []byte) error {
	*a = listenAddr(bytes.TrimSpace(text))
	if _, err := multiaddr.NewMultiaddr(string(*a)); err != nil {
		return fmt.Errorf("want an address such as /ip4/0.0.0.0/tcp/4001, not %q", text)
	}
	return nil
}

// peerAddr is a libp2p address with the identity that answers there.
type peerAddr string

func (a *peerAddr) UnmarshalText(text []byte) error {
	*a = peerAddr(bytes.TrimSpace(text))
	if info, err := peer.AddrInfoFromString(string(*a)); err != nil || len(info.Addrs) == 0 {
		return fmt.Errorf("want an address that ends in /p2p/ID, as `status` or `relay` prints it, not %q", text)
	}
	return nil
}

// publicAddr is where others reach a listener of ours. Our identity is added to it.
type publicAddr string

func (a *publicAddr) UnmarshalText(text []byte) error {
	*a = publicAddr(bytes.TrimSpace(text))
	addr, err := multiaddr.NewMultiaddr(string(*a))
	if _, id := peer.SplitAddr(addr); err != nil || id != "" || len(addr) < 2 || manet.IsIPUnspecified(addr) {
		return fmt.Errorf("want an address that members can dial, without /p2p/ID, such as /dns/hub.example.org/tcp/4001, not %q", text)
	}
	return nil
}

// topic names a crew to a hub.
type topic string

func (t *topic) UnmarshalText(text []byte) error {
	*t = topic(bytes.TrimSpace(text))
	if libp2p.CheckTopic(string(*t)) != nil { // An invite is a likely mistake, and must not reach the log whole.
		return fmt.Errorf("want a crew's topic, as `invite --topic` prints it, not the %d characters that begin %.12q", utf8.RuneCount(text), text)
	}
	return nil
}

// hostPort is a TCP address to listen on.
type hostPort string

func (h *hostPort) UnmarshalText(text []byte) error {
	_, port, err := net.SplitHostPort(string(text))
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return fmt.Errorf("want HOST:PORT, such as %s, not %q", defaultHTTP, text)
	}
	*h = hostPort(text)
	return nil
}

func asStrings[T ~string](list []T) (texts []string) {
	for _, item := range list {
		texts = append(texts, string(item))
	}
	return texts
}

// multiaddrs takes addresses that have been checked.
func multiaddrs[T ~string](list []T) (addrs []multiaddr.Multiaddr) {
	for _, item := range list {
		addrs = append(addrs, multiaddr.StringCast(string(item)))
	}
	return addrs
}
