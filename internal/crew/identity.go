package crew

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport"
)

// publicKey is a member's identity.
type publicKey [ed25519.PublicKeySize]byte

func publicKeyOf(key ed25519.PrivateKey) publicKey {
	return publicKey(key.Public().(ed25519.PublicKey))
}

// handle is the start of a member's key, and names the member in messages. Two
// members may share one, and then the signature or the seal tells them apart.
type handle [3]byte

func (k publicKey) handle() handle { return handle(k[:]) }

// id names the member in a list of the removed.
func (k publicKey) id() handover.MemberID { return handover.Key(k).ID() }

// firstShortID is the short ID that a member starts with. It picks the member's part of a handover.
func (k publicKey) firstShortID() beacons.Source { return k.shortID(0, 0) }

// shortID derives the ID that beacons use for a member (slot 0) or for one of
// its trackers. Sources whose short IDs collide change their salts.
func (k publicKey) shortID(slot Slot, salt byte) beacons.Source {
	sum := sha256.Sum256(append(append([]byte("posse/1 source"), k[:]...), byte(slot), salt))
	return beacons.Source(binary.BigEndian.Uint32(sum[:]) >> 9)
}

// peerName is the name that the member with a short ID has on every link.
func peerName(s beacons.Source) transport.PeerID {
	return transport.PeerID([]byte{byte(s >> 16), byte(s >> 8), byte(s)})
}

// peerShortID is the inverse of peerName.
func peerShortID(name transport.PeerID) (beacons.Source, bool) {
	if len(name) != transport.RadioNameLen {
		return 0, false
	}
	return beacons.Source(name[0])<<16 | beacons.Source(name[1])<<8 | beacons.Source(name[2]), true
}
