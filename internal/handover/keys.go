package handover

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
)

// Key is a member's public key.
type Key [ed25519.PublicKeySize]byte

// Pin is as much of a lead's key as an invite carries. The zero Pin names nobody.
type Pin [12]byte

// Hex returns the pin as people give it to a hub.
func (p Pin) Hex() string { return hex.EncodeToString(p[:]) }

// MemberID is as much of a member's key as a list of the removed carries.
type MemberID [6]byte

// Pin returns the start of the key.
func (k Key) Pin() Pin { return Pin(k[:]) }

// ID returns the start of the key.
func (k Key) ID() MemberID { return MemberID(k[:]) }

// Seed is a crew's secret in the short form that invites and handovers carry.
type Seed [16]byte

// Stretch returns the secret that all keys come from. The salt is 0, unless an invite gives another.
func (s Seed) Stretch(salt byte) [32]byte {
	return [32]byte(derive(s[:], []byte{salt}, "posse/1 crew secret", 32))
}

// Topic is the public name of a secret: the public half of its [TopicKey].
type Topic [ed25519.PublicKeySize]byte

// TopicKey returns the key by which members show a hub that they know a secret.
func TopicKey(secret [32]byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(derive(secret[:], nil, "posse/ip/topic/0", ed25519.SeedSize))
}

// TopicOf returns the public name of a secret.
func TopicOf(secret [32]byte) Topic { return Topic(TopicKey(secret).Public().(ed25519.PublicKey)) }

func derive(secret, salt []byte, label string, size int) []byte {
	key, err := hkdf.Key(sha256.New, secret, salt, label, size)
	if err != nil {
		panic(err) // Only the size, which is small, can be wrong.
	}
	return key
}
