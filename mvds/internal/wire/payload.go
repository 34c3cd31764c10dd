package wire

import (
	"math"

	"github.com/posse-mesh/posse/transport"
)

// Payload is the content of one frame, whichever codec carries it.
type Payload struct {
	Claims    []Claim
	Digests   []Digest
	Messages  []Message
	Fragments []Fragment
	Malformed int // records skipped in decoding
}

// ClaimKind is one of the RFC's three records that name a message by its ID.
type ClaimKind uint8

// The kinds of claim. Both codecs send these values.
const (
	Ack     ClaimKind = iota // "I hold these, and so do the peers."
	Offer                    // "I hold these. Do the peers?"
	Request                  // "Peer, send me these."
)

// MaxNamed is the most peers that one claim can name.
const MaxNamed = 15

// Claim acks, offers or requests some messages. An offer or a request that
// names no peers is for whoever hears it.
type Claim struct {
	Kind   ClaimKind
	Urgent bool
	Peers  []transport.PeerID
	IDs    []ID    // see [Codec.ShortIDs]
	Parts  PartSet // of a request: the fragments wanted, or none for all
}

// Span is a range of timestamps, both ends included.
type Span struct{ First, Last int64 }

// AllTime is the span of every timestamp.
var AllTime = Span{math.MinInt64, math.MaxInt64}

// Summary identifies a set of messages by their number and a sum of their IDs.
type Summary struct{ Count, Sum uint64 }

// Digest summarizes what its sender holds of a group within a span. Unless it
// is an answer, it asks the peer in To for the same.
type Digest struct {
	Group  GroupID
	Heavy  bool // it covers the messages that radios do not carry, and not the rest
	Answer bool
	To     transport.PeerID
	Span
	Summary
}
