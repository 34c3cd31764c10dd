package wire

import (
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// Packer fills one frame at a time. Each Add method adds a record if it fits,
// and reports whether it did. A frame is either Far or not, so the first record
// decides, and a later one that differs does not fit.
//
// With the [RFC] codec, a record that no frame could hold fits an empty one. It
// leaves as several frames: the first from Finish, and the rest from Leftover.
type Packer struct {
	// Level is the priority of the records being added. The frame takes the highest.
	Level transport.Priority

	codec    Codec
	payload  Payload
	room     int
	riding   bool // the frame joins a packet for the neighbours, so it cannot be Far
	used     bool
	far      bool
	priority transport.Priority
	leftover []transport.Frame
	spareIDs []ID // memory for the next frame's first claim
}

// Start begins an empty frame. It reuses the memory of the last one.
func (p *Packer) Start(codec Codec, room transport.Room) {
	_, compact := codec.(Compact)
	if len(p.payload.Claims) > 0 {
		p.spareIDs = p.payload.Claims[0].IDs[:0]
	}
	*p = Packer{
		codec: codec, payload: Payload{Messages: p.payload.Messages[:0], Reconciles: compact},
		room: room.Max, riding: room.Riding, priority: room.Floor, leftover: p.leftover, spareIDs: p.spareIDs,
	}
}

// Empty reports whether nothing has been added since Start.
func (p *Packer) Empty() bool { return !p.used }

// Finish encodes the frame.
func (p *Packer) Finish() transport.Frame {
	f := transport.Frame{Data: p.codec.Encode(&p.payload), Priority: p.priority, Far: p.far}
	clear(p.payload.Messages) // Let the bodies be collected.
	k, cuts := p.codec.(RFC)
	if !cuts || len(f.Data) <= k.MaxFrame {
		return f
	}
	cutting := k.cutOnce(f.Data)
	frames := make([]transport.Frame, cutting.Count())
	for i := range frames {
		f.Data = p.codec.Encode(&Payload{Fragments: []Fragment{cutting.Fragment(i)}})
		frames[i] = f
	}
	p.leftover = frames[1:]
	return frames[0]
}

// Leftover returns the next frame of the latest record that Finish cut, if it is of
// the packer's level and nothing has been added.
func (p *Packer) Leftover() (f transport.Frame, ok bool) {
	if len(p.leftover) == 0 || p.leftover[0].Priority != p.Level || p.used || !p.fits(len(p.leftover[0].Data), p.leftover[0].Far) {
		return f, false
	}
	f, p.leftover = p.leftover[0], p.leftover[1:]
	return f, true
}

// AddClaim adds the claim c about one message, and ignores c.IDs and c.Urgent.
// Claims that differ only in their message share a record.
func (p *Packer) AddClaim(c Claim, id ID, far bool) bool {
	c.Urgent = p.Level == transport.Urgent
	head, each := p.codec.ClaimSize(c)
	for i := range p.payload.Claims {
		old := &p.payload.Claims[i]
		if old.Kind == c.Kind && old.Urgent == c.Urgent && old.Parts == c.Parts && old.Block == c.Block && slices.Equal(old.Peers, c.Peers) {
			if !p.reserve(each, far) {
				return false
			}
			old.IDs = append(old.IDs, id)
			return true
		}
	}
	if p.payload.Reconciles && len(p.payload.Claims) == 0 {
		head += len(reconcilesClaim)
	}
	if !p.reserve(head+each, far) {
		return false
	}
	c.IDs, p.spareIDs = append(p.spareIDs, id), nil
	p.payload.Claims = append(p.payload.Claims, c)
	return true
}

// AddDigest adds a digest.
func (p *Packer) AddDigest(d Digest, far bool) bool {
	ok := p.reserve(p.codec.DigestSize(d), far)
	if ok {
		p.payload.Digests = append(p.payload.Digests, d)
	}
	return ok
}

// AddHorizon adds a horizon.
func (p *Packer) AddHorizon(h Horizon, far bool) bool {
	ok := p.reserve(p.codec.HorizonSize(h), far)
	if ok {
		p.payload.Horizons = append(p.payload.Horizons, h)
	}
	return ok
}

// AddMessage adds a whole message.
func (p *Packer) AddMessage(m Message, far bool) bool {
	ok := p.reserve(p.codec.MessageSize(m), far)
	if ok {
		p.payload.Messages = append(p.payload.Messages, m)
	}
	return ok
}

// AddFragment adds a fragment.
func (p *Packer) AddFragment(f Fragment, far bool) bool {
	ok := p.reserve(p.codec.FragmentSize(f), far)
	if ok {
		p.payload.Fragments = append(p.payload.Fragments, f)
	}
	return ok
}

// FilterRoom returns how many more bytes a pull's filter could take. The codec must be [Compact].
func (p *Packer) FilterRoom(pull Pull, own Digest) int { return p.room - p.pullSize(pull, own) }

func (p *Packer) pullSize(pull Pull, own Digest) int {
	return p.codec.(Compact).pullSize(pull) + p.codec.DigestSize(own)
}

// AddPull adds a pull and the sender's own digest, or neither. The codec must be [Compact].
func (p *Packer) AddPull(pull Pull, own Digest, far bool) bool {
	ok := p.reserve(p.pullSize(pull, own), far)
	if ok {
		p.payload.Pulls, p.payload.Digests = append(p.payload.Pulls, pull), append(p.payload.Digests, own)
	}
	return ok
}

func (p *Packer) fits(size int, far bool) bool {
	if k, ok := p.codec.(RFC); ok && !p.used {
		size = min(size, k.MaxFrame)
	}
	return size <= p.room && (far == p.far || !p.used && !p.riding)
}

func (p *Packer) reserve(size int, far bool) bool {
	if !p.fits(size, far) {
		return false
	}
	p.room -= size
	p.used, p.far, p.priority = true, far, max(p.priority, p.Level)
	return true
}
