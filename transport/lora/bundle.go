package lora

import (
	"math/bits"

	"github.com/posse-mesh/posse/transport"
)

// brief is a brief frame, with the number of times it has been relayed.
type brief struct {
	head briefID
	tail []byte
	hops int
}

// briefID is the start of a brief frame, which identifies it.
type briefID [transport.MinBrief]byte

func newBrief(data []byte) brief {
	return brief{head: briefID(data), tail: data[len(briefID{}):]}
}

func (b *brief) data() []byte { return append(b.head[:len(b.head):len(b.head)], b.tail...) }

// A bundle stores its frames by column: the least value once, and then each
// frame's excess over it in as few bits as the widest needs. The head is cut
// where a position beacon has its fields, which differ little within a crew.
// Other brief frames lose nothing but that saving.
//
// Each frame is a row of six numbers, big-endian:
//
//	column                      bits  bits of its width  in a beacon
//	bytes 0 to 2                24    5                  source and flag
//	bytes 3 to 6                32    6                  ts
//	bytes 7 to 9                24    5                  latitude
//	bytes 10 to 12              24    5                  longitude
//	hops                        4     3
//	length from byte 13 (tail)  4     3                  0, 4 or 10
//
// The bundle is a stream of bits, most significant first:
//
//  1. n, the number of frames, in 8 bits. If it is 0, the bundle ends here.
//  2. The least value of each column, in that column's bits.
//  3. If n > 1, each column's width: the bits that its largest excess needs. If n = 1, all are 0.
//  4. For each frame, and in it each column, the excess in that many bits.
//  5. Zeros to the end of the byte, and then the frames' tails in order.
//
// A value is the least plus the excess, mod 2^32. A width or a value that is too large
// for its column spoils the packet.
const columns = 6

// columnBits gives the sizes of the head's four parts, the hop count and the
// tail's length.
var columnBits = [columns]int{24, 32, 24, 24, 4, 4}

const maxHops = 15 // the most that its column holds

type row [columns]uint32

func (b *brief) row() (r row) {
	in := bitReader{data: b.head[:]}
	for i := range 4 {
		r[i] = in.read(columnBits[i])
	}
	r[4], r[5] = uint32(b.hops), uint32(len(b.tail))
	return r
}

func (r row) brief() brief {
	b := brief{hops: int(r[4])}
	out := bitWriter{data: b.head[:0]}
	for i := range 4 {
		out.write(r[i], columnBits[i])
	}
	return b
}

// bundle is a set of brief frames that share a packet.
type bundle struct {
	briefs    []brief
	low, high row
	tails     int // bytes
}

// add takes a frame if the bundle then still fits in room bytes.
func (u *bundle) add(b brief, room int) bool {
	next := *u
	for i, v := range b.row() {
		if len(u.briefs) == 0 {
			next.low[i], next.high[i] = v, v
		}
		next.low[i], next.high[i] = min(next.low[i], v), max(next.high[i], v)
	}
	next.briefs, next.tails = append(u.briefs, b), u.tails+len(b.tail)
	if next.size() > room || len(next.briefs) > 255 {
		return false
	}
	*u = next
	return true
}

// width is the bits that each frame spends on a column.
func (u *bundle) width(column int) int { return bits.Len32(u.high[column] - u.low[column]) }

// widthBits is the bits that a column's width takes to write.
func widthBits(column int) int { return bits.Len(uint(columnBits[column])) }

func (u *bundle) size() int {
	n, total := len(u.briefs), 0
	for i := 0; i < columns && n > 0; i++ {
		if total += columnBits[i]; n > 1 {
			total += widthBits(i) + n*u.width(i)
		}
	}
	return 1 + (total+7)/8 + u.tails
}

func (u *bundle) append(b []byte) []byte {
	n := len(u.briefs)
	out := bitWriter{data: append(b, byte(n))}
	for i := 0; i < columns && n > 0; i++ {
		out.write(u.low[i], columnBits[i])
	}
	for i := 0; i < columns && n > 1; i++ {
		out.write(uint32(u.width(i)), widthBits(i))
	}
	for _, b := range u.briefs {
		for i, v := range b.row() {
			out.write(v-u.low[i], u.width(i))
		}
	}
	for _, b := range u.briefs {
		out.data = append(out.data, b.tail...)
	}
	return out.data
}

// readBundle returns a bundle's frames, and the bytes that follow it.
func readBundle(data []byte) (briefs []brief, rest []byte, ok bool) {
	in := bitReader{data: data}
	n := int(in.read(8))
	var low, widths row
	for i := 0; i < columns && n > 0; i++ {
		low[i] = in.read(columnBits[i])
	}
	for i := 0; i < columns && n > 1; i++ {
		widths[i] = in.read(widthBits(i))
	}
	briefs = make([]brief, n)
	tails := make([]int, n)
	for k := range briefs {
		r := low
		for i := range r {
			r[i] += in.read(int(widths[i]))
			if int(widths[i]) > columnBits[i] || uint64(r[i]) >= 1<<columnBits[i] {
				return nil, nil, false
			}
		}
		briefs[k], tails[k] = r.brief(), int(r[5])
	}
	end := (in.at + 7) / 8
	for k := range briefs {
		if end+tails[k] <= len(data) {
			briefs[k].tail = data[end : end+tails[k]]
		}
		end += tails[k]
	}
	return briefs, data[min(end, len(data)):], end <= len(data)
}

// bitWriter appends numbers, most significant bit first.
type bitWriter struct {
	data []byte
	free int // bits in the last byte
}

func (w *bitWriter) write(v uint32, n int) {
	for n > 0 {
		if w.free == 0 {
			w.data, w.free = append(w.data, 0), 8
		}
		take := min(n, w.free)
		n, w.free = n-take, w.free-take
		w.data[len(w.data)-1] |= byte(v>>n) & (1<<take - 1) << w.free
	}
}

// bitReader reads them back. Past the end it reads zeros.
type bitReader struct {
	data []byte
	at   int // in bits
}

func (r *bitReader) read(n int) (v uint32) {
	for n > 0 {
		var b byte
		if r.at/8 < len(r.data) {
			b = r.data[r.at/8] << (r.at % 8)
		}
		take := min(n, 8-r.at%8)
		v, r.at, n = v<<take|uint32(b>>(8-take)), r.at+take, n-take
	}
	return v
}
