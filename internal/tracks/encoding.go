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
	p := packer{data: []byte{stretchVersion}}
	for ; n < len(rows) && len(p.data)+maxPointBytes <= MaxStretchBytes; n++ {
		p.add(&rows[n])
	}
	return p.data, n
}

// packer writes each row as its difference from the last.
type packer struct {
	data []byte
	last row
}

func (p *packer) add(r *row) {
	put := func(last *int64, v int64) {
		p.data = binary.AppendVarint(p.data, v-*last)
		*last = v
	}
	flags := r.flags
	if r.rank != 0 {
		flags |= flagRanked
	}
	p.data = append(p.data, flags)
	put(&p.last.at, r.at)
	if r.rank != 0 {
		put(&p.last.rank, r.rank)
	}
	put(&p.last.lat, r.lat)
	put(&p.last.lon, r.lon)
	for i, v := range r.detail {
		if r.has(i) {
			put(&p.last.detail[i], v)
		}
	}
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
	for u := (unpacker{data: data[1:]}); len(u.data) > 0; {
		r := u.next()
		if u.broken {
			return nil, errors.New("it ends within a point")
		}
		if err := r.check(); err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// unpacker reads what a packer wrote.
type unpacker struct {
	data   []byte
	last   row
	broken bool
}

// next takes a row from data, which must not be empty.
func (u *unpacker) next() row {
	get := func(last *int64) int64 {
		delta, size := binary.Varint(u.data)
		u.broken = u.broken || size <= 0
		u.data = u.data[max(size, 0):]
		*last += delta
		return *last
	}
	flags := u.data[0]
	u.data = u.data[1:]
	r := row{flags: flags &^ flagRanked, at: get(&u.last.at)}
	if flags&flagRanked != 0 {
		r.rank = get(&u.last.rank)
	}
	r.lat = get(&u.last.lat)
	r.lon = get(&u.last.lon)
	for i := range r.detail {
		if r.has(i) {
			r.detail[i] = get(&u.last.detail[i])
		}
	}
	return r
}
