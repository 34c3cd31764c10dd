package transport

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"slices"
)

// On a byte stream each frame is a zero, a packet in Consistent Overhead Byte Stuffing (COBS), and
// another zero. Anything else between two zeros is dropped. Before it is stuffed, a packet is:
//
//	bytes        field
//	1            version: 1
//	4            tag
//	0 to 65,536  data
//	4            CRC-32C of all the above, big-endian
//
// An end picks a random tag each time it opens the stream, and first sends a packet with no data. A new
// tag shows that the peer has started again. A packet with one of the receiver's own last 16 tags is an
// echo, and is dropped.

// The format fixes all of these.
const (
	streamVersion  = 1
	maxStreamFrame = 64 << 10
	packetHead     = 1 + 4 // version and tag
	packetTail     = 4     // checksum
	cobsRun        = 254   // the most bytes that follow one COBS code
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A packet is a frame as it crosses a byte stream: the version, the tag, the data
// and a CRC-32C, encoded with COBS, between two zeros. The first zero parts it
// from any junk before it.
type packet struct {
	// tag is picked at random each time the sender opens its stream.
	tag  uint32
	data []byte
}

// maxEncoded returns the most bytes on the line for n bytes of data.
func maxEncoded(n int) int {
	const zeros = 2
	n += packetHead + packetTail
	return zeros + 1 + n + n/cobsRun
}

func (p packet) encode() []byte {
	plain := append(binary.BigEndian.AppendUint32([]byte{streamVersion}, p.tag), p.data...)
	plain = binary.BigEndian.AppendUint32(plain, crc32.Checksum(plain, castagnoli))
	return append(appendCOBS(make([]byte, 1, maxEncoded(len(p.data))), plain), 0)
}

// parsePacket takes what stood between two zeros.
func parsePacket(encoded []byte) (p packet, ok bool) {
	plain, ok := decodeCOBS(encoded)
	end := len(plain) - packetTail
	if !ok || end < packetHead || end > packetHead+maxStreamFrame || plain[0] != streamVersion ||
		binary.BigEndian.Uint32(plain[end:]) != crc32.Checksum(plain[:end], castagnoli) {
		return packet{}, false
	}
	return packet{tag: binary.BigEndian.Uint32(plain[1:]), data: slices.Clip(plain[packetHead:end])}, true
}

// appendCOBS appends plain with no zeros in it, by Consistent Overhead Byte
// Stuffing. Unlike escaping, that adds at most one byte in 254 to any data, so the
// time that a full frame takes is known.
func appendCOBS(out, plain []byte) []byte {
	for run := range bytes.SplitSeq(plain, []byte{0}) {
		for ; len(run) >= cobsRun; run = run[cobsRun:] {
			out = append(append(out, cobsRun+1), run[:cobsRun]...)
		}
		out = append(append(out, byte(len(run)+1)), run...)
	}
	return out
}

func decodeCOBS(encoded []byte) (plain []byte, ok bool) {
	plain = make([]byte, 0, len(encoded))
	for len(encoded) > 0 {
		code := int(encoded[0])
		if code == 0 || code > len(encoded) {
			return nil, false
		}
		plain, encoded = append(plain, encoded[1:code]...), encoded[code:]
		if code <= cobsRun && len(encoded) > 0 {
			plain = append(plain, 0)
		}
	}
	return plain, true
}

// A deframer finds the packets in a byte stream, however that is cut into reads.
type deframer struct {
	// partial is what has come since the last zero. It stops growing when it is
	// too long to be a packet.
	partial []byte
}

// feed yields the undamaged packets that end in chunk.
func (d *deframer) feed(chunk []byte) iter.Seq[packet] {
	return func(yield func(packet) bool) {
		for {
			part, rest, ended := bytes.Cut(chunk, []byte{0})
			room := maxEncoded(maxStreamFrame) - len(d.partial)
			d.partial = append(d.partial, part[:min(len(part), room)]...)
			if !ended {
				return
			}
			p, ok := parsePacket(d.partial)
			d.partial, chunk = d.partial[:0], rest
			if ok && !yield(p) {
				return
			}
		}
	}
}
