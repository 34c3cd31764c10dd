package tracks

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// segment is a walker's points at some seconds after ten, on one meridian.
func segment(lon float64, seconds ...time.Duration) (all []Point) {
	for i, s := range seconds {
		p := Point{walker(s * time.Second), i == 0}
		p.Lon = lon
		all = append(all, p)
	}
	return all
}

func TestImportsThatWouldMixGoUnderTheNextKey(t *testing.T) {
	t.Parallel()
	held := segment(7, 10, 20, 30)
	for name, c := range map[string]struct{ file, first, second []Point }{
		"later":           {segment(8, 31, 32), slices.Concat(held, segment(8, 31, 32)), nil},
		"earlier":         {segment(8, 1, 9), slices.Concat(segment(8, 1, 9), held), nil},
		"shorter":         {segment(7, 20, 30), held, nil},
		"rolled on":       {segment(7, 20, 30, 40), segment(7, 10, 20, 30, 40), nil},
		"alongside":       {segment(8, 15, 25), held, segment(8, 15, 25)},
		"between two":     {segment(8, 12, 14), held, segment(8, 12, 14)},
		"around":          {segment(8, 0, 40), held, segment(8, 0, 40)},
		"at the same end": {segment(6, 30, 40), held, segment(6, 30, 40)},
		"same start":      {slices.Concat(held[:1], segment(8, 0, 21)[1:]), held, slices.Concat(held[:1], segment(8, 0, 21)[1:])},
	} {
		db := open(t, "")
		for _, file := range [][]Point{held, c.file, c.file, held} {
			_, err := db.Import(t.Context(), []string{"first", "second"}, slices.Values(file))
			require.NoError(t, err, name)
		}
		assert.Equal(t, c.first, points(t, db, "first"), name)
		assert.Equal(t, c.second, points(t, db, "second"), name)
	}
}

func TestSegmentsThatOverlapInTimeAreTakenApart(t *testing.T) {
	t.Parallel()
	db, file := open(t, ""), slices.Values(slices.Concat(segment(7, 4, 1, 0), segment(8, 2, 3)))
	_, err := db.Import(t.Context(), []string{"only"}, file)
	require.ErrorAs(t, err, new(Refusal))
	assert.Empty(t, points(t, db, "only"))

	added, err := db.Import(t.Context(), []string{"first", "second"}, file)
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"first": 3, "second": 2}, added)
	assert.Equal(t, segment(7, 0, 1, 4), points(t, db, "first"))
	assert.Equal(t, segment(8, 2, 3), points(t, db, "second"))
}
