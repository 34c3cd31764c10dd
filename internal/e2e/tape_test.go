//go:build unix

package e2e

import (
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
	"github.com/posse-mesh/posse/transport/lora"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// secret derives the crew's secret from its invite, as a second implementation would.
func (m *member) secret() [32]byte {
	code, err := base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding).
		DecodeString(strings.ReplaceAll(m.do("invite"), "-", ""))
	require.NoError(m.t, err)
	secret, err := hkdf.Key(sha256.New, code[3:19], code[2:3], "posse/1 crew secret", 32)
	require.NoError(m.t, err)
	return [32]byte(secret)
}

// tape records the beacons that members send of themselves on one link. It can
// send one again later, as a slow relay would.
type tape struct {
	// peers are what a member must dial to be on the link.
	peers []string
	play  func(take)

	mu    sync.Mutex
	takes []take
}

// take is a beacon, and the packet or frame that carried it.
type take struct {
	beacons.Beacon
	transport.Frame
}

func (tp *tape) record(beacon []byte, carrier transport.Frame) {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	if b, err := beacons.Parse(beacon); err == nil && !b.Carried {
		tp.takes = append(tp.takes, take{b, carrier})
	}
}

func (tp *tape) all() []take {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	return slices.Clone(tp.takes)
}

// await returns the first beacon from a place.
func (tp *tape) await(t *testing.T, at beacons.Position) (found take) {
	t.Helper()
	until(t, "the beacon is sent", func() bool {
		found = find(tp.all(), func(k take) bool { return k.Fix != nil && near(k.Fix.Position, at) })
		return found.Fix != nil
	})
	return found
}

// handler is a transport.Handler that sends what is queued.
type handler struct {
	receive func(transport.Frame)
	queue   chan transport.Frame
}

func (h handler) Receive(f transport.Frame) { h.receive(f) }
func (h handler) PeerUp(transport.PeerID)   {}

func (h handler) Pull(transport.Room) (transport.Frame, bool) {
	select {
	case f := <-h.queue:
		return f, true
	default:
		return transport.Frame{}, false
	}
}

// tapeRadio gives the members radios, each in range of the tape's and of no other.
func tapeRadio(t *testing.T, members ...*member) (*tape, *air.Air) {
	tp, secret := new(tape), members[0].secret()
	settings, err := meshcore.ParseSettings(fastLoRa)
	require.NoError(t, err)
	sky := newAir(t, air.Config{Observe: func(tx air.Transmission) {
		flood, err := lora.NewFlood(lora.FloodConfig{Secret: secret, Rand: rand.New(rand.NewPCG(1, 1))})
		if assert.NoError(t, err) {
			flood.Tune(settings, 1)
			flood.Hear(0, slices.Clone(tx.Packet), handler{receive: func(f transport.Frame) {
				if f.Brief && !f.Relayed {
					tp.record(f.Data, transport.Frame{Data: tx.Packet})
				}
			}})
		}
	}}, members...)
	own, err := sky.AddRadio("tape", air.Place{})
	require.NoError(t, err)
	for _, m := range members {
		sky.SetHeard(own.Station, m.radio.Station, true)
	}
	modem, err := radio.Open(t.Context(), radio.Config{Where: own.Addr(), Settings: settings})
	require.NoError(t, err)
	t.Cleanup(modem.Close)
	tp.play = func(k take) { require.NoError(t, modem.Send(t.Context(), k.Data)) }
	return tp, sky
}

// tapeIP joins the crew's topic, and says nothing unless it is told to play.
func tapeIP(t *testing.T, m *member) *tape {
	secret := m.secret()
	link, err := libp2p.New(libp2p.Config{Secret: secret})
	require.NoError(t, err)
	tp := &tape{peers: []string{link.Addrs()[0].String()}}
	reader, err := mvds.NewCore(mvds.Config{
		Self:   "tape",
		Groups: []mvds.Group{{ID: sha256.Sum256(append([]byte("posse/1 group"), secret[:]...)), Open: true, Home: true}},
		Policy: func(m mvds.Message) (mvds.Verdict, error) {
			if m.Timestamp != 0 {
				return mvds.Verdict{}, errors.New("not a beacon")
			}
			return mvds.Verdict{Class: mvds.Live}, nil
		},
	}, mvds.Env{
		Media: []transport.Medium{link.Medium()}, Rand: rand.New(rand.NewPCG(1, 1)), Get: new(mvds.MemoryStore).Get,
		OnLive: func(_ mvds.LinkID, m mvds.Message, f transport.Frame) { tp.record(m.Body, f) },
	})
	require.NoError(t, err)

	var reading sync.Mutex
	h := handler{queue: make(chan transport.Frame, 8), receive: func(f transport.Frame) {
		reading.Lock()
		defer reading.Unlock()
		reader.Receive(0, f)
	}}
	tp.play = func(k take) {
		h.queue <- k.Frame
		link.Wake()
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- link.Run(ctx, h) }()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	return tp
}
