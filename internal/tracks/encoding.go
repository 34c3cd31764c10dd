package tracks

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// MaxStretchBytes is the most that an encoded stretch may take.
const MaxStretchBytes = 16 << 10

const (
	stretchVersion = 1
	flagRanked     = 1 << 7 // in a stretch only: a rank follows the time
	// maxPointBytes is the flags and nine varints.
	maxPointBytes = 1 + (4+details)*binary.MaxVarintLen64
	// maxStretchPoints follows from the smallest point: flags and three varints.
	maxStretchPoints = MaxStretchBytes / 4
)

// encode packs as many leading rows as are sure to fit in a stretch, and says
// how many. docs/tracks.md gives the layout.
func encode(rows []row) (data []byte, n int) {
	data = []byte{stretchVersion}
	var last row
	for ; n < len(rows) && len(data)+maxPointBytes <= MaxStretchBytes; n++ {
		r := &rows[n]
		put := func(last *int64, v int64) {
			data = binary.AppendVarint(data, v-*last)
			*last = v
		}
		flags := r.flags
		if r.rank != 0 {
			flags |= flagRanked
		}
		data = append(data, flags)
		put(&last.at, r.at)
		if r.rank != 0 {
			put(&last.rank, r.rank)
		}
		put(&last.lat, r.lat)
		put(&last.lon, r.lon)
		for i, v := range r.detail {
			if r.has(i) {
				put(&last.detail[i], v)
			}
		}
	}
	return data, n
}

// decode appends the rows of a stretch to rows.
func decode(rows []row, data []byte) ([]row, error) {
	switch {
	case len(data) < 2:
		return nil, errors.New("it has no points")
	case len(data) > MaxStretchBytes:
		return nil, fmt.Errorf("%d bytes is over the limit of %d", len(data), MaxStretchBytes)
	case data[0] != stretchVersion:
		return nil, fmt.Errorf("it has format %d, and this release reads %d", data[0], stretchVersion)
	}
	var last row
	broken := false
	next := func(last *int64) int64 {
		delta, size := binary.Varint(data)
		broken = broken || size <= 0
		data = data[max(size, 0):]
		*last += delta
		return *last
	}
	for data = data[1:]; len(data) > 0; {
		flags := data[0]
		data = data[1:]
		r := row{flags: flags &^ flagRanked, at: next(&last.at)}
		if flags&flagRanked != 0 {
			r.rank = next(&last.rank)
		}
		r.lat = next(&last.lat)
		r.lon = next(&last.lon)
		for i := range r.detail {
			if r.has(i) {
				r.detail[i] = next(&last.detail[i])
			}
		}
		if broken {
			return nil, errors.New("it ends within a point")
		}
		if err := r.check(); err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}
