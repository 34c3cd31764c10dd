package pmtiles

import (
	"encoding/binary"
	"fmt"
	"sort"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

// entry gives one image to a run of tiles or, if run is zero, points to a leaf directory.
type entry struct {
	first, run uint64
	section
}

// directory is in the order of its entries' first tiles.
type directory []entry

// parseDirectory reads varints: a count, and then one column after another.
func parseDirectory(data []byte) (directory, error) {
	whole := true
	next := func() uint64 {
		v, n := binary.Uvarint(data)
		whole, data = whole && n > 0, data[max(n, 0):]
		return v
	}
	count := next()
	if count > maxEntries {
		return nil, fmt.Errorf("a directory has %d entries, and the limit is %d", count, maxEntries)
	} else if count > uint64(len(data)) {
		return nil, errDamaged
	}
	d := make(directory, count)
	var first uint64
	for i := range d {
		first += next()
		d[i].first = first
	}
	for i := range d {
		d[i].run = next()
	}
	for i := range d {
		d[i].Length = next()
	}
	var end uint64
	for i := range d {
		// An offset is stored plus 1, and 0 means straight after the entry before.
		if d[i].Offset = next(); d[i].Offset == 0 {
			d[i].Offset = end
		} else {
			d[i].Offset--
		}
		end = d[i].Offset + d[i].Length
	}
	if !whole {
		return nil, errDamaged
	}
	return d, nil
}

// find returns the entry that has a tile, or the leaf that may.
func (d directory) find(index uint64) (entry, bool) {
	after := sort.Search(len(d), func(i int) bool { return d[i].first > index })
	if after == 0 {
		return entry{}, false
	}
	e := d[after-1]
	return e, e.run == 0 || index-e.first < e.run
}

// indexOf returns what the format calls a tile's ID: the count of all coarser
// tiles, plus its place on the Hilbert curve through its own zoom.
func indexOf(id tile.ID) uint64 {
	index := (uint64(1)<<(2*id.Z) - 1) / 3
	x, y := uint64(id.X), uint64(id.Y)
	for half := uint64(1) << id.Z / 2; half > 0; half /= 2 {
		east, south := x >= half, y >= half
		x, y = x%half, y%half
		// The curve visits the quarters anticlockwise from the north-west, and is mirrored in the first and the last.
		switch {
		case !east && !south:
			x, y = y, x
		case !east:
			index += half * half
		case south:
			index += 2 * half * half
		default:
			index += 3 * half * half
			x, y = half-1-y, half-1-x
		}
	}
	return index
}
