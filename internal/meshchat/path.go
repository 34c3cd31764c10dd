package meshchat

import (
	"slices"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// NoExtra is the type of a [PathReturn]'s extra that is only a salt.
const NoExtra meshcore.Type = 0xff

// Path lists the repeaters from one node to another. It is empty between neighbours.
type Path struct {
	HashSize int
	Hashes   []byte
}

// PathOf returns the way that a flood has come.
func PathOf(p meshcore.Packet) Path { return Path{max(p.HashSize, 1), p.Path} }

// Direct returns a packet that goes along the path.
func (path Path) Direct(p meshcore.Packet) meshcore.Packet {
	p.Route, p.HashSize, p.Path = meshcore.Direct, path.HashSize, path.Hashes
	return p
}

// PathReturn tells the sender of a flood the way that it came, which is that node's path to us.
type PathReturn struct {
	Path
	// Extra is an ack or a response that rides along. When parsed it has padding.
	ExtraType meshcore.Type
	Extra     []byte
}

// Plain returns the path return as it is sealed.
func (r PathReturn) Plain() []byte {
	size := byte((r.HashSize-1)<<6 | len(r.Hashes)/r.HashSize)
	return slices.Concat([]byte{size}, r.Hashes, []byte{byte(r.ExtraType)}, r.Extra)
}

// ParsePathReturn reads what [PathReturn.Plain] returns.
func ParsePathReturn(plain []byte) (PathReturn, bool) {
	// It is laid out as a packet is after its header.
	p, err := meshcore.Parse(append([]byte{byte(meshcore.Direct)}, plain...))
	if err != nil || len(p.Payload) == 0 {
		return PathReturn{}, false
	}
	return PathReturn{PathOf(p), meshcore.Type(p.Payload[0]), p.Payload[1:]}, true
}
