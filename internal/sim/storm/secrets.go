package storm

import (
	"bytes"
	"cmp"
	"crypto/ecdh"
	"crypto/sha512"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
)

// secret is the truth about one of the crew's secrets.
type secret struct {
	handover.Terms
	key    [32]byte
	issuer *node // nil for the first
	// sealed has those who can open its handover, whatever their code would do.
	sealed map[*node]bool
	left   bool // someone has gone on from it to another
}

func (s *secret) String() string { return fmt.Sprintf("%d/%x", s.Epoch, s.Topic[:2]) }

func (s *secret) removes(n *node) bool { return n != nil && s.Removed.Has(n.key().ID()) }

// opensTo reports whether a member needs no invite in order to have the secret.
func (s *secret) opensTo(n *node) bool { return s.issuer == nil || s.sealed[n] }

// compare puts a secret after all that it descends from.
func (s *secret) compare(other *secret) int {
	return cmp.Or(
		cmp.Compare(len(s.Removed), len(other.Removed)), s.Operation.Compare(other.Operation),
		cmp.Compare(s.Epoch, other.Epoch), bytes.Compare(s.Topic[:], other.Topic[:]),
	)
}

// secretOf returns the secret that a running node is under.
func (w *world) secretOf(n *node) *secret { return w.secrets[n.Member.Keyring().Position.Topic] }

// noteStatements notes whom a node has appointed in a commit, and returns the secrets that it has issued.
func (w *world) noteStatements(n *node, b mvds.Batch) (issued []*secret) {
	for _, r := range b.Add {
		statement := handover.Statement{Signer: n.key(), Timestamp: r.Timestamp, Body: r.Body}
		if _, appoints := statement.Appointee(); appoints && statement.Authentic(n.Member.Keyring().Origin) {
			w.appointments.Add(statement)
		}
		h, ok := statement.Handover()
		if !ok || w.secrets[h.Topic] != nil && !slices.Contains(issued, w.secrets[h.Topic]) {
			continue
		}
		if w.secrets[h.Topic] == nil {
			w.secrets[h.Topic] = &secret{Terms: h.Terms, issuer: n, sealed: map[*node]bool{}}
			issued = append(issued, w.secrets[h.Topic])
		}
		for _, other := range w.nodes {
			if seed, opens := h.Parts[0].Open(shared(n, other)); opens {
				w.secrets[h.Topic].key, w.secrets[h.Topic].sealed[other] = seed.Stretch(0), true
			}
		}
	}
	return issued
}

// shared returns the Diffie-Hellman secret of two members. Any 32 bytes are a key, so nothing fails.
func shared(a, b *node) []byte {
	private := func(n *node) *ecdh.PrivateKey {
		sum := sha512.Sum512(n.Crew.Key.Seed())
		key, _ := ecdh.X25519().NewPrivateKey(sum[:32])
		return key
	}
	both, _ := private(a).ECDH(private(b).PublicKey())
	return both
}

// numbers lists the nodes of which something holds.
func (w *world) numbers(holds func(*node) bool) (all []int) {
	for _, n := range w.nodes {
		if holds(n) {
			all = append(all, n.number)
		}
	}
	return all
}
