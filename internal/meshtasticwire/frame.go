// Package meshtasticwire reads and writes the part of Meshtastic's client API that a bridge needs.
//
// Only the fields that are declared here are decoded. The radio's private key and passwords are
// not among them, and no error quotes its input.
package meshtasticwire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

// A frame is a mark, a big-endian length and one message, with no checksum. The firmware fixes these.
const (
	mark       = "\x94\xc3"
	headerSize = len(mark) + 2
	maxBody    = 512
)

// Wake returns the bytes that rouse a sleeping radio, and are no frame.
func Wake() []byte { return bytes.Repeat([]byte{mark[1]}, 32) }

// Frame returns a message as it is written to a stream.
func Frame[M ToRadio | FromRadio](m M) []byte {
	body := Marshal(m)
	return append(binary.BigEndian.AppendUint16([]byte(mark), uint16(len(body))), body...)
}

// Reader finds frames in a stream, which may have a radio's log text between them.
type Reader struct{ stream *bufio.Reader }

// NewReader returns a reader of the stream's frames.
func NewReader(stream io.Reader) Reader { return Reader{bufio.NewReader(stream)} }

// Next returns the body of the next frame. Its only errors are the stream's.
func (r Reader) Next() ([]byte, error) {
	for {
		header, err := r.stream.Peek(headerSize)
		if err != nil {
			return nil, err
		}
		size := int(binary.BigEndian.Uint16(header[len(mark):]))
		if string(header[:len(mark)]) != mark || size > maxBody {
			_, _ = r.stream.Discard(1) // What has been peeked at is there to discard.
			continue
		}
		frame := make([]byte, headerSize+size)
		if _, err := io.ReadFull(r.stream, frame); err != nil {
			return nil, err
		}
		return frame[headerSize:], nil
	}
}
