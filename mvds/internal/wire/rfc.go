package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
)

// RFC is the [Codec] for every link but a radio: the RFC's protobuf encoding.
type RFC struct {
	MaxFrame int // a longer record goes in fragments
}

// The fields of mvds.proto that are coded by hand, because they are nearly all of a
// busy link's bytes. The generated code does the rest.
const (
	fieldAcks      = 5001
	fieldOffers    = 5002
	fieldRequests  = 5003
	fieldMessages  = 5004
	fieldClaims    = 5101
	fieldDigests   = 5102
	fieldFragments = 5103
	fieldHorizons  = 5104
	fieldPulls     = 5105

	fieldGroup     = 6001
	fieldTimestamp = 6002
	fieldBody      = 6003

	rfcTagLen = 3 // of any of them
)

var plainFields = [...]protowire.Number{Ack: fieldAcks, Offer: fieldOffers, Request: fieldRequests}

// isPlain reports whether a claim is one that the RFC knows.
func isPlain(c Claim) bool { return len(c.Peers) == 0 && c.Parts == 0 && c.Holders == nil }

// idLen returns how many bytes of each ID a claim carries. Fragments name a message
// by its short ID, and so does a request for some.
func idLen(c Claim) int {
	if c.Parts != 0 {
		return shortLen
	}
	return len(ID{})
}

// ClaimSize implements [Codec].
func (RFC) ClaimSize(c Claim) (head, each int) {
	if isPlain(c) {
		return 0, rfcTagLen + protowire.SizeBytes(len(ID{}))
	}
	const mostForLength, forKind = 3, 2
	head = rfcTagLen + mostForLength + forKind + proto.Size(&pb.Claim{Parts: uint64(c.Parts), Block: uint32(c.Block), Holders: holdersToProto(c.Holders)})
	for _, p := range c.Peers {
		head += 1 + protowire.SizeBytes(len(p))
	}
	return head, 1 + protowire.SizeBytes(idLen(c))
}

// DigestSize implements [Codec].
func (RFC) DigestSize(d Digest) int {
	return rfcTagLen + protowire.SizeBytes(proto.Size(digestToProto(d)))
}

// PullSize implements [Codec].
func (RFC) PullSize(p Pull) int { return rfcTagLen + protowire.SizeBytes(proto.Size(pullToProto(p))) }

// HorizonSize implements [Codec].
func (RFC) HorizonSize(h Horizon) int {
	return rfcTagLen + protowire.SizeBytes(proto.Size(horizonToProto(h)))
}

// MessageSize implements [Codec].
func (RFC) MessageSize(m Message) int { return rfcMessageSize(m.Timestamp, len(m.Body)) }

func rfcMessageSize(timestamp int64, bodyLen int) int {
	return rfcTagLen + protowire.SizeBytes(rfcMessageLen(timestamp, bodyLen))
}

// rfcMessageLen is a message's size without its own tag and length.
func rfcMessageLen(timestamp int64, bodyLen int) int {
	n := rfcTagLen + protowire.SizeBytes(len(GroupID{}))
	if timestamp != 0 {
		n += rfcTagLen + protowire.SizeVarint(uint64(timestamp))
	}
	if bodyLen > 0 {
		n += rfcTagLen + protowire.SizeBytes(bodyLen)
	}
	return n
}

// Encode implements [Codec].
func (k RFC) Encode(p *Payload) []byte {
	b := make([]byte, 0, k.size(p))
	for kind, field := range plainFields {
		for _, c := range p.Claims {
			for i := 0; i < len(c.IDs) && isPlain(c) && c.Kind == ClaimKind(kind); i++ {
				b = appendField(b, field, c.IDs[i][:])
			}
		}
	}
	for i := range p.Messages {
		b = appendRFCMessage(b, &p.Messages[i])
	}
	for _, c := range p.Claims {
		if !isPlain(c) {
			b = appendProto(b, fieldClaims, claimToProto(c))
		}
	}
	for _, d := range p.Digests {
		b = appendProto(b, fieldDigests, digestToProto(d))
	}
	for _, f := range p.Fragments {
		b = appendRFCFragment(b, f)
	}
	for _, h := range p.Horizons {
		b = appendProto(b, fieldHorizons, horizonToProto(h))
	}
	for _, pull := range p.Pulls {
		b = appendProto(b, fieldPulls, pullToProto(pull))
	}
	return b
}

// size returns how many bytes a payload's messages, fragments and claims take at most.
func (k RFC) size(p *Payload) (n int) {
	for _, c := range p.Claims {
		head, each := k.ClaimSize(c)
		n += head + each*len(c.IDs)
	}
	for i := range p.Messages {
		n += rfcMessageSize(p.Messages[i].Timestamp, len(p.Messages[i].Body))
	}
	for _, f := range p.Fragments {
		n += k.FragmentSize(f)
	}
	return n
}

func appendField(b []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), value)
}

func appendRFCMessage(b []byte, m *Message) []byte {
	b = protowire.AppendTag(b, fieldMessages, protowire.BytesType)
	b = appendField(protowire.AppendVarint(b, uint64(rfcMessageLen(m.Timestamp, len(m.Body)))), fieldGroup, m.Group[:])
	if m.Timestamp != 0 {
		b = protowire.AppendVarint(protowire.AppendTag(b, fieldTimestamp, protowire.VarintType), uint64(m.Timestamp))
	}
	if len(m.Body) > 0 {
		b = appendField(b, fieldBody, m.Body)
	}
	return b
}

func appendProto(b []byte, field protowire.Number, record proto.Message) []byte {
	value, err := proto.Marshal(record)
	if err != nil {
		panic(err) // Only a string field can fail to encode, and there is none.
	}
	return appendField(b, field, value)
}
