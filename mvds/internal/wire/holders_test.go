package wire

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/transport"
)

// names returns n radio names.
func names(n int) (all []transport.PeerID) {
	for i := range n {
		all = append(all, transport.PeerID(fmt.Sprintf("%03d", i)))
	}
	return all
}

// The hash is the start of the SHA-256 of "annbobcatdanevefaygushalivy".
func TestRosterKnownAnswer(t *testing.T) {
	r := NewRoster([]transport.PeerID{"ivy", "bob", "ann", "hal", "cat", "bob", "gus", "dan", "fay", "eve"})
	assert.Equal(t,
		Holders{Roster: 0xa2c29a18, Bitmap: []byte{0x05, 0x01}, Names: []transport.PeerID{"zed"}},
		r.Encode([]transport.PeerID{"ivy", "zed", "ann", "cat"}))
}

func TestHoldersRoundTripBetweenEqualRosters(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfDistinct(rapid.SampledFrom(names(50)), rapid.ID)
		members, holders := some.Draw(t, "members"), some.Draw(t, "holders")
		h := NewRoster(members).Encode(holders)
		require.LessOrEqual(t, len(h.Bitmap), (len(members)+7)/8)
		for _, name := range h.Names {
			require.NotContains(t, members, name, "a member takes only a bit")
		}
		got, ok := NewRoster(rapid.Permutation(members).Draw(t, "order")).Decode(&h)
		require.True(t, ok)
		require.ElementsMatch(t, holders, got)
	})
}

func TestAnotherRosterReadsOnlyASetWithNoBitmap(t *testing.T) {
	ours, theirs := NewRoster(names(9)), NewRoster(names(10))
	_, ok := ours.Decode(new(theirs.Encode([]transport.PeerID{"003", "zed"})))
	assert.False(t, ok)
	_, ok = ours.Decode(nil)
	assert.False(t, ok)

	got, ok := ours.Decode(new(theirs.Encode([]transport.PeerID{"zed"})))
	assert.True(t, ok)
	assert.Equal(t, []transport.PeerID{"zed"}, got)
}

func TestBitsBeyondTheRosterNameNobody(t *testing.T) {
	r := NewRoster(names(3))
	got, ok := r.Decode(&Holders{Roster: r.hash, Bitmap: []byte{0xff, 0xff}})
	assert.True(t, ok)
	assert.Equal(t, names(3), got)
}

func TestInTooLargeAGroupHoldersGoByName(t *testing.T) {
	assert.Equal(t, Holders{Names: names(2)}, NewRoster(names(maxRadioRoster+1)).OnRadio().Encode(names(2)))
}
