// Package meshcipher is how MeshCore seals a payload, for a channel or between two nodes:
// AES-128 block by block, behind two bytes of HMAC-SHA256.
package meshcipher

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"slices"
)

const macLen = 2

// Cipher seals and opens under one secret. It is not safe for concurrent use.
type Cipher struct {
	block cipher.Block
	hmac  hash.Hash
	sum   [sha256.Size]byte // scratch for the HMAC
}

// New returns the cipher of a secret, which has at least 16 bytes.
func New(secret []byte) *Cipher {
	block, err := aes.NewCipher(secret[:16])
	if err != nil {
		panic(err) // AES takes every 16-byte key.
	}
	return &Cipher{block: block, hmac: hmac.New(sha256.New, secret)}
}

// Padded returns how many bytes [Cipher.Open] gives for n that were sealed.
func Padded(n int) int { return (n + aes.BlockSize - 1) / aes.BlockSize * aes.BlockSize }

// Seal returns head as it is, followed by the MAC and the cipher text of plain.
func (c *Cipher) Seal(head, plain []byte) []byte {
	payload := make([]byte, len(head)+macLen+Padded(len(plain)))
	body := payload[len(head)+macLen:]
	copy(body, plain)
	for block := range slices.Chunk(body, aes.BlockSize) {
		c.block.Encrypt(block, block)
	}
	copy(payload, head)
	copy(payload[len(head):], c.mac(body))
	return payload
}

// Open takes what follows the head, and returns at least one block, padding included.
func (c *Cipher) Open(sealed []byte) (plain []byte, ok bool) {
	if len(sealed) <= macLen || (len(sealed)-macLen)%aes.BlockSize != 0 || !hmac.Equal(sealed[:macLen], c.mac(sealed[macLen:])) {
		return nil, false
	}
	plain = slices.Clone(sealed[macLen:])
	for block := range slices.Chunk(plain, aes.BlockSize) {
		c.block.Decrypt(block, block)
	}
	return plain, true
}

// mac returns bytes that are valid until the next call.
func (c *Cipher) mac(body []byte) []byte {
	c.hmac.Reset()
	c.hmac.Write(body)
	return c.hmac.Sum(c.sum[:0])[:macLen]
}
