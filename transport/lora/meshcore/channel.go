package meshcore

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"slices"
)

// MaxData is the most bytes that [Channel.Seal] takes.
const MaxData = 165

const (
	outerLen = 3 // channel hash, MAC
	innerLen = 3 // data type, data length
)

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
	name  byte
	block cipher.Block
	hmac  hash.Hash
	sum   [sha256.Size]byte // scratch for the HMAC
}

// NewChannel returns the channel that a secret defines.
func NewChannel(secret [16]byte) *Channel {
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		panic(err) // AES takes every 16-byte key.
	}
	return &Channel{name: sha256.Sum256(secret[:])[0], block: block, hmac: hmac.New(sha256.New, secret[:])}
}

// Seal returns the payload that carries data. The same input always gives the
// same payload. It panics if data is longer than [MaxData].
func (c *Channel) Seal(dataType uint16, data []byte) []byte {
	if len(data) > MaxData {
		panic(fmt.Sprintf("meshcore: sealing %d bytes, a packet holds %d", len(data), MaxData))
	}
	payload := make([]byte, outerLen+padded(len(data)))
	body := payload[outerLen:]
	binary.LittleEndian.PutUint16(body, dataType)
	body[2] = byte(len(data))
	copy(body[innerLen:], data)
	for block := range slices.Chunk(body, aes.BlockSize) {
		c.block.Encrypt(block, block)
	}
	payload[0] = c.name
	copy(payload[1:], c.mac(body))
	return payload
}

// Open returns a copy of the data that a payload carries. Unlike the firmware
// it refuses surplus blocks and padding that is not zero, so that a datagram
// has only one payload, and so only one name in a seen table.
func (c *Channel) Open(payload []byte) (dataType uint16, data []byte, err error) {
	if len(payload) > 0 && payload[0] != c.name {
		return 0, nil, ErrForeign
	}
	if len(payload) <= outerLen || (len(payload)-outerLen)%aes.BlockSize != 0 ||
		!hmac.Equal(payload[1:outerLen], c.mac(payload[outerLen:])) {
		return 0, nil, ErrDamaged
	}
	body := slices.Clone(payload[outerLen:])
	for block := range slices.Chunk(body, aes.BlockSize) {
		c.block.Decrypt(block, block)
	}
	n := int(body[2])
	end := innerLen + n
	if n > MaxData || len(body) != padded(n) || slices.ContainsFunc(body[end:], func(b byte) bool { return b != 0 }) {
		return 0, nil, ErrDamaged
	}
	return binary.LittleEndian.Uint16(body), body[innerLen:end:end], nil
}

// mac returns two bytes that are valid until the next call.
func (c *Channel) mac(body []byte) []byte {
	c.hmac.Reset()
	c.hmac.Write(body)
	return c.hmac.Sum(c.sum[:0])[:2]
}

// padded is the size of the cipher text that holds n bytes of data.
func padded(n int) int {
	return (innerLen + n + aes.BlockSize - 1) / aes.BlockSize * aes.BlockSize
}
