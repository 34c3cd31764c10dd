package crew

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"maps"
	"slices"
)

// reader takes fields from the front of data. Past the end it gives zeros, and
// remembers that it failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.data) {
		r.data, r.failed = nil, true
		return make([]byte, n)
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

func (r *reader) byte() byte { return r.bytes(1)[0] }

func (r *reader) handle() handle { return handle(r.bytes(len(handle{}))) }

// field reads bytes that follow a one-byte length.
func (r *reader) field() []byte { return r.bytes(int(r.byte())) }

// long reads bytes that follow a length of any size.
func (r *reader) long() []byte { return r.sized(r.uvarint()) }

// sized is bytes for a length that came from outside.
func (r *reader) sized(n uint64) []byte { return r.bytes(int(min(n, uint64(len(r.data))+1))) }

func (r *reader) uint64() uint64 { return binary.BigEndian.Uint64(r.bytes(8)) }

func (r *reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.data)
	r.failed = r.failed || n <= 0
	r.bytes(max(n, 0))
	return v
}

func (r *reader) varint() int64 {
	zigzag := r.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (r *reader) rest() []byte { return r.bytes(len(r.data)) }

// dropLast discards the last n bytes of the data.
func (r *reader) dropLast(n int) {
	r.failed = r.failed || n > len(r.data)
	r.data = r.data[:max(len(r.data)-n, 0)]
}

// appendField appends bytes after a one-byte length.
func appendField(b, field []byte) []byte { return append(append(b, byte(len(field))), field...) }

// appendLong appends bytes after a uvarint length.
func appendLong(b, field []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(field))), field...)
}

// sortedKeys keeps a map's order out of whatever is sent or saved.
func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// flag encodes a bool.
func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func encodeGob[T any](value T) []byte {
	var b bytes.Buffer
	_ = gob.NewEncoder(&b).Encode(value) // A buffer takes anything, and so does gob of our types.
	return b.Bytes()
}

func decodeGob[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
