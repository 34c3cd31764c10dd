package client

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

// Mail has four keys. Each is the HMAC-SHA-256, under the crew's secret, of "posse/1 mail " and then
// "ids", "names", "nonces" or "seals".
//
//   - The ID of a message's item is the first 16 bytes of its MVDS ID, encrypted as one AES-256 block
//     under ids.
//   - A name is the first 16 bytes of the HMAC under names of a kind byte and a subject. An item's key
//     is the name of kind 0 whose subject is the message's key, which a crew spells in lower-case hex.
//   - An item's sealed body is a nonce of 12 bytes, and then ChaCha20-Poly1305 under seals, with the
//     header as associated data. The nonce is the start of the HMAC under nonces of the header and the
//     plain text.
//   - A message's plain text is its timestamp as a zigzag varint, and then its body. That of a note is
//     in note.go.

// keys names and seals items. Every member makes the same item of the same message.
type keys struct {
	ids           cipher.Block
	seals         cipher.AEAD
	names, nonces []byte
}

func newKeys(secret [32]byte) keys {
	derive := func(purpose string) []byte { return mac(secret[:], []byte("posse/1 mail "+purpose)) }
	ids, _ := aes.NewCipher(derive("ids")) // Both fail only for a key of the wrong length.
	seals, _ := chacha20poly1305.New(derive("seals"))
	return keys{ids, seals, derive("names"), derive("nonces")}
}

func mac(key []byte, parts ...[]byte) []byte {
	h := hmac.New(sha256.New, key)
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

func (k keys) itemID(id mvds.ID) (item wire.ID) {
	k.ids.Encrypt(item[:], id[:len(item)])
	return item
}

// name hides the key of a message, or whom a note is about.
func (k keys) name(kind noteKind, subject []byte) wire.ID {
	return wire.ID(mac(k.names, []byte{byte(kind)}, subject))
}

// seal gives an item its body, bound to its header. The nonce is derived from both, so
// no two different items share one.
func (k keys) seal(it wire.Item, plain []byte) wire.Item {
	header := it.AppendHeader(nil)
	nonce := mac(k.nonces, header, plain)[:chacha20poly1305.NonceSize:chacha20poly1305.NonceSize]
	it.Sealed = k.seals.Seal(nonce, nonce, plain, header)
	return it
}

func (k keys) open(it wire.Item) ([]byte, bool) {
	if len(it.Sealed) < chacha20poly1305.NonceSize {
		return nil, false
	}
	plain, err := k.seals.Open(nil, it.Sealed[:chacha20poly1305.NonceSize], it.Sealed[chacha20poly1305.NonceSize:], it.AppendHeader(nil))
	return plain, err == nil
}

// messageSize is the most that a message's item can come to, by [wire.Item.Size].
func messageSize(m mvds.Message) int {
	return wire.SizeOf(chacha20poly1305.NonceSize + binary.MaxVarintLen64 + len(m.Body) + chacha20poly1305.Overhead)
}

func laneOf(v mvds.Verdict) wire.Lane {
	switch {
	case v.Key != "":
		return wire.Keyed
	case v.Class == mvds.Bulk:
		return wire.Bulk
	}
	return wire.Plain
}

func (k keys) sealMessage(r mvds.Record) wire.Item {
	it := wire.Item{Lane: laneOf(r.Verdict), ID: k.itemID(r.ID), Version: uint64(max(r.Timestamp, 0))}
	if it.Lane == wire.Keyed {
		it.Key, it.Version = k.name(notANote, []byte(r.Key)), r.Version
	}
	return k.seal(it, append(binary.AppendVarint(nil, r.Timestamp), r.Body...))
}

func (k keys) openMessage(group mvds.GroupID, it wire.Item) (mvds.Message, bool) {
	plain, ok := k.open(it)
	timestamp, n := binary.Varint(plain)
	if !ok || n <= 0 {
		return mvds.Message{}, false
	}
	m := mvds.Message{Group: group, Timestamp: timestamp, Body: plain[n:]}
	return m, k.itemID(m.ID()) == it.ID
}
