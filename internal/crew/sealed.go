package crew

import (
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"maps"
	"slices"

	"filippo.io/edwards25519"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/posse-mesh/posse/mvds"
)

// sealed is a direct text or its receipt, which only two members can read or make.
type sealed struct {
	kind kind
	to   handle
	// mark makes the nonce unique, even for a member that has lost its count. It
	// is random in a text, and in a receipt the start of the text's ID.
	mark []byte
	box  []byte
}

const saltLen = 6

func parseSealed(r *reader, k kind) (sealed, error) {
	markLen := saltLen
	if k == kindReceipt {
		markLen = len(receipt{}.text)
	}
	s := sealed{k, handle(r.bytes(len(handle{}))), r.bytes(markLen), r.rest()}
	if n := len(s.box) - chacha20poly1305.Overhead; n < 0 || n > MaxText {
		return s, errMalformed
	}
	return s, nil
}

func (s sealed) verdict(m *Member, _ *member, _ uint64) mvds.Verdict {
	return mvds.Verdict{Prompt: s.to == m.self.key.handle()}
}

// pair returns the cipher that we share with another member, from the X25519
// forms of the two identities.
func (m *Member) pair(other *member) (cipher.AEAD, error) {
	if other.pair != nil {
		return other.pair, nil
	}
	point, err := new(edwards25519.Point).SetBytes(other.key[:])
	if err != nil {
		return nil, err
	}
	theirs, err := ecdh.X25519().NewPublicKey(point.BytesMontgomery())
	if err != nil {
		return nil, err
	}
	scalar := sha512.Sum512(m.cfg.Key.Seed())
	ours, err := ecdh.X25519().NewPrivateKey(scalar[:32])
	if err != nil {
		return nil, err
	}
	shared, err := ours.ECDH(theirs)
	if err != nil {
		return nil, err
	}
	key, err := hkdf.Key(sha256.New, shared, m.group[:], "posse/1 pair", chacha20poly1305.KeySize)
	if err != nil {
		return nil, err
	}
	other.pair, err = chacha20poly1305.NewX(key)
	return other.pair, err
}

// nonce binds a box to its sender and to the rest of its message, which is given
// without it.
func nonce(from *member, head mvds.Message) []byte {
	id := head.ID()
	sum := sha256.Sum256(slices.Concat(from.key[:], id[:]))
	return sum[:chacha20poly1305.NonceSizeX]
}

func (m *Member) postSealed(k kind, to *member, count uint64, timestamp int64, mark, plain []byte) (mvds.ID, error) {
	pair, err := m.pair(to)
	if err != nil {
		return mvds.ID{}, fmt.Errorf("the key of %q cannot be used: %w", m.name(to), err)
	}
	recipient := to.key.handle()
	msg := mvds.Message{Group: m.group, Timestamp: timestamp, Body: body{k, m.self.key.handle(), count, append(recipient[:], mark...)}.bytes()}
	msg.Body = pair.Seal(msg.Body, nonce(m.self, msg), plain, nil)
	return m.Append(msg)
}

// letter is an opened box.
type letter struct {
	from, to *member
	plain    []byte
}

func (m *Member) unseal(r mvds.Record, s sealed) (letter, bool) {
	head := r.Message
	head.Body = head.Body[:len(head.Body)-len(s.box)]
	for _, from := range m.byHandle[handle(r.Body[1:])] {
		for _, to := range m.byHandle[s.to] {
			other := from
			if from == m.self {
				other = to
			}
			if (from == m.self) == (to == m.self) {
				continue
			}
			if pair, err := m.pair(other); err == nil {
				if plain, err := pair.Open(nil, nonce(from, head), s.box, nil); err == nil {
					return letter{from, to, plain}, true
				}
			}
		}
	}
	return letter{}, false
}

// wrote reports whether a message is one that we sealed.
func (m *Member) wrote(r mvds.Record, c content) bool {
	s, ok := c.(sealed)
	if !ok || s.kind != kindDirect {
		return false
	}
	l, ok := m.unseal(r, s)
	return ok && l.from == m.self
}

// receipt is one member's word that it has a text.
type receipt struct {
	text [12]byte // the start of the text's ID
	by   *member
}

func receiptFor(id mvds.ID, by *member) receipt { return receipt{[12]byte(id[:]), by} }

type receipts struct {
	receipted map[receipt]bool
	// unreceipted are the texts to us for which no receipt is stored.
	unreceipted map[receipt]debt
}

// debt is all that goes into a receipt, so that making it twice makes one.
type debt struct {
	to        *member
	count     uint64
	timestamp int64
}

func newReceipts() receipts { return receipts{map[receipt]bool{}, map[receipt]debt{}} }

func (s sealed) apply(m *Member, _ *member, count uint64, r mvds.Record) {
	l, ok := m.unseal(r, s)
	switch {
	case !ok:
	case s.kind == kindReceipt:
		given := receipt{[12]byte(s.mark), l.from}
		m.receipted[given] = true
		delete(m.unreceipted, given)
	case l.to == m.self && !m.receipted[receiptFor(r.ID, m.self)]:
		m.unreceipted[receiptFor(r.ID, m.self)] = debt{l.from, count, r.Timestamp}
	}
}

func (m *Member) postReceipts() {
	if len(m.unreceipted) == 0 {
		return
	}
	for _, owed := range slices.SortedFunc(maps.Keys(m.unreceipted), func(a, b receipt) int { return slices.Compare(a.text[:], b.text[:]) }) {
		d := m.unreceipted[owed]
		// We opened the text with the same key, so this cannot fail.
		_, _ = m.postSealed(kindReceipt, d.to, d.count, d.timestamp, owed.text[:], nil)
	}
}
