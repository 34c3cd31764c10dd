// Package meshtastic bridges to stock Meshtastic, through one of its radios on a serial port or on TCP.
//
// Guests can get a text twice, from a member's bridge that did not hear another send it.
//
// A radio's keys and passwords pass through the handshake, so nothing that is read from a radio
// is ever logged or put in an error, except for numbers.
package meshtastic

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/ctxtime"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

const (
	// maxLine leaves room for the bell in the apps' limit of 200 bytes.
	maxLine = 200 - len(wire.Bell)
	// maxNodes is how many radios are remembered. Beyond it, the least recent is forgotten.
	maxNodes = 1024
	// retryEvery is the pause before a lost radio is tried again.
	retryEvery = 5 * time.Second
)

var errNotConnected = errors.New("not connected yet")

// Bridge implements [bridge.Bridge].
type Bridge struct {
	where string
	dial  dialer

	texts, alerts pacer
	// nodes belongs to Run.
	nodes *lru.Cache[wire.NodeNum, *node]

	mu       sync.Mutex
	host     bridge.Host
	conn     *conn    // nil until a handshake is complete
	lost     error    // why conn is nil
	settings settings // from the last handshake, even if conn is nil
	awaited  map[uint32]chan answer
}

// node is what is remembered of another radio.
type node struct {
	name string
	// located is when its position was last heard or asked for.
	located  time.Time
	lastCall call
}

// Open returns a bridge through the radio at a serial port, or at tcp://HOST:PORT, where the port
// is 4403 if left out. It connects to nothing.
func Open(where string) (*Bridge, error) {
	dial, err := parseAddress(where)
	if err != nil {
		return nil, fmt.Errorf("the Meshtastic radio's address %q: %w", where, err)
	}
	nodes, _ := lru.New[wire.NodeNum, *node](maxNodes) // It refuses only a size below 1.
	return &Bridge{
		where: where, dial: dial, nodes: nodes, lost: errNotConnected, awaited: map[uint32]chan answer{},
		texts: newPacer(textGap), alerts: newPacer(alertGap),
	}, nil
}

// Probe says how the bridge would do, after one handshake. A radio serves one client at a time, so
// no bridge may be running on it.
func (b *Bridge) Probe(ctx context.Context, keys bridge.Keys) bridge.Status {
	c, err := connect(ctx, b.dial)
	if err != nil {
		return bridge.Status{Err: b.fault(err)}
	}
	defer c.close()
	s, err := handshake(ctx, c, wire.SettingsOnly, func(wire.FromRadio) {})
	if err != nil {
		return bridge.Status{Err: b.fault(err)}
	}
	return s.status(keys)
}

// Medium implements [bridge.Bridge].
func (*Bridge) Medium() bridge.Medium {
	return bridge.Medium{Network: bridge.Meshtastic, MaxLine: maxLine, Copies: 1}
}

// Run implements [bridge.Bridge].
func (b *Bridge) Run(ctx context.Context, h bridge.Host) {
	b.mu.Lock()
	b.host = h
	b.mu.Unlock()
	for ctx.Err() == nil {
		err := b.serve(ctx)
		b.mu.Lock()
		b.conn, b.lost = nil, err
		b.mu.Unlock()
		ctxtime.Sleep(ctx, retryEvery)
	}
}

// Status implements [bridge.Bridge]. It asks the host for its keys.
func (b *Bridge) Status() bridge.Status {
	_, s, keys, err := b.radio()
	if err != nil {
		return bridge.Status{Err: err}
	}
	return s.status(keys)
}

// radio returns the connection, with the settings and the keys of the moment, or why there is none.
func (b *Bridge) radio() (*conn, settings, bridge.Keys, error) {
	b.mu.Lock()
	c, s, h, lost := b.conn, b.settings, b.host, b.lost
	b.mu.Unlock()
	if c == nil {
		return nil, s, bridge.Keys{}, b.fault(lost)
	}
	return c, s, h.Keys(), nil
}

// channel returns the connection, our radio's number and the channel to use, or why nothing is heard or sent.
func (b *Bridge) channel() (*conn, wire.NodeNum, wire.Channel, error) {
	c, s, keys, err := b.radio()
	if err != nil {
		return nil, 0, wire.Channel{}, err
	}
	channel, err := s.choose(keys)
	return c, s.own, channel, err
}

func (b *Bridge) fault(err error) error {
	return fmt.Errorf("the Meshtastic radio at %s: %w", b.where, err)
}

// node returns what is remembered of a radio, and starts to remember it if need be.
func (b *Bridge) node(num wire.NodeNum) *node {
	n, known := b.nodes.Get(num)
	if !known {
		n = &node{}
		b.nodes.Add(num, n)
	}
	return n
}
