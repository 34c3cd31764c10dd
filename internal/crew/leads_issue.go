package crew

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/pairsecret"
	"github.com/posse-mesh/posse/mvds"
)

// handoverRequest is what a lead asks of a handover. Even with nothing asked, one joins the rivals that the lead holds.
type handoverRequest struct {
	remove    *member // may be nil
	operation string  // the name of a new one, or empty
}

// appoint implements [Member.Appoint].
func (ls *leads) appoint(a *member) error {
	if err := ls.require(); err != nil {
		return err
	}
	if ls.isLead(a) {
		return fmt.Errorf("%q is a lead already", ls.roster.name(a))
	}
	_, err := ls.publisher.post(kindAppointment, a.key[:])
	return err
}

// issue posts a handover to some members, less those whom it removes. We follow it, like
// anyone else, once it is stored.
func (ls *leads) issue(c handoverRequest, recipients func() ([]*member, error)) error {
	members, err := recipients()
	if err := cmp.Or(ls.require(), err); err != nil {
		return err
	}
	seed := ls.newSeed()
	messages, ledger := ls.reappoint(remove(slices.Clone(members), c.remove))
	terms, err := ls.terms(ledger, c, seed.Stretch(0))
	if err != nil {
		return err
	}
	var to []handover.Recipient
	for _, a := range members {
		// Nothing can be sealed to a key that is not valid.
		if shared, err := pairsecret.Of(ls.publisher.key, a.key); err == nil && !terms.Removed.Has(a.key.id()) {
			to = append(to, handover.Recipient{Key: handover.Key(a.key), Short: a.key.firstShortID(), Shared: shared})
		}
	}
	for _, part := range handover.Seal(terms, seed, to) {
		messages = append(messages, ls.publisher.sign(ls.publisher.next(kindHandover, part.Bytes())))
	}
	for _, msg := range messages { // As history: a push would go under the new secret, where nobody is yet.
		if err := ls.core.Import(msg); err != nil {
			return err
		}
	}
	return nil
}

// reappoint returns our appointments of the leads whom others have appointed, since those who
// follow us will trust only ours. It also returns the ledger as it will be with them.
func (ls *leads) reappoint(members []*member) (messages []mvds.Message, ledger *handover.Ledger) {
	self, ledger := handover.Key(ls.roster.self.key), ls.ledger.Clone()
	for _, a := range members {
		if a != ls.roster.self && ls.isLead(a) {
			msg := ls.publisher.sign(ls.publisher.next(kindAppointment, a.key[:]))
			if ledger.Add(handover.Statement{Signer: self, Timestamp: msg.Timestamp, Body: msg.Body}) {
				messages = append(messages, msg)
			}
		}
	}
	return messages, ledger
}

// newSeed draws on our key, so the new secret is safe even if our random source can be guessed.
func (ls *leads) newSeed() handover.Seed {
	fresh := binary.BigEndian.AppendUint64(ls.secrets.Secret[:], ls.rand.Uint64())
	return handover.Seed(derive(ls.publisher.key.Seed(), "posse/1 new secret", fresh...))
}

func (ls *leads) terms(ledger *handover.Ledger, c handoverRequest, secret [32]byte) (handover.Terms, error) {
	terms, name, _ := ls.joined(ledger)
	if c.remove != nil {
		terms.Removed = terms.Removed.With(c.remove.key.id())
	}
	if len(terms.Removed) > handover.MaxRemoved || c.operation != "" && terms.Operation.Number == math.MaxUint16 {
		return terms, fmt.Errorf("a crew can remove %d members and have %d operations: start a new crew", handover.MaxRemoved, math.MaxUint16)
	}
	if c.operation != "" {
		terms.Operation, name = handover.Operation{Number: terms.Operation.Number + 1, Salt: ls.rand.Uint32()}, c.operation
	}
	terms.Topic, terms.SealedName = handover.TopicOf(secret), handover.SealName(secret, name)
	return terms, nil
}

// joined returns [handover.Ledger.Join], and the name of its operation if we can read that.
func (ls *leads) joined(ledger *handover.Ledger) (terms handover.Terms, name string, known bool) {
	terms, from := ledger.Join(ls.secrets.Position, handover.Key(ls.roster.self.key))
	if from == nil {
		return terms, ls.secrets.Position.Name(ls.secrets.Secret), true
	}
	if seed, ours, _ := ls.open(from); ours {
		return terms, from.Name(seed.Stretch(0)), true
	}
	return terms, "", false
}

// scheduleJoin sets when we join rival handovers. The issuer of our side's goes first, since
// every lead who joins them costs the crew another change of secret.
func (ls *leads) scheduleJoin() {
	const delay = 2 * time.Minute
	self := ls.roster.self.key
	if !ls.ledger.MustJoin(ls.secrets.Position, handover.Key(self)) {
		ls.joinAt = mvds.Never
	} else if _, _, named := ls.joined(&ls.ledger); named && ls.secrets.Position.Issuer == self.id() {
		ls.joinAt = ls.clock.elapsed
	} else if ls.joinAt == mvds.Never {
		ls.joinAt = ls.clock.elapsed + delay + jitter(ls.rand, delay)
	}
}

// joinIfDue issues the handover that scheduleJoin has set a time for. Should it not be
// stored, it is tried again later.
func (ls *leads) joinIfDue(recipients func() ([]*member, error)) {
	const retry = time.Minute
	if ls.clock.elapsed >= ls.joinAt {
		ls.joinAt = ls.clock.elapsed + retry
		_ = ls.issue(handoverRequest{}, recipients) // The rivals stay among the disputes.
	}
}
