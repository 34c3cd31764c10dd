package meshtastic

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/bridgetest"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// The vectors' radios, and when their packets were received.
const (
	ownID, annID, bobID, strangerID = "!1a2b3c4d", "!a1b2c3d4", "!0badcafe", "!55667788"
	rxTime                          = 1780000002
)

var (
	// keys has the key of the vectors' channel.
	keys      = bridge.Keys{Channel: [32]byte([]byte("\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f"))}
	otherKeys = bridge.Keys{Channel: [32]byte{1}}
	// handedOver is what keys become at a handover.
	handedOver = bridge.Keys{Channel: otherKeys.Channel, Former: [][32]byte{keys.Channel}}
)

// vectors has each frame by its name, and the settings of a whole handshake as "handshake".
var vectors = sync.OnceValue(func() map[string][]byte {
	var all struct {
		Handshake []string
		ToRadio   []struct{ Name, Hex string } `json:"to_radio"`
		FromRadio []struct{ Name, Hex string } `json:"from_radio"`
	}
	file, _ := os.ReadFile("../../../../../internal/meshtasticwire/testdata/frames.json")
	if err := json.Unmarshal(file, &all); err != nil {
		panic(err)
	}
	frames := map[string][]byte{}
	for _, v := range slices.Concat(all.ToRadio, all.FromRadio) {
		frames[v.Name], _ = hex.DecodeString(v.Hex)
	}
	for _, name := range all.Handshake[:len(all.Handshake)-1] {
		frames["handshake"] = append(frames["handshake"], frames[name]...)
	}
	return frames
})

// edited returns a vector's packet, changed.
func edited(name string, edit func(*wire.Packet)) []byte {
	m, _ := wire.Unmarshal[wire.FromRadio](vectors()[name][4:])
	edit(m.Packet)
	return wire.Frame(m)
}

// run runs a bridge until the test ends.
func run(t *testing.T, b *Bridge) *bridgetest.Host {
	h := &bridgetest.Host{}
	h.SetKeys(keys)
	var running sync.WaitGroup
	running.Go(func() { b.Run(t.Context(), h) })
	t.Cleanup(running.Wait)
	return h
}

// piped runs a bridge in a bubble, with serve at the other end of each connection.
func piped(t *testing.T, serve func(io.ReadWriteCloser)) (*Bridge, *bridgetest.Host) {
	b, err := Open("/dev/radio")
	require.NoError(t, err)
	b.dial = func(context.Context) (io.ReadWriteCloser, error) {
		near, far := net.Pipe()
		go serve(far)
		return near, nil
	}
	h := run(t, b)
	synctest.Wait()
	return b, h
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// guestEvents leaves out those of the bridge's own radio.
func guestEvents(h *bridgetest.Host) []bridge.Event {
	return slices.DeleteFunc(h.Events(), func(e bridge.Event) bool { return e.Self })
}

// script is a radio that answers handshakes, and otherwise says only what a test gives it.
type script struct {
	settings []byte

	mu     sync.Mutex
	stream io.ReadWriteCloser
	heard  []wire.ToRadio
}

// scripted runs a bridge at the vectors' time, on a radio with their settings and then the extra ones.
func scripted(t *testing.T, extra ...[]byte) (*script, *Bridge, *bridgetest.Host) {
	time.Sleep(time.Until(time.Unix(rxTime+10, 0)))
	s := &script{settings: slices.Concat(vectors()["handshake"], slices.Concat(extra...))}
	b, h := piped(t, s.serve)
	return s, b, h
}

func (s *script) serve(stream io.ReadWriteCloser) {
	s.mu.Lock()
	s.stream = stream
	s.mu.Unlock()
	frames := wire.NewReader(stream)
	for body, err := frames.Next(); err == nil; body, err = frames.Next() {
		m, _ := wire.Unmarshal[wire.ToRadio](body)
		s.mu.Lock()
		s.heard = append(s.heard, m)
		s.mu.Unlock()
		if m.WantConfigID != 0 {
			_, _ = stream.Write(slices.Concat(s.settings, wire.Frame(wire.FromRadio{ConfigCompleteID: m.WantConfigID})))
		}
	}
}

func (s *script) say(frames ...[]byte) {
	s.mu.Lock()
	stream := s.stream
	s.mu.Unlock()
	_, _ = stream.Write(slices.Concat(frames...))
	synctest.Wait()
}

// take returns what the radio has been told since the last call.
func (s *script) take() []wire.ToRadio {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	heard := s.heard
	s.heard = nil
	return heard
}

// packets is like take, for packets alone.
func (s *script) packets() (packets []wire.Packet) {
	for _, m := range s.take() {
		if m.Packet != nil {
			packets = append(packets, *m.Packet)
		}
	}
	return packets
}
