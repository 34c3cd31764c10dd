package meshcore

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/internal/meshcipher"
)

// MaxData is the most bytes that [Channel.Seal] takes.
const MaxData = 165

const innerLen = 3 // data type, data length

// Errors of [Channel.Open].
var (
	// ErrForeign means that the payload names another channel.
	ErrForeign = errors.New("meshcore: packet is for another channel")
	// ErrDamaged means that the payload names this channel but was not sealed
	// for it. A channel's name is one byte, so one foreign channel in 256
	// looks like this too.
	ErrDamaged = errors.New("meshcore: damaged channel packet")
)

// Channel seals and opens the payloads of [GroupData] packets. It is not safe
// for concurrent use.
//
// MeshCore's sealing is weak: equal blocks encrypt alike, the MAC has 16 bits,
// and nothing stops a replay. What needs more must bring its own.
type Channel struct {
	name   byte
	cipher *meshcipher.Cipher
}

// NewChannel returns the channel that a secret defines.
func NewChannel(secret [16]byte) *Channel {
	return &Channel{name: sha256.Sum256(secret[:])[0], cipher: meshcipher.New(secret[:])}
}

// Seal returns the payload that carries data. The same input always gives the
// same payload. It panics if data is longer than [MaxData].
func (c *Channel) Seal(dataType uint16, data []byte) []byte {
	if len(data) > MaxData {
		panic(fmt.Sprintf("meshcore: sealing %d bytes, a packet holds %d", len(data), MaxData))
	}
	body := binary.LittleEndian.AppendUint16(make([]byte, 0, innerLen+MaxData), dataType)
	return c.cipher.Seal([]byte{c.name}, append(append(body, byte(len(data))), data...))
}

// Open returns a copy of the data that a payload carries. Unlike the firmware
// it refuses surplus blocks and padding that is not zero, so that a datagram
// has only one payload, and so only one name in a seen table.
func (c *Channel) Open(payload []byte) (dataType uint16, data []byte, err error) {
	if len(payload) == 0 {
		return 0, nil, ErrDamaged
	}
	if payload[0] != c.name {
		return 0, nil, ErrForeign
	}
	body, ok := c.cipher.Open(payload[1:])
	if !ok {
		return 0, nil, ErrDamaged
	}
	n := int(body[2])
	end := innerLen + n
	if n > MaxData || len(body) != meshcipher.Padded(end) || slices.ContainsFunc(body[end:], func(b byte) bool { return b != 0 }) {
		return 0, nil, ErrDamaged
	}
	return binary.LittleEndian.Uint16(body), body[innerLen:end:end], nil
}
