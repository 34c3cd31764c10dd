package libp2p

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"

	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/topicname"
)

// The protocol fixes all of these.
const (
	sealLabel  = "posse/ip/seal/0"
	lanLabel   = "posse/ip/lan/0"
	passPrefix = "posse/ip/pass:"
)

// Topic returns the name of a crew's gossipsub topic, which is all that a
// [Hub] needs to know. It tells nothing about the secret.
func Topic(secret [32]byte) string { return topicname.Of(handover.TopicOf(secret)) }

// crewKey signs passes. Its public half is the topic's name, so that a hub
// can tell members from strangers with no secret.
func crewKey(secret [32]byte) ed25519.PrivateKey {
	return handover.TopicKey(secret)
}

// A pass shows that whoever made it for one libp2p identity knew the secret.
type pass [ed25519.SignatureSize]byte

func newPass(secret [32]byte, author peer.ID) pass {
	return pass(ed25519.Sign(crewKey(secret), []byte(passPrefix+author)))
}

func (p pass) admits(crew ed25519.PublicKey, author peer.ID) bool {
	return ed25519.Verify(crew, []byte(passPrefix+author), p[:])
}

// lanService returns the mDNS service under which a crew's nodes find each other.
func lanService(secret [32]byte) string {
	return "_posse-" + hex.EncodeToString(derive(secret, lanLabel, 4)) + "._udp"
}

func derive(secret [32]byte, label string, size int) []byte {
	return must(hkdf.Key(sha256.New, secret[:], nil, label, size))
}

// must is for calls that fail only on a wrong constant of ours.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
