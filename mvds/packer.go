package mvds

import (
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// packer fills one frame. Each method adds a record if it fits, and reports
// whether it did. The first record decides whether the frame is Far.
type packer struct {
	payload
	codec    codec
	room     int
	used     bool
	far      bool
	riding   bool
	level    transport.Priority // of the records being added
	priority transport.Priority // of the frame
}

func (p *packer) take(size int, far bool) bool {
	if size > p.room || far != p.far && (p.used || p.riding) {
		return false
	}
	p.room, p.used, p.far, p.priority = p.room-size, true, far, max(p.priority, p.level)
	return true
}

func (p *packer) note(n note) bool {
	c := claim{kind: n.kind, urgent: p.level == transport.Urgent, peers: n.peers, parts: n.parts}
	head, each := p.codec.claimSize(c)
	for i := range p.claims {
		if old := &p.claims[i]; old.kind == c.kind && old.urgent == c.urgent && old.parts == c.parts && slices.Equal(old.peers, c.peers) {
			if !p.take(each, n.far) {
				return false
			}
			old.ids = append(old.ids, n.id)
			return true
		}
	}
	if !p.take(head+each, n.far) {
		return false
	}
	c.ids = []ID{n.id}
	p.claims = append(p.claims, c)
	return true
}

func (p *packer) digest(d digest, far bool) bool {
	ok := p.take(p.codec.digestSize(d), far)
	if ok {
		p.digests = append(p.digests, d)
	}
	return ok
}

func (p *packer) message(m Message, far bool) bool {
	ok := p.take(p.codec.messageSize(m), far)
	if ok {
		p.messages = append(p.messages, m)
	}
	return ok
}

func (p *packer) fragment(f fragment, far bool) bool {
	ok := p.take(p.codec.(compactCodec).fragmentSize(f), far)
	if ok {
		p.fragments = append(p.fragments, f)
	}
	return ok
}
