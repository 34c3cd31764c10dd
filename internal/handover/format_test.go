package handover_test

import (
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
)

// golden returns a sample of a format. Nodes and hubs have such bytes on disk, so a sample never changes.
func golden(t *testing.T, name string) []byte {
	text, err := os.ReadFile("testdata/" + name + ".hex")
	require.NoError(t, err)
	data, err := hex.DecodeString(strings.Join(strings.Fields(string(text)), ""))
	require.NoError(t, err)
	return data
}

var goldenSeed = handover.Seed{1, 2, 3}

func goldenPart() handover.Part {
	terms := handover.Terms{
		Epoch: 2, Topic: topicOf(goldenSeed), Operation: handover.Operation{Number: 1, Salt: 0x0a0b0c0d},
		Removed: ids(cat, dan), Appointed: 1, SealedName: handover.SealName(goldenSeed.Stretch(0), "North ridge"),
	}
	return handover.Seal(terms, goldenSeed, recipients(2))[0]
}

func goldenReport() handover.Report {
	return handover.Report{
		Origin: origin, Lead: ann.Key.Pin(), Former: []handover.Topic{firstTopic},
		Statements: []handover.Statement{ann.appoints(bob), ann.signs(goldenPart())},
	}
}

func TestGoldenPart(t *testing.T) {
	sample := golden(t, "part")
	assert.Equal(t, sample, goldenPart().Bytes())
	h, ok := ann.signIn(origin, handover.KindPart, sample).Handover()
	require.True(t, ok)
	assert.Equal(t, goldenPart(), h.Parts[0].Part)
	assert.Equal(t, "b7b6fc7b733d2680", hex.EncodeToString(h.ID[:]))
	group := h.Operation.Group(origin)
	assert.Equal(t, "c400fa8d31016d6a9e3db8e5ea2f437e0fad1afb7d1fe0903fe7ed8089c0647c", hex.EncodeToString(group[:]))
	assert.Equal(t, origin, handover.Operation{}.Group(origin))
}

func TestGoldenAppointment(t *testing.T) {
	s := handover.Statement{Signer: ann.Key, Timestamp: 1_800_000_000, Body: golden(t, "appointment")}
	assert.True(t, s.Authentic(origin))
	assert.False(t, s.Authentic(mvds.GroupID{2}))
	of, ok := s.Appointee()
	assert.True(t, ok)
	assert.Equal(t, bob.Key, of)
}

func TestGoldenReport(t *testing.T) {
	sample := golden(t, "report")
	assert.Equal(t, sample, goldenReport().Bytes())
	r, err := handover.ParseReport(sample)
	require.NoError(t, err)
	assert.Equal(t, goldenReport(), r)
}

// A state is only read here, since gob's bytes depend on what else a process has encoded.
func TestGoldenFollowerState(t *testing.T) {
	h := newHub(t, golden(t, "follower"))
	assert.Equal(t, topicOf(goldenSeed), h.Topic())
	assert.Equal(t, []handover.Topic{firstTopic}, h.Former())
	assert.Equal(t, ann.Key.Pin(), h.Lead())

	want := newHub(t, nil)
	want.Name(ann.Key.Pin())
	want.take(firstTopic, goldenReport())
	assert.Equal(t, want.State(), h.State())
}

func TestMalformedStatementsSayNothing(t *testing.T) {
	part := goldenPart().Bytes()
	unsorted, repeated := goldenPart(), goldenPart()
	slices.Reverse(unsorted.Removed)
	repeated.Removed[1] = repeated.Removed[0]
	for name, s := range map[string]handover.Statement{
		"empty":            {},
		"a short key":      ann.signIn(origin, handover.KindAppointment, bob.Key[1:]),
		"a long key":       ann.signIn(origin, handover.KindAppointment, append(bob.Key[:], 0)),
		"short terms":      ann.signIn(origin, handover.KindPart, part[:50]),
		"a short seal":     ann.signIn(origin, handover.KindPart, part[:len(part)-1]),
		"unsorted removed": ann.signs(unsorted),
		"repeated removed": ann.signs(repeated),
		"another kind":     ann.signIn(origin, 1, bob.Key[:]),
	} {
		assert.False(t, new(handover.Ledger).Add(s), name)
	}
	assert.False(t, ann.signIn(origin, 1, bob.Key[:]).Authentic(origin))
}

func TestAReportHasLimits(t *testing.T) {
	r := handover.Report{Statements: slices.Repeat([]handover.Statement{ann.appoints(bob)}, 1000)}
	full := r.Bytes()
	parsed, err := handover.ParseReport(full)
	require.NoError(t, err)
	const header, each = 45, 143
	assert.Len(t, parsed.Statements, (handover.MaxReport-header)/each)

	for name, data := range map[string][]byte{
		"empty":           nil,
		"cut short":       full[:len(full)-1],
		"too long":        slices.Concat(full, full[header:header+each]),
		"too many topics": handover.Report{Former: make([]handover.Topic, handover.MaxFormer+1)}.Bytes(),
	} {
		_, err := handover.ParseReport(data)
		assert.Error(t, err, name)
	}
}

func FuzzStatement(f *testing.F) {
	for _, s := range goldenReport().Statements {
		f.Add(s.Body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		s := handover.Statement{Signer: ann.Key, Body: body}
		require.False(t, s.Authentic(origin))
		var content []byte
		if of, ok := s.Appointee(); ok {
			content = of[:]
		}
		if h, ok := s.Handover(); ok {
			content = h.Parts[0].Bytes()
			h.Name([32]byte{})
			_, opened := h.Parts[0].Open(dan.Shared)
			require.False(t, opened)
		}
		require.Equal(t, content != nil, new(handover.Ledger).Add(s))
		if end := len(body) - 64; content != nil {
			require.Equal(t, body[end-len(content):end], content)
		}
	})
}

func FuzzParseReport(f *testing.F) {
	f.Add(goldenReport().Bytes())
	f.Add(handover.Report{}.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := handover.ParseReport(data); err == nil {
			require.Equal(t, data, r.Bytes())
		}
	})
}
