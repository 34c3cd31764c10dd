package mvds

import (
	"math"

	"github.com/posse-mesh/posse/transport"
)

// payload is the content of one frame, whichever codec carries it.
type payload struct {
	claims    []claim
	digests   []digest
	messages  []Message
	fragments []fragment
	malformed int // records skipped in decoding
}

type claimKind uint8

const (
	ack     claimKind = iota // "I hold these, and so do the peers."
	offer                    // "I hold these. Do the peers?"
	request                  // "Peer, send me these."
)

// claim says one thing about some messages. With no peers, an offer or a
// request is for whoever hears it.
type claim struct {
	kind   claimKind
	urgent bool
	peers  []transport.PeerID
	ids    []ID    // from a radio, only the first shortLen bytes of each
	parts  partSet // of a request: the fragments wanted, or none for all
}

// span is a range of timestamps, both ends included.
type span struct{ first, last int64 }

var always = span{math.MinInt64, math.MaxInt64}

// summary stands for a set of messages.
type summary struct{ count, sum uint64 }

// digest says what its sender holds of one shelf within a span. Unless it is
// an answer, it asks the same of the peer it names.
type digest struct {
	group  GroupID
	heavy  bool
	answer bool
	to     transport.PeerID
	span
	summary
}

// codec turns payloads into bytes and back, and knows the size of each record
// so that a frame is filled without trial encoding.
type codec interface {
	encode(*payload) []byte
	decode([]byte) (payload, error)
	// claimSize returns the bytes that a claim takes with no ID, and per ID.
	claimSize(claim) (head, each int)
	digestSize(digest) int
	messageSize(Message) int
}
