// Package meshchat reads and writes what people's stock MeshCore radios say to each other:
// adverts, texts, acks, paths and telemetry. It follows firmware v1.17.1, and does no I/O.
//
// The packets that it returns are floods. [Path.Direct] gives one a route.
package meshchat

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/posse-mesh/posse/internal/meshcipher"
	"github.com/posse-mesh/posse/internal/pairsecret"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The types of packet.
const (
	TypeRequest     meshcore.Type = 0
	TypeResponse    meshcore.Type = 1
	TypeText        meshcore.Type = 2
	TypeAck         meshcore.Type = 3
	TypeAdvert      meshcore.Type = 4
	TypeChannelText meshcore.Type = 5
	TypePath        meshcore.Type = 8
	TypeMultipart   meshcore.Type = 10
)

func flood(t meshcore.Type, payload []byte) meshcore.Packet {
	return meshcore.Packet{Route: meshcore.Flood, Type: t, Payload: payload}
}

// Key is a node's public key.
type Key [ed25519.PublicKeySize]byte

// ParseKey reads what [Key.String] returns.
func ParseKey(text string) (Key, error) {
	b, err := hex.DecodeString(text)
	if err != nil || len(b) != len(Key{}) {
		return Key{}, fmt.Errorf("meshchat: %q is not a public key", text)
	}
	return Key(b), nil
}

// String returns the key in hex.
func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Identity is a node's pair of keys.
type Identity struct {
	Key     Key
	private ed25519.PrivateKey
}

// NewIdentity returns the identity of a seed. MeshCore reserves the keys that start
// with 00 or ff, so a seed that gives one is hashed until it gives another.
func NewIdentity(seed [32]byte) Identity {
	for ; ; seed = sha256.Sum256(seed[:]) {
		private := ed25519.NewKeyFromSeed(seed[:])
		if key := Key(private.Public().(ed25519.PublicKey)); key[0] != 0 && key[0] != 0xff {
			return Identity{key, private}
		}
	}
}

// Pair seals and opens the packets between us and one other node. It is safe for concurrent use.
type Pair struct {
	Ours, Theirs Key
	secret       []byte
}

// Pair fails if the key is not a usable point of the curve.
func (id Identity) Pair(theirs Key) (*Pair, error) {
	secret, err := pairsecret.Of(id.private, theirs)
	if err != nil {
		return nil, err
	}
	return &Pair{id.Key, theirs, secret}, nil
}

// Seal returns a text, request, response or path for the other node.
func (p *Pair) Seal(t meshcore.Type, plain []byte) meshcore.Packet {
	return flood(t, meshcipher.New(p.secret).Seal([]byte{p.Theirs[0], p.Ours[0]}, plain))
}

// Open returns what the other node sealed for us, with its padding.
func (p *Pair) Open(packet meshcore.Packet) (plain []byte, ok bool) {
	if !p.Ours.MayOpen(packet) || packet.Payload[1] != p.Theirs[0] {
		return nil, false
	}
	return meshcipher.New(p.secret).Open(packet.Payload[2:])
}

// MayOpen reports whether a packet has come to the end of its path, and is sealed for a key that starts as k does.
func (k Key) MayOpen(p meshcore.Packet) bool {
	return (p.Type <= TypeText || p.Type == TypePath) && (p.Flooded() || p.Hops() == 0) && len(p.Payload) > 2 && p.Payload[0] == k[0]
}
