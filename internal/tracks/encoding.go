package tracks

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// A stretch is the form in which a track travels: a version byte, 01, and then one or
// more points up to its end. A point has these fields, in this order.
//
//	field      present  unit
//	flags      always   one byte
//	time       always   Unix milliseconds, within the years 1 to 9999
//	rank       flag 80  0 to 499,999; 0 if absent
//	latitude   always   10⁻⁷ degrees
//	longitude  always   10⁻⁷ degrees
//	altitude   flag 01  mm
//	speed      flag 02  mm/s
//	course     flag 04  0.001°
//	accuracy   flag 08  mm
//	battery    flag 10  0.001%
//
// Every field after the flags is the difference from that field's last value in the
// stretch, starting from 0. It is a zigzag varint, like protobuf's sint64. The last five
// fields are the details, and each lies within ±10¹².
//
// Flag 20 begins a segment. Flag 40 marks an imported point with no time, whose time field
// only places it in the order. That is the time of its neighbour or, in a file with no
// times, a number up to 2⁴⁸ before the year 1 that depends on the file's content. Rank
// keeps a file's order among points with the same time field.
//
// A stretch with an unknown version, an incomplete point, a value out of range or a point
// at 0,0 is refused whole. TestExampleStretch spells out a stretch of two points.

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
// how many.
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
