package catalog

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

func TestTheIndexFindsWhatAListWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := New("ann")
		var twin []*Entry
		find := func(id wire.ID) int { return slices.IndexFunc(twin, func(e *Entry) bool { return e.ID == id }) }
		most := 0
		for range 300 {
			// IDs that differ only in their last byte share a short ID.
			id := wire.ID{0: rapid.Uint8Max(40).Draw(t, "short"), 31: rapid.Uint8Max(2).Draw(t, "rest")}
			if i := find(id); i >= 0 {
				require.Same(t, twin[i], c.Find(id))
				c.index.remove(twin[i])
				twin = slices.Delete(twin, i, i+1)
			} else {
				require.Nil(t, c.Find(id))
				twin = append(twin, &Entry{ID: id})
				c.index.add(twin[len(twin)-1])
			}
			sharing := slices.DeleteFunc(slices.Clone(twin), func(e *Entry) bool { return e.ID.Short() != id.Short() })
			found, ambiguous := c.FindShort(id.Short())
			require.Equal(t, len(sharing) > 1, ambiguous)
			require.Equal(t, len(sharing) == 1, found != nil)
			most = max(most, len(twin))
		}
		for _, e := range twin {
			require.Same(t, e, c.Find(e.ID))
		}
		require.Len(t, c.index.entries, most, "freed places are used again")
	})
}
