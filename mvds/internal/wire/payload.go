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
	Pulls     []Pull
	Horizons  []Horizon
	Malformed int // records skipped in decoding

	// Reconciles says that the sender knows pulls and holder sets. Only [Compact]
	// sends those, or this.
	Reconciles bool
}

// Version1 reports whether a compact payload shows that its sender knows neither
// pulls nor holder sets. Fragments have no bit to spare, and show nothing.
func (p *Payload) Version1() bool {
	return !p.Reconciles && len(p.Claims)+len(p.Digests)+len(p.Messages) > 0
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
	IDs    []ID    // see [ID.IsShort]
	Parts  PartSet // of a request: the fragments wanted, or none for all
	Block  uint16  // which block of fragments Parts is of
	// Holders, of an ack, stands for more Peers than a claim can name. Only [RFC] sends it.
	Holders *Holders
}

// Span is a range of timestamps, both ends included.
type Span struct{ First, Last int64 }

// Instant returns the span of one timestamp.
func Instant(timestamp int64) Span { return Span{timestamp, timestamp} }

// Has reports whether a timestamp is in the span.
func (s Span) Has(timestamp int64) bool { return s.First <= timestamp && timestamp <= s.Last }

// IsInstant reports whether the span has only one timestamp.
func (s Span) IsInstant() bool { return s.First == s.Last }

// AllTime is the span of every timestamp.
var AllTime = Span{math.MinInt64, math.MaxInt64}

// IsWhole reports whether the span runs to the end of time. It is then all of a set,
// less what its sender or its asker has pruned.
func (s Span) IsWhole() bool { return s.Last == AllTime.Last }

// From returns what is left of the span from a timestamp on, or else that instant.
func (s Span) From(first int64) Span { return Span{max(s.First, first), max(s.Last, first)} }

// Horizon says that its sender takes no message of a group with a timestamp before First.
type Horizon struct {
	Group GroupID
	First int64
}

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
	Holders *Holders // who else holds the same, if the sender says
}

// Pull asks one neighbour for the messages of a span that the sender lacks.
// It acks nothing, because its filter can be wrong.
type Pull struct {
	Group GroupID
	Heavy bool // as in a [Digest]
	To    transport.PeerID
	Span
	// Filter has what the sender holds in the span, from the timestamp From on.
	// For anything older, the pull asks only for digests.
	From   int64
	Filter Filter
}
