package pmtiles

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"image"
	"image/png"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

const picture = "\x89PNG\r\n\x1a\n and so on"

func open(file []byte) (*Reader, error) { return Open(bytes.NewReader(file), int64(len(file))) }

func greys(t testing.TB) []byte {
	file, err := os.ReadFile("testdata/greys.pmtiles")
	require.NoError(t, err)
	return file
}

// build writes a file whose directories, given as their numbers, are not compressed.
func build(t testing.TB, tiles []byte, tileCompression compression, root, leaves []uint64) []byte {
	var body []byte
	add := func(data []byte) section {
		body = append(body, data...)
		return section{uint64(binary.Size(header{}) + len(body) - len(data)), uint64(len(data))}
	}
	varints := func(numbers []uint64) (data []byte) {
		for _, n := range numbers {
			data = binary.AppendUvarint(data, n)
		}
		return data
	}
	file, err := binary.Append(nil, binary.LittleEndian, header{
		Magic: [7]byte([]byte("PMTiles")), Version: 3, Compression: uncompressed, TileCompression: tileCompression,
		Root: add(varints(root)), Leaves: add(varints(leaves)), Tiles: add(tiles),
	})
	require.NoError(t, err)
	return append(file, body...)
}

// single is a file with one tile, which is gzipped.
func single(t testing.TB, data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return build(t, packed.Bytes(), gzipped, []uint64{1, 0, 1, uint64(packed.Len()), 1}, nil)
}

func TestEveryTileOfAFileFromTheReferenceWriter(t *testing.T) {
	r, err := open(greys(t))
	require.NoError(t, err)
	assert.Equal(t, tile.About{
		Name: "Greys", Attribution: "&copy; The survey", MaxZoom: 7,
		Bounds: tile.Bounds{West: -170.5, South: -80, East: 170, North: 80.25},
	}, r.About())
	require.NotZero(t, r.header.Leaves.Length)

	shades := map[string]int{"": -1}
	for z := range 9 {
		for id := range (tile.ID{}).Bounds().Tiles(z) {
			data, err := r.Tile(t.Context(), id)
			require.NoError(t, err)
			if _, seen := shades[string(data)]; !seen {
				grey, err := png.Decode(bytes.NewReader(data))
				require.NoError(t, err)
				shades[string(data)] = int(grey.(*image.Gray).Pix[0])
			}
			want := (id.X + 2*id.Y + z) % 5
			if z > 7 || (id.X+id.Y)%7 == 3 {
				want = -1
			} else if z < 3 {
				want = 0
			}
			if got := shades[string(data)]; got != want {
				t.Fatalf("tile %s is %d, and should be %d", id, got, want)
			}
		}
	}
}

func TestTheIndexOfAFineTile(t *testing.T) {
	assert.EqualValues(t, 19078479, indexOf(tile.ID{Z: 12, X: 3423, Y: 1763}))
	assert.Equal(t, indexOf(tile.ID{Z: 30})-1, indexOf(tile.ID{Z: 29, X: 1<<29 - 1}), "one zoom's curve ends in the north-east")
}

func TestAGzippedTileIsUnpacked(t *testing.T) {
	r, err := open(single(t, []byte(picture)))
	require.NoError(t, err)
	data, err := r.Tile(t.Context(), tile.ID{})
	require.NoError(t, err)
	assert.Equal(t, picture, string(data))
	assert.Equal(t, tile.ID{}.Bounds(), r.About().Bounds)
}

func TestAFileIsRefusedByName(t *testing.T) {
	whole := greys(t)
	with := func(at int, value byte) []byte {
		file := slices.Clone(whole)
		file[at] = value
		return file
	}
	loop := []uint64{1, 0, 0, 5, 1}
	for _, c := range []struct {
		cause string
		file  []byte
	}{
		{"version 3", with(7, 2)},
		{"brotli", with(97, 3)},
		{"zstd", with(98, 4)},
		{"unknown method 9", with(98, 9)},
		{"vectors", with(99, 1)},
		{"vectors", with(99, 6)},
		{"vectors", single(t, []byte("\x1a\x05roads"))},
		{"AVIF", with(99, 5)},
		{"zoom levels", with(101, 31)},
		{"damaged", with(140, ^whole[140])},
		{"cut short", whole[:100]},
		{"cut short", whole[:len(whole)-1]},
		{"no tiles", build(t, nil, uncompressed, []uint64{0}, nil)},
		{"damaged", build(t, []byte(picture), uncompressed, []uint64{1, 0, 1, 5, 1<<64 - 1}, nil)},
		{"damaged", build(t, nil, uncompressed, []uint64{2, 0, 1, 5, 1}, nil)},
		{"the limit is 262144", build(t, nil, uncompressed, []uint64{1 << 40}, nil)},
		{"more than 3 deep", build(t, nil, uncompressed, loop, loop)},
		{"larger than 4 MiB", single(t, make([]byte, tile.MaxBytes+1))},
	} {
		_, err := open(c.file)
		assert.ErrorContains(t, err, c.cause)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(single(f, []byte(picture)), uint8(0), uint32(0), uint32(0))
	f.Add(build(f, []byte(picture), uncompressed, []uint64{1, 0, 0, 9, 1}, []uint64{2, 0, 2, 1, 3, 9, 9, 1, 1}), uint8(1), uint32(1), uint32(1))
	f.Fuzz(func(t *testing.T, file []byte, z uint8, x, y uint32) {
		id := tile.ID{Z: int(z), X: int(x), Y: int(y)}
		r, err := open(file)
		if err != nil || !id.Valid() {
			return
		}
		require.NoError(t, r.About().Bounds.Validate())
		if data, _ := r.Tile(t.Context(), id); data != nil {
			require.True(t, tile.IsImage(data))
			require.LessOrEqual(t, len(data), tile.MaxBytes)
		}
	})
}
