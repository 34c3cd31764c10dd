package wire

import (
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// Route says where a frame goes. The zero Route is to every neighbour.
type Route struct {
	Far bool             // beyond the neighbours too
	To  transport.PeerID // to this neighbour alone
}

// Packer fills one frame at a time. Each Add method adds a record if it fits,
// and reports whether it did. A frame has one [Route], so the first record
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
	route    Route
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

// Takes reports whether the frame may still go by a route.
func (p *Packer) Takes(route Route) bool { return route == p.route || !p.used && !p.riding }

// Finish encodes the frame.
func (p *Packer) Finish() transport.Frame {
	f := transport.Frame{Data: p.codec.Encode(&p.payload), Priority: p.priority, Far: p.route.Far, To: p.route.To}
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
	if len(p.leftover) == 0 || p.used {
		return f, false
	}
	if f = p.leftover[0]; f.Priority != p.Level || !p.fits(len(f.Data), Route{f.Far, f.To}) {
		return transport.Frame{}, false
	}
	p.leftover = p.leftover[1:]
	return f, true
}

// AddClaim adds the claim c about one message, and ignores c.IDs and c.Urgent.
// Claims that differ only in their message share a record.
func (p *Packer) AddClaim(c Claim, id ID, route Route) bool {
	c.Urgent = p.Level == transport.Urgent
	head, each := p.codec.ClaimSize(c)
	for i := range p.payload.Claims {
		old := &p.payload.Claims[i]
		if old.Kind == c.Kind && old.Urgent == c.Urgent && old.Parts == c.Parts && old.Block == c.Block && old.Holders == c.Holders && slices.Equal(old.Peers, c.Peers) {
			if !p.reserve(each, route) {
				return false
			}
			old.IDs = append(old.IDs, id)
			return true
		}
	}
	if p.payload.Reconciles && len(p.payload.Claims) == 0 {
		head += len(reconcilesClaim)
	}
	if !p.reserve(head+each, route) {
		return false
	}
	c.IDs, p.spareIDs = append(p.spareIDs, id), nil
	p.payload.Claims = append(p.payload.Claims, c)
	return true
}

// AddDigest adds a digest.
func (p *Packer) AddDigest(d Digest, route Route) bool {
	ok := p.reserve(p.codec.DigestSize(d), route)
	if ok {
		p.payload.Digests = append(p.payload.Digests, d)
	}
	return ok
}

// AddHorizon adds a horizon.
func (p *Packer) AddHorizon(h Horizon, route Route) bool {
	ok := p.reserve(p.codec.HorizonSize(h), route)
	if ok {
		p.payload.Horizons = append(p.payload.Horizons, h)
	}
	return ok
}

// AddMessage adds a whole message.
func (p *Packer) AddMessage(m Message, route Route) bool {
	ok := p.reserve(p.codec.MessageSize(m), route)
	if ok {
		p.payload.Messages = append(p.payload.Messages, m)
	}
	return ok
}

// AddFragment adds a fragment.
func (p *Packer) AddFragment(f Fragment, route Route) bool {
	ok := p.reserve(p.codec.FragmentSize(f), route)
	if ok {
		p.payload.Fragments = append(p.payload.Fragments, f)
	}
	return ok
}

// FilterRoom returns how many more bytes a pull's filter could take.
func (p *Packer) FilterRoom(pull Pull, own Digest) int { return p.room - p.pullSize(pull, own) }

func (p *Packer) pullSize(pull Pull, own Digest) int {
	return p.codec.PullSize(pull) + p.codec.DigestSize(own)
}

// AddPull adds a pull and the sender's own digest, or neither.
func (p *Packer) AddPull(pull Pull, own Digest, route Route) bool {
	ok := p.reserve(p.pullSize(pull, own), route)
	if ok {
		p.payload.Pulls, p.payload.Digests = append(p.payload.Pulls, pull), append(p.payload.Digests, own)
	}
	return ok
}

func (p *Packer) fits(size int, route Route) bool {
	if k, ok := p.codec.(RFC); ok && !p.used {
		size = min(size, k.MaxFrame)
	}
	return size <= p.room && p.Takes(route)
}

func (p *Packer) reserve(size int, route Route) bool {
	if !p.fits(size, route) {
		return false
	}
	p.room -= size
	p.used, p.route, p.priority = true, route, max(p.priority, p.Level)
	return true
}
