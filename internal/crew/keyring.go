package crew

import (
	"crypto/sha256"
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// keyringName names the keyring in the store's State.
const keyringName = "crew/keyring"

// Keyring is a member's secrets, and whom it trusts to change them.
type Keyring struct {
	Secret [32]byte
	// Seed is the short form of Secret. It is zero for a crew's first, which only an invite has.
	Seed handover.Seed
	// Origin is the MVDS group of the crew's first operation.
	Origin   mvds.GroupID
	Position handover.Position
	// Invited means that Secret is not the first, and came in an invite.
	Invited bool
	Former  []FormerSecret // newest first
	// Statements led to the position. A store that is older than the keyring lacks them, and there may be no other copy.
	Statements []handover.Statement
	// Revision counts the changes, so that the later of two copies can be told.
	Revision uint64
}

// FormerSecret is one that a member has left, with where it stood then.
type FormerSecret struct {
	Secret   [32]byte
	Position handover.Position
}

// FirstKeyring returns the keyring of a crew's first secret. The lead may be zero.
func FirstKeyring(secret [32]byte, lead handover.Pin) Keyring {
	return Keyring{
		Secret: secret, Origin: sha256.Sum256(append([]byte("posse/1 group"), secret[:]...)),
		Position: handover.Position{Lead: lead, Terms: handover.Terms{Topic: handover.TopicOf(secret)}},
	}
}

// ParseKeyring reads what [Keyring.Bytes] wrote.
func ParseKeyring(data []byte) (k Keyring, err error) { return decodeGob[Keyring](data) }

// Bytes encodes the keyring.
func (k Keyring) Bytes() []byte { return encodeGob(k) }

// HandedOver reports whether the secret is not the crew's first.
func (k Keyring) HandedOver() bool { return k.Position.Handover != handover.ID{} }

// group returns the MVDS group of the operation that is current under the secret.
func (k Keyring) group() mvds.GroupID { return k.Position.Operation.Group(k.Origin) }

// following returns the keyring once a handover has been followed, which may join some rivals.
func (k Keyring) following(h *handover.Handover, seed handover.Seed, joined ...FormerSecret) Keyring {
	next := Keyring{Secret: seed.Stretch(0), Seed: seed, Origin: k.Origin, Position: h.Position()}
	next.Former = slices.DeleteFunc(slices.Concat([]FormerSecret{{k.Secret, k.Position}}, joined, k.Former), func(f FormerSecret) bool { return f.Secret == next.Secret })
	next.Former = next.Former[:min(len(next.Former), handover.MaxFormer)]
	return next
}

// secrets keeps the keyring, and the links in step with it.
type secrets struct {
	Keyring
	ids      map[[32]byte]transport.SecretID // as the links know each secret
	current  transport.SecretID
	onChange func(current transport.Secret, former ...transport.Secret) // may be nil
}

// newSecrets takes the later of the configured keyring and the stored one.
func newSecrets(cfg Config, stored []byte) *secrets {
	k := FirstKeyring(cfg.Secret, cfg.Lead)
	if cfg.Keyring != nil {
		k = *cfg.Keyring
	}
	s := &secrets{ids: map[[32]byte]transport.SecretID{k.Secret: 0}, onChange: cfg.OnSecrets}
	if saved, err := ParseKeyring(stored); err == nil && saved.Revision > k.Revision {
		k = saved
	}
	if s.Keyring = k; len(k.Former) > 0 {
		s.rekey()
	}
	return s
}

// change takes a new keyring at once, and adds it to the next commit. So a member follows
// a handover, and its calls and positions go on, even if its disk is full.
func (s *secrets) change(k Keyring, core *mvds.Core) {
	rekeyed := k.Secret != s.Secret
	k.Revision = s.Revision + 1
	s.Keyring = k
	core.Put(keyringName, k.Bytes())
	if rekeyed {
		s.rekey()
	}
}

func (s *secrets) rekey() {
	var former []transport.Secret
	for _, f := range s.Former {
		former = append(former, s.named(f.Secret))
	}
	current := s.named(s.Secret)
	if s.current = current.ID; s.onChange != nil {
		s.onChange(current, former...)
	}
}

// named returns a secret with the ID that the links know it by.
func (s *secrets) named(key [32]byte) transport.Secret {
	if _, ok := s.ids[key]; !ok {
		s.ids[key] = transport.SecretID(len(s.ids))
	}
	return transport.Secret{ID: s.ids[key], Key: key}
}
