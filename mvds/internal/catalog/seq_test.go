package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASeqSetIsASetThatKeepsNoEmptyWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set SeqSet
		twin := map[Seq]bool{}
		seqs := rapid.SliceOfN(rapid.OneOf(rapid.Uint64Max(400), rapid.Uint64()), 1, 20).Draw(t, "seqs")
		for range 100 {
			seq := Seq(rapid.SampledFrom(seqs).Draw(t, "seq"))
			if twin[seq] = rapid.Bool().Draw(t, "add"); twin[seq] {
				set.Add(seq)
			} else {
				set.Remove(seq)
			}
			words := map[Seq]bool{}
			for seq, in := range twin {
				require.Equal(t, in, set.Has(seq))
				if in {
					words[seq/64] = true
				}
			}
			require.Len(t, set, len(words))
		}
	})
}
