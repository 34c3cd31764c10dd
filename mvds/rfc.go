package mvds

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
	"github.com/posse-mesh/posse/transport"
)

// rfcCodec is the RFC's protobuf encoding, used on everything but a radio.
type rfcCodec struct{}

const rfcTagLen = 3 // of any field numbered in the thousands

func (rfcCodec) claimSize(c claim) (head, each int) {
	if len(c.peers) == 0 {
		return 0, rfcTagLen + protowire.SizeBytes(len(ID{}))
	}
	head = rfcTagLen + 3 + 2 // its length and its kind, at most
	for _, p := range c.peers {
		head += 1 + protowire.SizeBytes(len(p))
	}
	return head, 1 + protowire.SizeBytes(len(ID{}))
}

func (rfcCodec) digestSize(d digest) int {
	return rfcTagLen + protowire.SizeBytes(proto.Size(digestToProto(d)))
}

func (rfcCodec) messageSize(m Message) int {
	n := rfcTagLen + protowire.SizeBytes(len(m.Group))
	if m.Timestamp != 0 {
		n += rfcTagLen + protowire.SizeVarint(uint64(m.Timestamp))
	}
	if len(m.Body) > 0 {
		n += rfcTagLen + protowire.SizeBytes(len(m.Body))
	}
	return rfcTagLen + protowire.SizeBytes(n)
}

func (rfcCodec) encode(p *payload) []byte {
	var out pb.Payload
	plain := [...]*[][]byte{ack: &out.Acks, offer: &out.Offers, request: &out.Requests}
	for _, c := range p.claims {
		ids := plain[c.kind]
		if len(c.peers) > 0 {
			named := &pb.Claim{Kind: pb.Claim_Kind(c.kind)}
			for _, peer := range c.peers {
				named.Peers = append(named.Peers, []byte(peer))
			}
			out.Claims, ids = append(out.Claims, named), &named.Ids
		}
		for i := range c.ids {
			*ids = append(*ids, c.ids[i][:])
		}
	}
	for _, d := range p.digests {
		out.Digests = append(out.Digests, digestToProto(d))
	}
	messages := make([]pb.Message, len(p.messages))
	out.Messages = make([]*pb.Message, len(messages))
	for i := range messages {
		from, to := &p.messages[i], &messages[i]
		to.GroupId, to.Timestamp, to.Body = from.Group[:], from.Timestamp, from.Body
		out.Messages[i] = to
	}
	data, err := proto.Marshal(&out)
	if err != nil {
		panic(err) // Only a string field can fail to encode, and there is none.
	}
	return data
}

func digestToProto(d digest) *pb.Digest {
	return &pb.Digest{
		GroupId: d.group[:], Heavy: d.heavy, Answer: d.answer, To: []byte(d.to),
		First: d.first, Last: d.last, Count: d.count, Sum: d.sum,
	}
}

// decode skips a record whose ID or group is not 32 bytes long, and keeps the
// rest. Groups of other lengths would let two messages share an ID.
func (rfcCodec) decode(data []byte) (payload, error) {
	var in pb.Payload
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, &in); err != nil {
		return payload{}, err
	}
	p := payload{messages: make([]Message, 0, len(in.Messages))}
	p.addClaim(ack, nil, in.Acks)
	p.addClaim(offer, nil, in.Offers)
	p.addClaim(request, nil, in.Requests)
	for _, c := range in.Claims {
		if c.Kind < pb.Claim_ACK || c.Kind > pb.Claim_REQUEST || len(c.Peers) > maxNamed {
			p.malformed++
			continue
		}
		p.addClaim(claimKind(c.Kind), c.Peers, c.Ids)
	}
	for _, d := range in.Digests {
		if len(d.GroupId) != len(GroupID{}) || d.First > d.Last {
			p.malformed++
			continue
		}
		p.digests = append(p.digests, digest{
			group: GroupID(d.GroupId), heavy: d.Heavy, answer: d.Answer, to: transport.PeerID(d.To),
			span: span{d.First, d.Last}, summary: summary{d.Count, d.Sum},
		})
	}
	for _, m := range in.Messages {
		if len(m.GroupId) != len(GroupID{}) || len(m.Body) > MaxBody {
			p.malformed++
			continue
		}
		p.messages = append(p.messages, Message{GroupID(m.GroupId), m.Timestamp, m.Body})
	}
	return p, nil
}

func (p *payload) addClaim(kind claimKind, peers, ids [][]byte) {
	c := claim{kind: kind, ids: make([]ID, 0, len(ids))}
	for _, peer := range peers {
		c.peers = append(c.peers, transport.PeerID(peer))
	}
	for _, id := range ids {
		if len(id) != len(ID{}) {
			p.malformed++
			continue
		}
		c.ids = append(c.ids, ID(id))
	}
	if len(c.ids) > 0 {
		p.claims = append(p.claims, c)
	}
}
