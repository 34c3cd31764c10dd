package crew

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
)

// change is what a lead asks of a handover, beyond joining those that it holds.
type change struct {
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
func (ls *leads) issue(c change, members []*member) error {
	if err := ls.require(); err != nil {
		return err
	}
	seed := ls.newSeed()
	terms, err := ls.terms(c, seed.Stretch(0))
	if err != nil {
		return err
	}
	var to []handover.Recipient
	var drafts []mvds.Message
	appointed := ls.ledger.Appointees(handover.Key(ls.roster.self.key))
	for _, a := range members {
		shared, err := sharedSecret(ls.publisher.key, a.key)
		if err != nil || terms.Removed.Has(a.key.id()) { // Nothing can be sealed to a key that is not valid.
			continue
		}
		to = append(to, handover.Recipient{Key: handover.Key(a.key), Short: a.key.firstShortID(), Shared: shared})
		if a != ls.roster.self && ls.isLead(a) && !slices.Contains(appointed, handover.Key(a.key)) {
			drafts = append(drafts, ls.publisher.next(kindAppointment, a.key[:]))
		}
	}
	for _, part := range handover.Seal(terms, seed, to) {
		drafts = append(drafts, ls.publisher.next(kindHandover, part.Bytes()))
	}
	for _, draft := range drafts { // As history: a push would go under the new secret, where nobody is yet.
		if err := ls.core.Import(ls.publisher.sign(draft)); err != nil {
			return err
		}
	}
	return nil
}

// newSeed draws on our key, so the new secret is safe even if our random source can be guessed.
func (ls *leads) newSeed() handover.Seed {
	mac := hmac.New(sha256.New, ls.publisher.key.Seed())
	mac.Write(binary.BigEndian.AppendUint64(append([]byte("posse/1 new secret"), ls.secrets.Secret[:]...), ls.rand.Uint64()))
	return handover.Seed(mac.Sum(nil))
}

func (ls *leads) terms(c change, secret [32]byte) (handover.Terms, error) {
	if ls.secrets.Position.Partial() {
		return handover.Terms{}, errors.New("this node has yet to learn who has been removed: let it sync with the crew first")
	}
	terms, name, _ := ls.joined()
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
func (ls *leads) joined() (terms handover.Terms, name string, known bool) {
	terms, from := ls.ledger.Join(ls.secrets.Position, handover.Key(ls.roster.self.key))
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
	const patience = 2 * time.Minute
	self := ls.roster.self.key
	if !ls.ledger.MustJoin(ls.secrets.Position, handover.Key(self)) {
		ls.joinAt = mvds.Never
	} else if _, _, named := ls.joined(); named && ls.secrets.Position.Issuer == self.id() {
		ls.joinAt = ls.clock.elapsed
	} else if ls.joinAt == mvds.Never {
		ls.joinAt = ls.clock.elapsed + patience + jitter(ls.rand, patience)
	}
}

// joinIfDue issues the handover that scheduleJoin has set a time for. Should it not be
// stored, it is tried again later.
func (ls *leads) joinIfDue(members func() []*member) {
	const retry = time.Minute
	if ls.clock.elapsed >= ls.joinAt {
		ls.joinAt = ls.clock.elapsed + retry
		_ = ls.issue(change{}, members()) // The rivals stay among the disputes.
	}
}
