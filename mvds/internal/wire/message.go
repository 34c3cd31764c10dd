package wire

import (
	"crypto/sha256"
	"encoding/binary"
)

// MaxBody is the most bytes in a message's body.
const MaxBody = 60 << 10

// MaxContent is the most bytes that the fragments of one record carry.
const MaxContent = MaxBody + 64

// GroupID names a set of messages that some peers keep in step.
type GroupID [32]byte

// ID is the hash of a message's content.
type ID [32]byte

// ShortID is the start of an ID: as much of it as a radio or a fragment has room for.
type ShortID uint64

// Short returns the first shortLen bytes of the ID.
func (id ID) Short() ShortID { return ShortID(binary.BigEndian.Uint64(id[:]) >> (64 - 8*shortLen)) }

// IsShort reports whether only the ShortID was sent. The rest of a decoded ID is then zero.
func (id ID) IsShort() bool {
	return [len(id) - shortLen]byte(id[shortLen:]) == [len(id) - shortLen]byte{}
}

// Matches reports whether id, which may be short, names the message whose ID is whole.
func (id ID) Matches(whole ID) bool {
	return id == whole || id.IsShort() && id.Short() == whole.Short()
}

// Message is the RFC's MESSAGE record.
type Message struct {
	Group     GroupID
	Timestamp int64
	Body      []byte
}

// ID returns the message's ID.
func (m Message) ID() ID { return Hash(m.Group[:], m.Timestamp, m.Body) }

// Hash computes a message ID as the RFC defines it, for a group ID of any length.
func Hash(group []byte, timestamp int64, body []byte) ID {
	b := append(make([]byte, 0, 512), "MESSAGE_ID"...)
	b = append(b, group...)
	b = binary.LittleEndian.AppendUint64(b, uint64(timestamp))
	return sha256.Sum256(append(b, body...))
}
