package tracks

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// Two points a second apart, and their stretch.
var (
	exampleFixes = []beacons.Fix{
		{Position: beacons.Position{Lat: 46.55012, Lon: 7.98034}, Time: time.UnixMilli(1780000000000).UTC(),
			Detail: beacons.Detail{AltitudeM: new(2061.0)}},
		{Position: beacons.Position{Lat: 46.550125, Lon: 7.980338}, Time: time.UnixMilli(1780000001000).UTC(),
			Detail: beacons.Detail{AltitudeM: new(2061.05)}},
	}
	exampleStretch = []byte{
		0x01, // version

		0x01,                               // flags: altitude
		0x80, 0xa0, 0xa4, 0x84, 0xce, 0x67, // 1780000000000 ms
		0xa0, 0xf0, 0xf7, 0xbb, 0x03, // 465501200: 46.55012° N
		0x90, 0xd0, 0x8d, 0x4c, // 79803400: 7.98034° E
		0x90, 0xcb, 0xfb, 0x01, // 2061000 mm

		0x01,       // flags: altitude
		0xd0, 0x0f, // +1000 ms
		0x64, // +50
		0x27, // -20
		0x64, // +50 mm
	}
)

func TestExampleStretch(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	record(t, db, "a", exampleFixes...)
	stretches, err := db.Cut(t.Context())
	require.NoError(t, err)
	require.Len(t, stretches, 1)
	assert.Equal(t, exampleStretch, stretches[0].Data)
}

func TestDecodeRefuses(t *testing.T) {
	t.Parallel()
	for message, data := range map[string][]byte{
		"no points":      {1},
		"format 2":       {2, 0, 0, 2, 2},
		"within a point": {1, 0, 0, 2},
		"0,0":            {1, 0, 0, 0, 0},
		"latitude":       {1, 0, 0, 0xfe, 0xff, 0xff, 0xff, 0x0f, 2},
		"rank -1":        {1, flagRanked, 0, 1, 2, 2},
		"over the limit": slices.Concat([]byte{1}, bytes.Repeat([]byte{0, 2, 2, 2}, maxStretchPoints)),
	} {
		_, err := decode(nil, data)
		assert.ErrorContains(t, err, message)
	}
}

func FuzzStretch(f *testing.F) {
	f.Add(exampleStretch)
	f.Add([]byte{1, 0xff, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 2, 2, 2})
	f.Fuzz(func(t *testing.T, data []byte) {
		rows, err := decode(nil, data)
		if err != nil {
			return
		}
		encoded, n := encode(rows)
		again, err := decode(nil, encoded)
		require.NoError(t, err)
		require.Equal(t, rows[:n], again)
		for _, r := range rows {
			require.NoError(t, r.point().Validate())
		}
		require.LessOrEqual(t, len(thin(rows, 3)), 3)
	})
}
