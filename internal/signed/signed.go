// Package signed makes and checks the signature that ends the body of a crew's message.
package signed

import (
	"crypto/ed25519"

	"github.com/posse-mesh/posse/mvds"
)

// covered returns what a signature covers, given the message without it.
func covered(m mvds.Message) []byte {
	id := m.ID()
	return append([]byte("posse/1 signed"), id[:]...)
}

// Sign appends a signature to a message's body.
func Sign(key ed25519.PrivateKey, m mvds.Message) mvds.Message {
	m.Body = append(m.Body, ed25519.Sign(key, covered(m))...)
	return m
}

// By reports whether a message's body ends in the signature of a key.
func By(key [ed25519.PublicKeySize]byte, m mvds.Message) bool {
	end := len(m.Body) - ed25519.SignatureSize
	if end < 0 {
		return false
	}
	signature := m.Body[end:]
	m.Body = m.Body[:end]
	return ed25519.Verify(key[:], covered(m), signature)
}
