package wire

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
	"github.com/posse-mesh/posse/transport"
)

// RFC is the [Codec] for every link but a radio: the RFC's protobuf encoding.
type RFC struct {
	MaxFrame int // a longer record goes in fragments
}

const rfcTagLen = 3 // of any field numbered in the thousands

// isPlain reports whether a claim is one that the RFC knows.
func isPlain(c Claim) bool { return len(c.Peers) == 0 && c.Parts == 0 }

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
	head = rfcTagLen + mostForLength + forKind + proto.Size(&pb.Claim{Parts: uint64(c.Parts), Block: uint32(c.Block)})
	for _, p := range c.Peers {
		head += 1 + protowire.SizeBytes(len(p))
	}
	return head, 1 + protowire.SizeBytes(idLen(c))
}

// DigestSize implements [Codec].
func (RFC) DigestSize(d Digest) int {
	return rfcTagLen + protowire.SizeBytes(proto.Size(digestToProto(d)))
}

// HorizonSize implements [Codec].
func (RFC) HorizonSize(h Horizon) int {
	return rfcTagLen + protowire.SizeBytes(proto.Size(horizonToProto(h)))
}

// MessageSize implements [Codec].
func (RFC) MessageSize(m Message) int { return rfcMessageSize(m.Timestamp, len(m.Body)) }

func rfcMessageSize(timestamp int64, bodyLen int) int {
	n := rfcTagLen + protowire.SizeBytes(len(GroupID{}))
	if timestamp != 0 {
		n += rfcTagLen + protowire.SizeVarint(uint64(timestamp))
	}
	if bodyLen > 0 {
		n += rfcTagLen + protowire.SizeBytes(bodyLen)
	}
	return rfcTagLen + protowire.SizeBytes(n)
}

// Encode implements [Codec].
func (RFC) Encode(p *Payload) []byte {
	var out pb.Payload
	plain := [...]*[][]byte{Ack: &out.Acks, Offer: &out.Offers, Request: &out.Requests}
	for _, c := range p.Claims {
		ids := plain[c.Kind]
		if !isPlain(c) {
			named := &pb.Claim{Kind: pb.Claim_Kind(c.Kind), Parts: uint64(c.Parts), Block: uint32(c.Block)}
			for _, peer := range c.Peers {
				named.Peers = append(named.Peers, []byte(peer))
			}
			out.Claims, ids = append(out.Claims, named), &named.Ids
		}
		for i := range c.IDs {
			*ids = append(*ids, c.IDs[i][:idLen(c)])
		}
	}
	for _, d := range p.Digests {
		out.Digests = append(out.Digests, digestToProto(d))
	}
	for _, h := range p.Horizons {
		out.Horizons = append(out.Horizons, horizonToProto(h))
	}
	for _, f := range p.Fragments {
		out.Fragments = append(out.Fragments, encodeRFCFragment(f))
	}
	messages := make([]pb.Message, len(p.Messages))
	out.Messages = make([]*pb.Message, len(messages))
	for i := range messages {
		from, to := &p.Messages[i], &messages[i]
		to.GroupId, to.Timestamp, to.Body = from.Group[:], from.Timestamp, from.Body
		out.Messages[i] = to
	}
	data, err := proto.Marshal(&out)
	if err != nil {
		panic(err) // Only a string field can fail to encode, and there is none.
	}
	return data
}

func horizonToProto(h Horizon) *pb.Horizon { return &pb.Horizon{GroupId: h.Group[:], First: h.First} }

func digestToProto(d Digest) *pb.Digest {
	return &pb.Digest{
		GroupId: d.Group[:], Heavy: d.Heavy, Answer: d.Answer, To: []byte(d.To),
		First: d.First, Last: d.Last, Count: d.Count, Sum: d.Sum,
	}
}

// Decode implements [Codec]. It skips a record whose ID or group is not 32 bytes
// long, and keeps the rest. Groups of other lengths would let two messages share
// an ID.
func (RFC) Decode(data []byte) (Payload, error) {
	var in pb.Payload
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, &in); err != nil {
		return Payload{}, err
	}
	p := Payload{Messages: make([]Message, 0, len(in.Messages))}
	p.addClaim(Claim{Kind: Ack}, nil, in.Acks)
	p.addClaim(Claim{Kind: Offer}, nil, in.Offers)
	p.addClaim(Claim{Kind: Request}, nil, in.Requests)
	for _, c := range in.Claims {
		if c.Kind < pb.Claim_ACK || c.Kind > pb.Claim_REQUEST || len(c.Peers) > MaxNamed || c.Block > math.MaxUint16 {
			p.Malformed++
			continue
		}
		p.addClaim(Claim{Kind: ClaimKind(c.Kind), Parts: PartSet(c.Parts), Block: uint16(c.Block)}, c.Peers, c.Ids)
	}
	for _, d := range in.Digests {
		if len(d.GroupId) != len(GroupID{}) || d.First > d.Last {
			p.Malformed++
			continue
		}
		p.Digests = append(p.Digests, Digest{
			Group: GroupID(d.GroupId), Heavy: d.Heavy, Answer: d.Answer, To: transport.PeerID(d.To),
			Span: Span{d.First, d.Last}, Summary: Summary{d.Count, d.Sum},
		})
	}
	for _, m := range in.Messages {
		if len(m.GroupId) != len(GroupID{}) || len(m.Body) > MaxBody {
			p.Malformed++
			continue
		}
		p.Messages = append(p.Messages, Message{GroupID(m.GroupId), m.Timestamp, m.Body})
	}
	for _, h := range in.Horizons {
		if len(h.GroupId) != len(GroupID{}) {
			p.Malformed++
			continue
		}
		p.Horizons = append(p.Horizons, Horizon{GroupID(h.GroupId), h.First})
	}
	for _, data := range in.Fragments {
		if f, ok := decodeRFCFragment(data); ok {
			p.Fragments = append(p.Fragments, f)
		} else {
			p.Malformed++
		}
	}
	return p, nil
}

func (p *Payload) addClaim(c Claim, peers, ids [][]byte) {
	if c.IDs = make([]ID, 0, len(ids)); c.Parts == 0 {
		c.Block = 0
	}
	for _, peer := range peers {
		c.Peers = append(c.Peers, transport.PeerID(peer))
	}
	for _, id := range ids {
		if len(id) != idLen(c) {
			p.Malformed++
			continue
		}
		c.IDs = append(c.IDs, ID{})
		copy(c.IDs[len(c.IDs)-1][:], id)
	}
	if len(c.IDs) > 0 {
		p.Claims = append(p.Claims, c)
	}
}
