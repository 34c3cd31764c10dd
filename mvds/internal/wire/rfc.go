package wire

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
	"github.com/posse-mesh/posse/transport"
)

// RFC is the [Codec] for every link but a radio: the RFC's protobuf encoding.
type RFC struct{}

const rfcTagLen = 3 // of any field numbered in the thousands

// ShortIDs implements [Codec].
func (RFC) ShortIDs() bool { return false }

// Fragments implements [Codec].
func (RFC) Fragments(Message) int { return 0 }

// ClaimSize implements [Codec].
func (RFC) ClaimSize(c Claim) (head, each int) {
	if len(c.Peers) == 0 {
		return 0, rfcTagLen + protowire.SizeBytes(len(ID{}))
	}
	head = rfcTagLen + 3 + 2 // its length and its kind, at most
	for _, p := range c.Peers {
		head += 1 + protowire.SizeBytes(len(p))
	}
	return head, 1 + protowire.SizeBytes(len(ID{}))
}

// DigestSize implements [Codec].
func (RFC) DigestSize(d Digest) int {
	return rfcTagLen + protowire.SizeBytes(proto.Size(digestToProto(d)))
}

// MessageSize implements [Codec].
func (RFC) MessageSize(m Message) int {
	n := rfcTagLen + protowire.SizeBytes(len(m.Group))
	if m.Timestamp != 0 {
		n += rfcTagLen + protowire.SizeVarint(uint64(m.Timestamp))
	}
	if len(m.Body) > 0 {
		n += rfcTagLen + protowire.SizeBytes(len(m.Body))
	}
	return rfcTagLen + protowire.SizeBytes(n)
}

// Encode implements [Codec].
func (RFC) Encode(p *Payload) []byte {
	var out pb.Payload
	plain := [...]*[][]byte{Ack: &out.Acks, Offer: &out.Offers, Request: &out.Requests}
	for _, c := range p.Claims {
		ids := plain[c.Kind]
		if len(c.Peers) > 0 {
			named := &pb.Claim{Kind: pb.Claim_Kind(c.Kind)}
			for _, peer := range c.Peers {
				named.Peers = append(named.Peers, []byte(peer))
			}
			out.Claims, ids = append(out.Claims, named), &named.Ids
		}
		for i := range c.IDs {
			*ids = append(*ids, c.IDs[i][:])
		}
	}
	for _, d := range p.Digests {
		out.Digests = append(out.Digests, digestToProto(d))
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
	p.addClaim(Ack, nil, in.Acks)
	p.addClaim(Offer, nil, in.Offers)
	p.addClaim(Request, nil, in.Requests)
	for _, c := range in.Claims {
		if c.Kind < pb.Claim_ACK || c.Kind > pb.Claim_REQUEST || len(c.Peers) > MaxNamed {
			p.Malformed++
			continue
		}
		p.addClaim(ClaimKind(c.Kind), c.Peers, c.Ids)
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
	return p, nil
}

func (p *Payload) addClaim(kind ClaimKind, peers, ids [][]byte) {
	c := Claim{Kind: kind, IDs: make([]ID, 0, len(ids))}
	for _, peer := range peers {
		c.Peers = append(c.Peers, transport.PeerID(peer))
	}
	for _, id := range ids {
		if len(id) != len(ID{}) {
			p.Malformed++
			continue
		}
		c.IDs = append(c.IDs, ID(id))
	}
	if len(c.IDs) > 0 {
		p.Claims = append(p.Claims, c)
	}
}
