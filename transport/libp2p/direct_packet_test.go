package libp2p

import (
	"bytes"
	"crypto/ed25519"
	"testing"
	"testing/synctest"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

func addressFor(t testing.TB, n byte) address {
	a, ok := addressOf(author(t, n))
	require.True(t, ok)
	return a
}

// TestGoldenPacket holds us to version 1 of the direct protocol.
func TestGoldenPacket(t *testing.T) {
	t.Parallel()
	whole, want := sample(t, "packet1.hex"), transport.Frame{From: "ana", To: "ben", Data: []byte("hello")}
	p, ok := parsePacket(whole)
	require.True(t, ok)
	assert.True(t, p.genuine())
	got, drop := newReader(secret, newSealer(secret, ""), inbox{}).open(p.envelope, author(t, 2), author(t, 5))
	assert.Equal(t, kept, drop)
	assert.Equal(t, want, got)
	for _, other := range []peer.ID{everyone, author(t, 6)} {
		_, drop := newSealer(secret, "").open(p.envelope, author(t, 2), other)
		assert.Equal(t, DropForeign, drop, "the seal binds the addressee")
	}

	k := packer{author: addressFor(t, 2), key: must(identity(key(2))), sealer: newSealer(secret, author(t, 2))}
	k.sealer.addressable, k.sealer.next.session, k.sealer.next.counter = true, session(bytes.Repeat([]byte{3}, 16)), 4
	p, _ = k.pack(want, crewTag(crewKey(secret).Public().(ed25519.PublicKey)), addressFor(t, 5))
	assert.Equal(t, whole, p.bytes())
}

func TestOnlyAPacketsHopsCanChange(t *testing.T) {
	t.Parallel()
	whole := sample(t, "packet1.hex")
	for i := range whole {
		damaged := bytes.Clone(whole)
		damaged[i] ^= 1
		p, ok := parsePacket(damaged)
		assert.Equal(t, i == hopsAt, ok && p.genuine(), "at byte %d", i)
	}
}

func FuzzPacket(f *testing.F) {
	f.Add(sample(f, "packet1.hex"))
	f.Add(packet{kind: kindBlocked}.bytes())
	f.Add(packet{}.bytes())
	f.Fuzz(func(t *testing.T, b []byte) {
		if p, ok := parsePacket(b); ok {
			assert.Equal(t, b, p.bytes())
			assert.True(t, p.kind != kindFrame || len(p.envelope) > minEnvelope)
		}
	})
}

func TestAnOvertakenBroadcastChangesNoRoute(t *testing.T) {
	ana, rs := addressFor(t, 2).id(), newRoutes()
	broadcast := func(s *sealer) []byte {
		envelope, _ := s.seal(transport.Frame{Data: []byte("hello")})
		return envelope
	}
	routeAfter := func(envelope []byte, via peer.ID) peer.ID {
		rs.learnFromBroadcast(ana, via, envelope)
		got, _ := rs.find(ana)
		return got
	}
	run := newSealer(secret, ana)
	first, second := broadcast(run), broadcast(run)
	assert.Equal(t, peer.ID("east"), routeAfter(second, "east"))
	assert.Equal(t, peer.ID("east"), routeAfter(first, "west"))
	assert.Equal(t, peer.ID("west"), routeAfter(broadcast(newSealer(secret, ana)), "west"), "it has restarted")
}

func TestABlockOutlastsNewsButNotItsTime(t *testing.T) {
	ana := addressFor(t, 2)
	synctest.Test(t, func(t *testing.T) {
		rs, notice := newRoutes(), packet{kind: kindBlocked, addressee: ana}
		blockedVia := func(via peer.ID) bool {
			rs.learn(ana.id(), via)
			got, blocked := rs.find(ana.id())
			assert.Equal(t, via, got)
			return blocked
		}
		assert.False(t, blockedVia("east"))
		assert.False(t, rs.heed(notice, "west"))
		assert.True(t, rs.heed(notice, "east"))
		assert.False(t, rs.heed(notice, "east"), "a notice cannot go round")
		assert.False(t, blockedVia("west"))
		assert.True(t, blockedVia("east"))
		time.Sleep(blockedFor)
		assert.False(t, blockedVia("east"))
	})
}
