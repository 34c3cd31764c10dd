// Package leadtest plays a crew's lead, for the tests of hubs.
package leadtest

import (
	"crypto/ed25519"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/signed"
	"github.com/posse-mesh/posse/mvds"
)

var origin = mvds.GroupID{1}

// Lead is a lead whose key and secrets follow from its number.
type Lead byte

func (l Lead) private() ed25519.PrivateKey {
	seed := [ed25519.SeedSize]byte{byte(l), 'l'}
	return ed25519.NewKeyFromSeed(seed[:])
}

func (l Lead) key() handover.Key { return handover.Key(l.private().Public().(ed25519.PublicKey)) }

// Pin returns the lead's pin in hex.
func (l Lead) Pin() string { return l.key().Pin().Hex() }

func (l Lead) seed(epoch int) handover.Seed { return handover.Seed{byte(l), byte(epoch)} }

// Secret returns what the lead's handover of an epoch gives.
func (l Lead) Secret(epoch int) [32]byte { return l.seed(epoch).Stretch(0) }

// Handover returns the one part of the lead's handover of an epoch, from 1. Each removes one more member.
func (l Lead) Handover(epoch int) handover.Statement {
	terms := handover.Terms{Epoch: uint16(epoch), Topic: handover.TopicOf(l.Secret(epoch))}
	for i := range epoch {
		terms.Removed = terms.Removed.With(handover.MemberID{byte(i)})
	}
	key := l.key()
	body := append([]byte{handover.KindPart, key[0], key[1], key[2], 1}, handover.Seal(terms, l.seed(epoch), nil)[0].Bytes()...)
	m := signed.Sign(l.private(), mvds.Message{Group: origin, Timestamp: int64(epoch), Body: body})
	return handover.Statement{Signer: key, Timestamp: m.Timestamp, Body: m.Body}
}

// Report returns that of a member who trusts the lead, and holds some statements.
func (l Lead) Report(statements ...handover.Statement) []byte {
	return handover.Report{Origin: origin, Lead: l.key().Pin(), Statements: statements}.Bytes()
}
