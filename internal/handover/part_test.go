package handover_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
)

func recipients(n int) (to []handover.Recipient) {
	for i := range n {
		to = append(to, newMember(i).Recipient)
	}
	return to
}

func largestTerms(seed handover.Seed) handover.Terms {
	terms := handover.Terms{Topic: topicOf(seed), SealedName: handover.SealName(seed.Stretch(0), strings.Repeat("n", 64))}
	for i := range handover.MaxRemoved {
		terms.Removed = terms.Removed.With(handover.MemberID{byte(i)})
	}
	return terms
}

func covering(parts []handover.SignedPart, short beacons.Source) (n int) {
	for _, p := range parts {
		if p.Covers(short) {
			n++
		}
	}
	return n
}

func TestEachMemberOpensItsOnePart(t *testing.T) {
	t.Parallel()
	seed, outsider := handover.Seed{1}, newMember(-1)
	secret := seed.Stretch(0)
	for members, wantParts := range map[int]int{1: 1, 30: 2 + 1, 200: 13 + 1, 1024: 64 + 1} {
		t.Run(fmt.Sprint(members), func(t *testing.T) {
			t.Parallel()
			to, l, largest := recipients(members), &handover.Ledger{}, 0
			for _, p := range handover.Seal(largestTerms(seed), seed, to) {
				require.True(t, l.Add(ann.signs(p)))
				largest = max(largest, len(p.Bytes()))
			}
			const headerAndSignature = 80
			assert.Less(t, largest+headerAndSignature, 1850)
			t.Log("the largest part has", largest, "bytes")

			ahead := l.Select(start, handover.Ahead)
			require.Len(t, ahead, 1)
			h := ahead[0]
			require.Len(t, h.Parts, wantParts)
			head, hasHead := h.Head()
			require.Equal(t, wantParts > 1, hasHead)
			var keys []handover.Key
			for _, r := range to {
				keys = append(keys, r.Key)
				require.False(t, hasHead && head.SealedTo(r.Key, secret))
				require.Equal(t, 1, covering(h.Parts, r.Short))
				part, _ := h.PartFor(r.Short)
				opened, ok := part.Open(r.Shared)
				require.True(t, ok)
				require.Equal(t, seed, opened)
				require.True(t, part.SealedTo(r.Key, secret))
			}
			assert.True(t, h.GoesTo(keys, secret))
			assert.False(t, h.GoesTo(keys[1:], secret))
			assert.False(t, h.GoesTo(append(keys[1:], outsider.Key), secret))
			for _, part := range h.Parts {
				// The ranges leave no gap, so one part tells anyone that it is left out.
				for _, short := range []beacons.Source{0, part.First, part.Last, min(part.Last+1, 1<<23-1), 1<<23 - 1} {
					require.Equal(t, 1, covering(h.Parts, short))
				}
				opened, ok := part.Open(outsider.Shared)
				require.False(t, ok)
				require.Zero(t, opened)
				require.False(t, part.SealedTo(outsider.Key, secret))
			}
		})
	}
}

func TestMembersWithOneShortIDShareAPart(t *testing.T) {
	seed, to := handover.Seed{1}, recipients(20)
	for i := range to {
		to[i].Short = beacons.Source(i)
	}
	to[16].Short = to[15].Short
	parts := handover.Seal(handover.Terms{Topic: topicOf(seed)}, seed, to)
	require.Len(t, parts, 2+1)
	for _, r := range to[15:17] {
		_, ok := parts[0].Open(r.Shared)
		assert.True(t, ok)
		assert.True(t, parts[0].Covers(r.Short))
		assert.False(t, parts[1].Covers(r.Short))
	}
}

func TestASecretThatIsNotTheTopicsDoesNotOpen(t *testing.T) {
	_, ok := handover.Seal(handover.Terms{Topic: topicOf(handover.Seed{1})}, handover.Seed{2}, recipients(1))[0].Open(ann.Shared)
	assert.False(t, ok)
}

func TestOnlyTheSecretReadsAnOperationsName(t *testing.T) {
	secret := handover.Seed{1}.Stretch(0)
	terms := handover.Terms{SealedName: handover.SealName(secret, "North ridge")}
	assert.Equal(t, "North ridge", terms.Name(secret))
	assert.NotContains(t, string(terms.SealedName), "ridge")
	assert.NotContains(t, terms.Name(handover.Seed{2}.Stretch(0)), "ridge")
	assert.Empty(t, handover.Terms{}.Name(secret))
}
