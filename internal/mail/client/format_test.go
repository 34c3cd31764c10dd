package client

import (
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

var testKeys = newKeys([32]byte{1})

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return data
}

func record(body string, v mvds.Verdict) mvds.Record {
	m := mvds.Message{Group: mvds.GroupID{2}, Timestamp: 1_800_000_000, Body: []byte(body)}
	return mvds.Record{ID: m.ID(), Message: m, Verdict: v}
}

func flat(it wire.Item) string { return hex.EncodeToString(append(it.AppendHeader(nil), it.Sealed...)) }

// The samples in this file are released formats: never change one.

func TestGoldenMessages(t *testing.T) {
	for want, r := range map[string]mvds.Record{
		"01ede16341b09c80879f9dcbccd67dcf9a80a4a7da06787c43282ed2fb2063e8c915d90ee1f967bfbbeab489508334984c3da715277f60fcf7a44b":                         record("text", mvds.Verdict{}),
		"02abd12a33a68ab8f6402788a79ed1433880a4a7da064795ab7e7b5741c4346c1197f782d674aca9c48becfa3050106d10807a079e3a81bcf44f3767":                       record("track", mvds.Verdict{Class: mvds.Bulk}),
		"0015437446d64448454162f5a076634cc9dffdbdfea6ce1aafa03df04b8a369caf074c8b748cc43621a6883355f33a86330ed475e06c6922c2ee4e85eb70ab07fadca6f38bcbe2": record("call", mvds.Verdict{Class: mvds.Urgent, Key: "06ab", Version: 7}),
	} {
		it := testKeys.sealMessage(r)
		assert.Equal(t, want, flat(it))
		m, ok := testKeys.openMessage(r.Group, it)
		require.True(t, ok)
		require.Equal(t, r.Message, m)
		require.LessOrEqual(t, it.Size(), messageSize(m))
	}
}

var goldenWord = word{MemberID{3}, []tag{4}, []tag{5, 6}, []span{{1_800_000_000, 1_800_000_009, digest{2, 11}}}}

func TestGoldenNotes(t *testing.T) {
	for want, n := range map[string]note{
		"03c43da71be27d20f74acc46820d21d3a6809f85b501db728b897444f397f8af57e54f40235fba17730126084ba701f1a42f6032f0282c5b0c6b6a3eece599ed":                                                                   {kind: beaconNote, beacon: beacons.Beacon{Source: 0x123456, TS: 1_800_000_000}},
		"03c3e10ef7f41bfbe43d96f5d3ffa7a506003b055a4172a619c07a732731d887db39039ce6ec8ae189a08405b84acd2e2643dab021520d16d40e52d778900a478bd29a871625eb9ae28293cb76c4c9b4c43446fba52668af351020e390540d1459": {kind: wordNote, word: goldenWord},
		"03a16b01c256ea66ad088003209f8e1ff0001f06d946dc51ed648e0c0f4049bf61e661def0f059b001aa6bd69813c0d74d89b9548742b27bcdd2":                                                                               {kind: hearsayNote, word: word{member: MemberID{3}}},
	} {
		it := testKeys.sealNote(n)
		assert.Equal(t, want, flat(it))
		got, ok := testKeys.openNote(it)
		require.True(t, ok)
		require.Equal(t, n, got)
	}
}

const goldenPlace = "0000000000000009 05  03 01 02 03  04  02 00 02 04 00"

