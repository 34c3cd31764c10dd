// Package pairsecret gives the secret that the holders of two Ed25519 keys share.
package pairsecret

import (
	"crypto/ecdh"
	"crypto/ed25519"
	"crypto/sha512"

	"filippo.io/edwards25519"
)

// Of runs Diffie-Hellman on the X25519 forms of two Ed25519 keys.
func Of(key ed25519.PrivateKey, other [ed25519.PublicKeySize]byte) ([]byte, error) {
	point, err := new(edwards25519.Point).SetBytes(other[:])
	if err != nil {
		return nil, err
	}
	theirs, err := ecdh.X25519().NewPublicKey(point.BytesMontgomery())
	if err != nil {
		return nil, err
	}
	scalar := sha512.Sum512(key.Seed())
	ours, err := ecdh.X25519().NewPrivateKey(scalar[:32])
	if err != nil {
		return nil, err
	}
	return ours.ECDH(theirs)
}
