package mvds

import (
	"encoding/hex"
	"errors"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// MaxBody is the most bytes in a message's body.
const MaxBody = 60 << 10

// GroupID names a set of messages that some peers keep in step.
type GroupID [32]byte

// ID is the hash of a message's content.
type ID [32]byte

// String returns the ID in hex.
func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Message is the unit of sync. Nobody changes a Body once it is handed over.
type Message struct {
	Group     GroupID
	Timestamp int64 // Unix seconds
	Body      []byte
}

// ID returns the message's ID as the MVDS RFC defines it. It covers no author:
// equal messages are one message.
func (m Message) ID() ID { return ID(wire.Hash(m.Group[:], m.Timestamp, m.Body)) }

// Class says how hard a message is synced. The values are stored.
type Class uint8

// The classes.
const (
	Normal Class = iota // until acked
	Urgent              // until acked, ahead of all else, even with no peer present
	Bulk                // until acked, behind all else, and never over a radio
	Live                // sent once; never stored or acked
)

// Verdict is what a [Policy] says of a valid message. The zero Verdict is an
// ordinary message.
type Verdict struct {
	Class Class
	// Key, if not empty, makes the message one version of a value. Within a
	// group the highest Version of a key, and then the highest ID, is kept:
	// it settles all the others.
	Key     string
	Version uint64
	// First puts the message ahead of any backlog. Use it for those that the
	// policy needs in order to judge others.
	First bool
	// Prompt acks the message without waiting for other traffic to ride on.
	Prompt bool
	// Author, if not empty, wants to learn everyone who holds the message:
	// acks are passed on towards it from beyond its neighbours.
	Author transport.PeerID
}

// Policy judges a message before it is stored or passed on. Any error but
// [ErrLater] refuses it. All peers of a group must reach the same Class, Key
// and Version. A Policy must not block.
type Policy func(Message) (Verdict, error)

// ErrLater is a [Policy]'s answer when it cannot judge a message yet. The
// message waits, unacked, and is judged again once a First one is stored.
var ErrLater = errors.New("mvds: message cannot be checked yet")
