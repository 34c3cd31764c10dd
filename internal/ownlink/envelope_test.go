package ownlink

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

var secret = [32]byte{1}

// The golden envelopes are under secret, from "ana", whose session is 8 bytes of 03. The
// frame has the counter 4, is far, and holds "hello". The hello has the counter 5, and
// the tags 0a0a0a0a and 0b0b0b0b. Never make them anew.
const (
	goldenFrame = "010303030303030303000004e0c761b99e5c92c5f6a1dcf3cb7856cd7e630a666df3591a57"
	goldenHello = "0103030303030303030000052977d8cb72b50fd209d3682b412150a25f6c9caaa1891ea4791ea4d5"
)

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(text)
	require.NoError(t, err)
	return data
}

func TestGoldenEnvelopes(t *testing.T) {
	ana, bo := newSealer(secret), newSealer(secret)
	ana.session, ana.counter = session(bytes.Repeat([]byte{3}, 8)), 4
	for _, c := range []struct {
		golden string
		body
	}{
		{goldenFrame, body{flagFar, name{'a', 'n', 'a'}, []byte("hello")}},
		{goldenHello, body{flagHello, name{'a', 'n', 'a'}, unhex(t, "0a0a0a0a0b0b0b0b")}},
	} {
		assert.Equal(t, c.golden, hex.EncodeToString(ana.seal(c.body)))
		assert.Len(t, unhex(t, c.golden), 32+len(c.data))
		b, author, outcome := bo.open(unhex(t, c.golden))
		assert.Equal(t, []any{c.body, ana.session, opened}, []any{b, author, outcome})
	}
}

func outcomeOf(s *sealer, envelope []byte) outcome {
	_, _, outcome := s.open(envelope)
	return outcome
}

func TestAnEnvelopeOpensOnceAndOnlyWhole(t *testing.T) {
	ana, bo := newSealer(secret), newSealer(secret)
	e := ana.seal(body{data: []byte("hello")})
	for i := range e {
		flipped := slices.Clone(e)
		flipped[i] ^= 1
		assert.Equal(t, foreign, outcomeOf(bo, flipped), "byte %d", i)
		assert.Equal(t, foreign, outcomeOf(bo, e[:i]))
	}
	assert.Equal(t, foreign, outcomeOf(newSealer([32]byte{2}), e))
	assert.Equal(t, repeated, outcomeOf(ana, e), "our own")
	assert.Equal(t, opened, outcomeOf(bo, e))
	assert.Equal(t, repeated, outcomeOf(bo, e))
}

func TestASpentCounterBeginsANewSession(t *testing.T) {
	ana, bo := newSealer(secret), newSealer(secret)
	first := ana.seal(body{})
	ana.counter = maxCounter
	last, next := ana.seal(body{}), ana.seal(body{})
	assert.NotEqual(t, first[:headerLen], next[:headerLen], "a nonce is used twice")
	for _, e := range [][]byte{first, last, next} {
		assert.Equal(t, opened, outcomeOf(bo, e))
	}
}

// FuzzReceive gives a link any bytes: bare, and then as a member would seal them.
func FuzzReceive(f *testing.F) {
	f.Add(byte(0), unhex(f, goldenFrame)[1:])
	f.Add(byte(flagHello), []byte("tags of four"))
	f.Add(byte(0xff), []byte{})
	f.Fuzz(func(t *testing.T, flags byte, data []byte) {
		l, err := New(transport.NewNetwork(transport.NetworkConfig{}).Join("bo"), [32]byte{2})
		require.NoError(t, err)
		require.Zero(t, l.take(transport.Frame{From: "x", Data: data}))

		a := l.take(transport.Frame{From: "x", Data: newSealer([32]byte{2}).seal(body{flags, name{'a', 'n', 'a'}, data})})
		require.Equal(t, transport.PeerID("ana"), a.frame.From)
		if flags&flagHello != 0 {
			data = nil
		}
		require.True(t, bytes.Equal(data, a.frame.Data))
	})
}
