package wire

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed means that some bytes are not what they should be.
var ErrMalformed = errors.New("mail: malformed data")

// Reader takes fields from the front of some bytes. After a fault it gives zeros.
type Reader struct {
	data []byte
	bad  bool
}

// NewReader returns a reader whose results may share memory with data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

func (r *Reader) fail() { r.data, r.bad = nil, true }

// Bytes reads n bytes.
func (r *Reader) Bytes(n int) []byte {
	if n > len(r.data) {
		r.fail()
		return make([]byte, n)
	}
	field := r.data[:n:n]
	r.data = r.data[n:]
	return field
}

// Uint64 reads eight bytes, big-endian.
func (r *Reader) Uint64() uint64 { return binary.BigEndian.Uint64(r.Bytes(8)) }

// Uvarint reads any uvarint.
func (r *Reader) Uvarint() uint64 { return r.Number(1<<64 - 1) }

// Number reads a uvarint that may be at most limit.
func (r *Reader) Number(limit uint64) uint64 {
	v, n := binary.Uvarint(r.data)
	if n <= 0 || v > limit {
		r.fail()
		return 0
	}
	r.data = r.data[n:]
	return v
}

// Bool reads what AppendBool wrote.
func (r *Reader) Bool() bool { return r.Number(1) == 1 }

// End reports whether every field was good, and they were all that there was.
func (r *Reader) End() error {
	if r.bad || len(r.data) > 0 {
		return ErrMalformed
	}
	return nil
}

// AppendBool appends a 0 or a 1.
func AppendBool(b []byte, set bool) []byte {
	if set {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendList appends a count, and then each element.
func AppendList[T any](b []byte, list []T, appendOne func([]byte, T) []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(list)))
	for _, v := range list {
		b = appendOne(b, v)
	}
	return b
}

// ReadList reads what AppendList wrote, if it has at most limit elements.
func ReadList[T any](r *Reader, limit int, readOne func(*Reader) T) (list []T) {
	for n := r.Number(uint64(limit)); n > 0 && !r.bad; n-- {
		list = append(list, readOne(r))
	}
	return list
}