func TestGoldenPlace(t *testing.T) {
	want := place{wire.Mark{Epoch: 9, Last: 5}, []wire.Seq{1, 2, 3}, 4, runs{{1, 3}, {8, 8}}}
	require.Equal(t, unhex(t, goldenPlace), want.encode())
	got, err := parsePlace(unhex(t, goldenPlace))
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestAHubCanChangeNothingOfAnItem(t *testing.T) {
	r := record("call", mvds.Verdict{Key: "k", Version: 7})
	for name, change := range map[string]func(*wire.Item){
		"lane":    func(it *wire.Item) { it.Lane++ },
		"id":      func(it *wire.Item) { it.ID[0]++ },
		"key":     func(it *wire.Item) { it.Key[0]++ },
		"version": func(it *wire.Item) { it.Version++ },
		"body":    func(it *wire.Item) { it.Sealed[15]++ },
		"length":  func(it *wire.Item) { it.Sealed = it.Sealed[:5] },
	} {
		it := testKeys.sealMessage(r)
		change(&it)
		_, ok := testKeys.openMessage(r.Group, it)
		require.False(t, ok, name)
	}
}

func TestTheLargestMessageFits(t *testing.T) {
	require.LessOrEqual(t, messageSize(mvds.Message{Body: make([]byte, mvds.MaxBody)}), wire.SizeOf(wire.MaxSealed))
}

func FuzzParseNote(f *testing.F) {
	f.Add(goldenWord.append([]byte{byte(wordNote)}))
	f.Add(append([]byte{byte(beaconNote)}, beacons.Beacon{TS: 1}.Bytes()...))
	x := newIndex()
	x.add(record("text", mvds.Verdict{}), wire.ID{7: 5}, false)
	f.Fuzz(func(t *testing.T, data []byte) {
		if n, err := parseNote(data); err == nil && n.kind != beaconNote {
			again, err := parseWord(n.word.append(nil))
			require.NoError(t, err)
			require.Equal(t, n.word, again)
			newWords(&env{index: x}).compare(again)
		}
	})
}

func FuzzParsePlace(f *testing.F) {
	f.Add(unhex(f, goldenPlace))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := parsePlace(data); err == nil {
			again, err := parsePlace(p.encode())
			require.NoError(t, err)
			require.Equal(t, p, again)
		}
	})
}

// randomIndex has about a share of 200 texts, some of one date, stored in any order.
func randomIndex(r *rand.Rand, share float64) *index {
	x := newIndex()
	for seq, n := range r.Perm(200) {
		if rec := record(strings.Repeat("x", n), mvds.Verdict{}); r.Float64() < share {
			rec.Seq, rec.Timestamp = mvds.Seq(2*seq+1), int64(n/3)
			x.add(rec, testKeys.itemID(rec.ID), false)
		}
	}
	return x
}

func TestAWordVouchesOnlyForWhatItsWriterHolds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		shares := []float64{1, 0.99, 0.5}
		writer, reader := randomIndex(r, shares[i%3]), randomIndex(r, shares[i/3%3])
		held, _ := newWords(&env{index: reader}).compare(newWord(MemberID{}, writer.plainByDate(), nil))
		vouched := map[mvds.ID]bool{}
		for _, id := range held {
			require.NotNil(t, writer.find(testKeys.itemID(id)))
			vouched[id] = true
		}
		if len(reader.entries) == 200 && len(writer.entries) >= 199 {
			require.Len(t, vouched, len(writer.entries))
		}
	}
}

func TestRunsAgreeWithAPlainSet(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x := randomIndex(r, 0.8)
	outside := slices.Clone(x.entries)
	var set runs
	for len(outside) > 0 {
		i := r.IntN(len(outside))
		require.False(t, set.has(outside[i].seq))
		set.add(outside[i].seq)
		require.True(t, set.has(outside[i].seq))
		if outside = slices.Delete(outside, i, i+1); r.IntN(5) == 0 {
			set.tidy(x)
		}
		require.True(t, slices.Equal(outside, set.outside(x)))
	}
	set.tidy(x)
	require.Len(t, set, 1)
	for _, i := range r.Perm(len(x.entries)) {
		set.remove(x.entries[i].seq)
		outside = append(outside, x.entries[i])
		slices.SortFunc(outside, bySeq)
		require.True(t, slices.Equal(outside, set.outside(x)))
	}
}
