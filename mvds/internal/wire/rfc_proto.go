package wire

import (
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
	"github.com/posse-mesh/posse/transport"
)

// The records here are rare enough to go through the generated code.

func claimToProto(c Claim) *pb.Claim {
	out := &pb.Claim{Kind: pb.Claim_Kind(c.Kind), Parts: uint64(c.Parts), Block: uint32(c.Block), Peers: namesToProto(c.Peers), Holders: holdersToProto(c.Holders)}
	for i := range c.IDs {
		out.Ids = append(out.Ids, c.IDs[i][:idLen(c)])
	}
	return out
}

func digestToProto(d Digest) *pb.Digest {
	return &pb.Digest{
		GroupId: d.Group[:], Heavy: d.Heavy, Answer: d.Answer, To: []byte(d.To),
		First: d.First, Last: d.Last, Count: d.Count, Sum: d.Sum, Holders: holdersToProto(d.Holders),
	}
}

func horizonToProto(h Horizon) *pb.Horizon { return &pb.Horizon{GroupId: h.Group[:], First: h.First} }

func pullToProto(p Pull) *pb.Pull {
	return &pb.Pull{
		GroupId: p.Group[:], Heavy: p.Heavy, To: []byte(p.To), First: p.First, Last: p.Last,
		From: p.From, Salt: uint32(p.Filter.Salt), Hashes: uint32(p.Filter.Hashes), Bits: p.Filter.Bits,
	}
}

func holdersToProto(h *Holders) *pb.Holders {
	if h == nil {
		return nil
	}
	return &pb.Holders{Roster: h.Roster, Bitmap: h.Bitmap, Names: namesToProto(h.Names), Asks: h.Asks}
}

func namesToProto(names []transport.PeerID) (out [][]byte) {
	for _, name := range names {
		out = append(out, []byte(name))
	}
	return out
}

// addRare adds the named claims, digests, horizons and pulls of an encoded payload.
func (p *Payload) addRare(data []byte) error {
	if data == nil {
		return nil
	}
	var in pb.Payload
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, &in); err != nil {
		return err
	}
	for _, c := range in.Claims {
		if p.keep(pb.Claim_ACK <= c.Kind && c.Kind <= pb.Claim_REQUEST && len(c.Peers) <= MaxNamed && c.Block <= math.MaxUint16) {
			p.addClaim(c)
		}
	}
	for _, d := range in.Digests {
		if p.keep(len(d.GroupId) == len(GroupID{}) && d.First <= d.Last) {
			p.Digests = append(p.Digests, Digest{
				Group: GroupID(d.GroupId), Heavy: d.Heavy, Answer: d.Answer, To: transport.PeerID(d.To),
				Span: Span{d.First, d.Last}, Summary: Summary{d.Count, d.Sum}, Holders: holdersFromProto(d.Holders),
			})
		}
	}
	for _, h := range in.Horizons {
		if p.keep(len(h.GroupId) == len(GroupID{})) {
			p.Horizons = append(p.Horizons, Horizon{GroupID(h.GroupId), h.First})
		}
	}
	for _, pull := range in.Pulls {
		inSpan := pull.First <= pull.From && pull.From <= pull.Last
		if p.keep(len(pull.GroupId) == len(GroupID{}) && inSpan && pull.Salt <= math.MaxUint8 && pull.Hashes <= MaxHashes) {
			p.Pulls = append(p.Pulls, Pull{
				Group: GroupID(pull.GroupId), Heavy: pull.Heavy, To: transport.PeerID(pull.To), Span: Span{pull.First, pull.Last},
				From: pull.From, Filter: Filter{uint8(pull.Salt), uint8(pull.Hashes), pull.Bits},
			})
		}
	}
	return nil
}

func (p *Payload) addClaim(in *pb.Claim) {
	c := Claim{Kind: ClaimKind(in.Kind), Parts: PartSet(in.Parts), Peers: namesFromProto(in.Peers), Holders: holdersFromProto(in.Holders)}
	if c.Parts != 0 {
		c.Block = uint16(in.Block)
	}
	for _, given := range in.Ids {
		var id ID
		if copy(id[:], given); p.keep(len(given) == idLen(c)) {
			c.IDs = append(c.IDs, id)
		}
	}
	if len(c.IDs) > 0 {
		p.Claims = append(p.Claims, c)
	}
}

func holdersFromProto(in *pb.Holders) *Holders {
	if in == nil {
		return nil
	}
	return &Holders{Roster: in.Roster, Bitmap: in.Bitmap, Names: namesFromProto(in.Names), Asks: in.Asks}
}

func namesFromProto(in [][]byte) (names []transport.PeerID) {
	for _, name := range in {
		names = append(names, transport.PeerID(name))
	}
	return names
}
