package handover_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/signed"
	"github.com/posse-mesh/posse/mvds"
)

var (
	origin             = mvds.GroupID{1}
	firstTopic         = topicOf(handover.Seed{})
	ann, bob, cat, dan = newMember(0), newMember(1), newMember(2), newMember(3)
	// start is a crew's first position. Ann is its founder.
	start = handover.Position{Lead: ann.Key.Pin(), Terms: handover.Terms{Topic: firstTopic}}
)

// member has a stand-in for the secret that it shares with every lead.
type member struct {
	handover.Recipient
	private ed25519.PrivateKey
}

func newMember(n int) member {
	seed := sha256.Sum256(fmt.Append(nil, "member ", n))
	private := ed25519.NewKeyFromSeed(seed[:])
	key := handover.Key(private.Public().(ed25519.PublicKey))
	short := beacons.Source(binary.BigEndian.Uint32(key[:]) >> 9)
	return member{handover.Recipient{Key: key, Short: short, Shared: seed[:]}, private}
}

func topicOf(seed handover.Seed) handover.Topic { return handover.TopicOf(seed.Stretch(0)) }

func (m member) signIn(group mvds.GroupID, kind byte, content []byte) handover.Statement {
	message := mvds.Message{Group: group, Timestamp: 1_800_000_000, Body: append([]byte{kind, 1, 2, 3, 7}, content...)}
	return handover.Statement{Signer: m.Key, Timestamp: message.Timestamp, Body: signed.Sign(m.private, message).Body}
}

func (m member) appoints(other member) handover.Statement {
	return m.signIn(origin, handover.KindAppointment, other.Key[:])
}

func (m member) signs(p handover.Part) handover.Statement {
	return m.signIn(origin, handover.KindPart, p.Bytes())
}

// issues returns a handover of one part, whose topic follows from the other terms.
func (m member) issues(epoch, operation int, removed ...member) handover.Statement {
	terms := handover.Terms{Epoch: uint16(epoch), Operation: handover.Operation{Number: uint16(operation)}, Removed: ids(removed...)}
	terms.Topic = sha256.Sum256(append(handover.Part{Terms: terms}.Bytes(), m.Key[:]...))
	return m.signs(handover.Part{Terms: terms})
}

func ids(members ...member) (set handover.Removed) {
	for _, m := range members {
		set = set.With(m.Key.ID())
	}
	return set
}

func handoverIn(s handover.Statement) *handover.Handover {
	h, _ := s.Handover()
	return h
}

func ledgerOf(statements ...handover.Statement) *handover.Ledger {
	l := &handover.Ledger{}
	for _, s := range statements {
		l.Add(s)
	}
	return l
}
