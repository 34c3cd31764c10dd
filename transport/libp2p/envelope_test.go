package libp2p

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

func author(t testing.TB, n byte) peer.ID {
	id, err := peer.IDFromPrivateKey(must(identity(key(n))))
	require.NoError(t, err)
	return id
}

// receiver returns what a new member of the crew does with an envelope.
func receiver() func([]byte, peer.ID) (transport.Frame, Drop) {
	g, s := newGate(crewKey(secret).Public().(ed25519.PublicKey)), newSealer(secret, "")
	return func(envelope []byte, from peer.ID) (transport.Frame, Drop) {
		if drop := g.admit(envelope, from); drop != kept {
			return transport.Frame{}, drop
		}
		b, drop := s.open(envelope, from, everyone)
		return b.Frame, drop
	}
}

func golden(t testing.TB) []byte { return sample(t, "envelope1.hex") }

func sample(t testing.TB, name string) []byte {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return must(hex.DecodeString(strings.Join(strings.Fields(string(text)), "")))
}

// TestGolden holds us to format 1.
func TestGolden(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "posse-3mvsxb4i4ekot7qmm6zmro3piluez6sjfffvxe3qaeqxx6e5y3ka", Topic(secret))
	assert.Equal(t, "_posse-94a83fd9._udp", lanService(secret))

	want := transport.Frame{From: "ana", Far: true, Data: []byte("hello")}
	got, drop := receiver()(golden(t), author(t, 2))
	assert.Equal(t, kept, drop)
	assert.Equal(t, want, got)

	s := newSealer(secret, author(t, 2))
	s.next.session, s.next.counter = session(bytes.Repeat([]byte{3}, 16)), 4
	sealed, _ := s.seal(want)
	assert.Equal(t, golden(t), sealed)
}

func TestDamageIsRefused(t *testing.T) {
	t.Parallel()
	ana, whole := author(t, 2), golden(t)
	for i := range whole {
		damaged := bytes.Clone(whole)
		damaged[i] ^= 1
		for _, envelope := range [][]byte{damaged, whole[:i]} {
			_, drop := receiver()(envelope, ana)
			assert.NotEqual(t, kept, drop, "at byte %d", i)
		}
	}
	_, drop := newSealer(secret, "").open(whole, author(t, 3), everyone)
	assert.Equal(t, DropForeign, drop, "the seal too binds the author")
}

func TestRestartNeedsNoClock(t *testing.T) {
	t.Parallel()
	ana, receive := author(t, 2), receiver()
	before, _ := newSealer(secret, ana).seal(transport.Frame{})
	after, _ := newSealer(secret, ana).seal(transport.Frame{})
	for _, want := range []Drop{kept, DropReplay} {
		for _, envelope := range [][]byte{before, after} {
			_, drop := receive(envelope, ana)
			assert.Equal(t, want, drop)
		}
	}
}

func FuzzEnvelope(f *testing.F) {
	ana, whole := author(f, 2), golden(f)
	f.Add(whole)
	f.Add(whole[:minEnvelope])
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, envelope []byte) {
		if h, drop := parseHeader(envelope); drop == kept {
			assert.Equal(t, envelope[:headerLen], h.appendTo(nil))
		}
		_, drop := receiver()(envelope, ana)
		assert.Equal(t, bytes.Equal(envelope, whole), drop == kept)
	})
}

// FuzzBody reaches what only a holder of the secret can send.
func FuzzBody(f *testing.F) {
	f.Add([]byte("\x01\x03anahello"), "")
	f.Add([]byte("\x02\x03ana\x03benhello"), "ben")
	f.Add([]byte("\x00\x03ana"), "ben")
	f.Add([]byte("\x00\x09ana"), "")
	f.Add(bytes.Repeat([]byte{maxName + 1}, 100), "")
	s := newSealer(secret, "")
	f.Fuzz(func(t *testing.T, plain []byte, addressee string) {
		if b, drop := parseBody(plain, peer.ID(addressee)); drop == kept {
			s.addressable = b.addressable
			envelope, _ := s.sealFor(b.Frame, peer.ID(addressee))
			require.Len(t, envelope, minEnvelope-2+len(plain))
			again, _ := s.open(envelope, "", peer.ID(addressee))
			assert.Equal(t, b, again)
		}
	})
}

func FuzzTopic(f *testing.F) {
	f.Add(Topic(secret))
	f.Add(Topic(secret) + "\n")
	f.Add(strings.TrimPrefix(Topic(secret), "posse-"))
	f.Fuzz(func(t *testing.T, topic string) {
		if CheckTopic(topic) == nil {
			assert.Regexp(t, `^posse-[a-z2-7]{52}$`, topic)
		}
	})
}
