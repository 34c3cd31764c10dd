package crew

import (
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/posse-mesh/posse/internal/pairsecret"
	"github.com/posse-mesh/posse/mvds"
)

// pairKeys derives and caches the key that we share with each other member. The
// roster's cap bounds the cache.
type pairKeys struct {
	key     ed25519.PrivateKey
	group   mvds.GroupID
	ciphers map[publicKey]cipher.AEAD
}

func newPairKeys(key ed25519.PrivateKey, group mvds.GroupID) *pairKeys {
	return &pairKeys{key: key, group: group, ciphers: map[publicKey]cipher.AEAD{}}
}

// with returns the cipher for messages between us and another member, either way.
func (p *pairKeys) with(other publicKey) (cipher.AEAD, error) {
	if aead, ok := p.ciphers[other]; ok {
		return aead, nil
	}
	secret, err := pairsecret.Of(p.key, other)
	if err != nil {
		return nil, err
	}
	key, err := hkdf.Key(sha256.New, secret, p.group[:], "posse/1 pair", chacha20poly1305.KeySize)
	if err != nil {
		return nil, err
	}
	aead, err := chacha20poly1305.NewX(key)
	if err != nil {
		return nil, err
	}
	p.ciphers[other] = aead
	return aead, nil
}

// derive makes a value one way from a secret, for a purpose and whatever else it is to depend on.
func derive(secret []byte, purpose string, more ...byte) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write(append([]byte(purpose), more...))
	return mac.Sum(nil)
}
