package crew

import (
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/posse-mesh/posse/mvds"
)

// A box is XChaCha20-Poly1305 under the pair key of its two ends, with no associated data. Its nonce is
// the first 24 bytes of the SHA-256 of the author's public key and the head. The head is the ID that
// the message would have if its body stopped before the box. Other members carry a box unchecked.
//
//	4 direct text      recipient's handle (3), 6 random bytes, box of the text
//	5 receipt          recipient's handle (3), the text's ID[:12], box of nothing
//	13 direct payload  as kind 4, with the content of a kind 12 in the box, and then a signature
//
// In the box of a text to a phone, the byte FF and the phone's ref (4) come first. The box of a direct
// payload must be its signer's.
//
// The recipient of a direct text or payload sends a receipt back, with that message's timestamp and
// count. Only a receipt whose box opens makes the message delivered. A second, with bit 63 of the count
// set, says that a phone has shown it.

// sealed is the content of a direct text, a direct payload or a receipt. It is encrypted
// under the pair key of its two ends, so nobody else can read or forge it.
type sealed struct {
	to handle
	// salt keeps the nonce unique even if the sender has lost its count. It is
	// random in a text or a payload, and in a receipt it is the textRef.
	salt       []byte
	ciphertext []byte
}

// saltLen is the length of a direct text's salt. The protocol fixes it.
const saltLen = 6

func parseDirect(r *reader) (sealed, error)  { return parseSealed(r, saltLen, MaxText) }
func parseReceipt(r *reader) (sealed, error) { return parseSealed(r, len(textRef{}), MaxText) }

func parseSealed(r *reader, saltBytes, maxPlain int) (sealed, error) {
	s := sealed{to: r.handle(), salt: r.bytes(saltBytes), ciphertext: r.rest()}
	if n := len(s.ciphertext) - chacha20poly1305.Overhead; n < 0 || n > maxPlain {
		return s, errMalformed
	}
	return s, nil
}

// sealedVerdict acks without delay what is addressed to us. One of our own that comes
// back after a restore waits for its recipient's profile, without which it cannot be read.
func (t *texts) sealedVerdict(msg message, s sealed) (mvds.Verdict, error) {
	if msg.author == t.roster.self && len(t.roster.withHandle(s.to)) == 0 {
		return mvds.Verdict{}, mvds.ErrLater
	}
	return mvds.Verdict{Prompt: s.to == t.roster.self.key.handle()}, nil
}

// nonce binds a ciphertext to its sender and to head, the message without it.
func nonce(from *member, head mvds.Message) []byte {
	id := head.ID()
	sum := sha256.Sum256(slices.Concat(from.key[:], id[:]))
	return sum[:chacha20poly1305.NonceSizeX]
}

func (t *texts) postSealed(k kind, to *member, count uint64, timestamp int64, salt, plain []byte) (mvds.ID, error) {
	recipient := to.key.handle()
	msg, err := t.seal(t.publisher.draft(k, count, timestamp, append(recipient[:], salt...)), to, plain)
	if err != nil {
		return mvds.ID{}, err
	}
	return t.core.Append(msg)
}

// seal finishes a draft that ends in its salt.
func (t *texts) seal(draft mvds.Message, to *member, plain []byte) (mvds.Message, error) {
	aead, err := t.keys.with(to.key)
	if err != nil {
		return draft, fmt.Errorf("the key of %q cannot be used: %w", t.roster.name(to), err)
	}
	draft.Body = aead.Seal(draft.Body, nonce(t.roster.self, draft), plain, nil)
	if kind(draft.Body[0]) == kindDirectPayload { // A member that does not know the kind carries it only if it is signed.
		return t.publisher.sign(draft), nil
	}
	return draft, nil
}

// unsealed is a decrypted message, with its true sender and recipient.
type unsealed struct {
	from, to *member
	plain    []byte
}

// unseal decrypts a message to us, from us or, as between two of our phones, both. Members may share a handle, so it
// tries each pair that fits.
func (t *texts) unseal(msg message, s sealed) (unsealed, bool) {
	self, head, senders := t.roster.self, msg.raw, t.roster.withHandle(msg.from)
	if msg.rules.signed {
		// Only the signer will do, or one who shares its handle could sign the box again, and double it.
		head.Body, senders = head.Body[:len(head.Body)-ed25519.SignatureSize], []*member{msg.author}
	}
	head.Body = head.Body[:len(head.Body)-len(s.ciphertext)]
	for _, from := range senders {
		for _, to := range t.roster.withHandle(s.to) {
			if from != self && to != self {
				continue
			}
			other := from
			if from == self {
				other = to
			}
			aead, err := t.keys.with(other.key)
			if err != nil {
				continue
			}
			if plain, err := aead.Open(nil, nonce(from, head), s.ciphertext, nil); err == nil {
				return unsealed{from, to, plain}, true
			}
		}
	}
	return unsealed{}, false
}
