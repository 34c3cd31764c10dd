package radio

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// A KISS frame stands between two marks, which are escaped inside it.
const (
	kissMark = "\xc0"
	// maxKISSFrame is the firmware's 512 bytes, with every one escaped.
	maxKISSFrame = 2 * 512
)

var (
	kissEscape   = strings.NewReplacer(kissMark, "\xdb\xdc", "\xdb", "\xdb\xdd")
	kissUnescape = strings.NewReplacer("\xdb\xdc", kissMark, "\xdb\xdd", "\xdb")
)

func kissFrame(kind byte, data ...byte) []byte {
	return []byte(kissMark + kissEscape.Replace(string(append([]byte{kind}, data...))) + kissMark)
}

// splitKISS is a [line.split]. A frame that grows too long is dropped.
func splitKISS(b []byte) (frame, rest []byte) {
	for {
		start := bytes.Index(b, []byte(kissMark))
		if start < 0 {
			return nil, nil
		}
		body, _, whole := bytes.Cut(b[start+1:], []byte(kissMark))
		if !whole && len(body) <= maxKISSFrame {
			return nil, b[start:]
		}
		b = b[start+1+len(body):] // The closing mark may open the next frame.
		if len(body) > 0 && len(body) <= maxKISSFrame {
			return []byte(kissUnescape.Replace(string(body))), b
		}
	}
}

// A companion frame is a mark, a length and a body, with no checksum.
const (
	toCompanion      = '<'
	fromCompanion    = '>'
	maxCompanionBody = 176
)

func companionFrame(body ...byte) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte{toCompanion}, uint16(len(body))), body...)
}

// splitCompanion is a [line.split]. It tells a mark in boot text from a real
// one by the length that follows: text has no zero for the high byte.
func splitCompanion(b []byte) (frame, rest []byte) {
	for {
		start := bytes.IndexByte(b, fromCompanion)
		if start < 0 {
			return nil, nil
		}
		if b = b[start:]; len(b) < 3 {
			return nil, b
		}
		switch end := 3 + int(b[1]); {
		case b[1] == 0 || b[2] != 0:
			b = b[1:]
		case len(b) < end:
			return nil, b
		default:
			return bytes.Clone(b[3:end]), b[end:]
		}
	}
}
