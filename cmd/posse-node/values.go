package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/posse-mesh/posse/transport/libp2p"
)

// The values of flags check themselves as they are read, so that an error names
// the flag or the key of a settings file that it came from.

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

// size is a number of bytes: none, or at least 1 kB, as anything less has lost its unit.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(bytes.TrimSpace(text)))
	tooSmall := n < humanize.KByte && bytes.ContainsAny(text, "123456789")
	if err != nil || tooSmall || n > math.MaxInt64 || bytes.ContainsRune(text, ',') { // ParseBytes takes 1,5 for 15.
		return fmt.Errorf("want a size with its unit, such as 256MiB or 1.5GB and at least 1kB, or 0 for none, not %q", text)
	}
	*s = size(n)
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

// duty is a share of an hour. It is typed in percent, and is zero only if it was not.
type duty float64

func (d *duty) UnmarshalText(text []byte) error {
	share, ok := readPercent(text)
	if !ok || share == 0 {
		return fmt.Errorf("want a percentage above 0 and at most 100, such as 10 or 0.1, not %q", text)
	}
	*d = duty(share)
	return nil
}

// chance is from 0 to 1, and is typed in percent.
type chance float64

func (c *chance) UnmarshalText(text []byte) error {
	share, ok := readPercent(text)
	if !ok {
		return fmt.Errorf("want a percentage from 0 to 100, such as 30, not %q", text)
	}
	*c = chance(share)
	return nil
}

func readPercent(text []byte) (share float64, ok bool) {
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(string(text), "%")), 64)
	return percent / 100, err == nil && percent >= 0 && percent <= 100
}

// hopLimit is typed as 0 for never, which [lora.Config] spells -1.
type hopLimit int

func (h *hopLimit) UnmarshalText(text []byte) error {
	err := readInt(h, text, 0, 15)
	if *h == 0 {
		*h = -1
	}
	return err
}

type hashSize int

func (h *hashSize) UnmarshalText(text []byte) error { return readInt(h, text, 1, 3) }

type powerDBm int

func (p *powerDBm) UnmarshalText(text []byte) error { return readInt(p, text, -9, 30) }

func readInt[T ~int](into *T, text []byte, least, most int) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < least || n > most {
		return fmt.Errorf("want a whole number from %d to %d, not %q", least, most, text)
	}
	*into = T(n)
	return nil
}

// period is a duration of at least a second. It is zero only if none was given.
type period time.Duration

func (p *period) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if err != nil || d < time.Second {
		return fmt.Errorf("want a time of at least 1s, with its unit, such as 30s or 2m, not %q", text)
	}
	*p = period(d)
	return nil
}

// instant is a time with its zone. It is zero only if none was given.
type instant time.Time

func (i *instant) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(strings.TrimSpace(string(text)), " ", "T", 1)))
	if err != nil || t.IsZero() {
		return fmt.Errorf("want a date, a time and a zone, such as 2026-05-28T14:30:00Z or 2026-05-28T16:30:00+02:00, not %q", text)
	}
	*i = instant(t)
	return nil
}

// dataDir is where a node keeps all that it has.
type dataDir string

func (d *dataDir) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("the path is empty")
	}
	*d = dataDir(kong.ExpandPath(string(text)))
	return nil
}
