package crew

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// attendance knows who has the current secret, who is to be given it, and who is away.
type attendance struct {
	core      *mvds.Core
	clock     *clock
	secrets   *secrets
	publisher *publisher
	roster    *roster
	positions *positions
	leads     *leads

	// A roll is a message that a handover's issuer posts under the new secret. Whoever
	// holds it has followed, and word of that reaches the issuer as it does any author.
	rolls   map[roll]mvds.ID
	heard   map[*member]bool // under the current secret, in this run
	proofs  map[invitation]bool
	leftOut map[*member]bool // answers of needsInvite
	absent  map[handover.MemberID]moment
}

type roll struct {
	issuer   handover.MemberID
	handover handover.ID
}

// invitation is a newcomer's proof that it has a secret which no handover sealed to it.
type invitation struct {
	member *member
	proof  inviteProof
}

type inviteProof [8]byte

func newAttendance(core *mvds.Core, clock *clock, secrets *secrets, publisher *publisher, roster *roster, positions *positions, leads *leads) *attendance {
	return &attendance{
		core: core, clock: clock, secrets: secrets, publisher: publisher, roster: roster, positions: positions, leads: leads,
		rolls: map[roll]mvds.ID{}, heard: map[*member]bool{}, proofs: map[invitation]bool{}, leftOut: map[*member]bool{},
		absent: map[handover.MemberID]moment{},
	}
}

func parseRoll(r *reader) (handover.ID, error) { return handover.ID(r.bytes(len(handover.ID{}))), nil }

func parseInviteProof(r *reader) (inviteProof, error) {
	return inviteProof(r.bytes(len(inviteProof{}))), nil
}

// absence is the content of a message that marks a member as away. Any member may make one.
type absence struct{ member handover.MemberID }

func parseAbsence(r *reader) (absence, error) {
	return absence{handover.MemberID(r.bytes(len(handover.MemberID{})))}, nil
}

func (at *attendance) applyRoll(msg message, id handover.ID) {
	at.rolls[roll{msg.author.key.id(), id}] = msg.id
}

func (at *attendance) applyInviteProof(msg message, proof inviteProof) {
	at.proofs[invitation{msg.author, proof}] = true
	delete(at.leftOut, msg.author)
}

// onSecret forgets who was heard under the last secret.
func (at *attendance) onSecret() { clear(at.heard) }

// onStatements forgets what was worked out from the ledger.
func (at *attendance) onStatements() { clear(at.leftOut) }

// onHeard notes the sender of a frame or a beacon under the current secret.
func (at *attendance) onHeard(from transport.PeerID) {
	if a := at.roster.named(from); a != nil && at.secrets.HandedOver() {
		at.heard[a] = true
	}
}

// onHeardBehind notes that a member is speaking under a former secret.
func (at *attendance) onHeardBehind(from transport.PeerID) { delete(at.heard, at.roster.named(from)) }

// currentRoll returns the roll of the current secret, or the zero ID.
func (at *attendance) currentRoll() mvds.ID {
	return at.rolls[roll{at.secrets.Position.Issuer, at.secrets.Position.Handover}]
}

func (at *attendance) proofOf(a *member) inviteProof {
	return inviteProof(derive(at.secrets.Secret[:], "posse/1 invited", a.key[:]...))
}

// postPending posts our roll or our proof, if one is due and is not stored. Either can
// fail only if our own profile has been lost with a commit, and is then tried after the next.
func (at *attendance) postPending() {
	self, p := at.roster.self, at.secrets.Position
	if p.Issuer == self.key.id() && at.currentRoll() == (mvds.ID{}) {
		_, _ = at.publisher.post(kindRoll, p.Handover[:])
	}
	if at.secrets.Invited {
		if proof := at.proofOf(self); !at.proofs[invitation{self, proof}] {
			_, _ = at.publisher.post(kindInviteProof, proof[:])
		}
	}
}

// needsInvite reports whether a member neither was sealed the current secret nor has shown
// that it has it. A straggler may bring the profile of anyone who has an old invite.
func (at *attendance) needsInvite(a *member) bool {
	h := at.leads.current()
	if h == nil || a == at.roster.self {
		return false
	}
	if _, known := at.leftOut[a]; !known {
		part, answered := h.PartFor(a.key.firstShortID())
		at.leftOut[a] = answered && !part.SealedTo(handover.Key(a.key), at.secrets.Secret) && !at.proofs[invitation{a, at.proofOf(a)}]
	}
	return at.leftOut[a]
}

// isSealedTo reports whether we know that the current handover gives a member the secret.
func (at *attendance) isSealedTo(a *member) bool {
	h := at.leads.current()
	if part, answered := h.PartFor(a.key.firstShortID()); answered {
		return part.SealedTo(handover.Key(a.key), at.secrets.Secret)
	}
	return at.stays(a) && at.knowsRoster()
}

// knowsRoster reports whether those who seem to stay are exactly those to whom the current handover is sealed.
func (at *attendance) knowsRoster() bool {
	var keys []handover.Key
	for _, a := range at.staying() {
		keys = append(keys, handover.Key(a.key))
	}
	return at.leads.current().GoesTo(keys, at.secrets.Secret)
}

// recipients lists those whom our next handover is for. That takes knowing whom the last was for.
func (at *attendance) recipients() ([]*member, error) {
	h, all := at.leads.current(), at.staying()
	unsure := func(a *member) bool { _, answered := h.PartFor(a.key.firstShortID()); return !answered }
	if at.secrets.HandedOver() && (h == nil || slices.ContainsFunc(all, unsure) && !at.knowsRoster()) {
		return nil, errors.New("this node has yet to get all of the last handover: let it sync with the crew first")
	}
	return all, nil
}

// stays reports whether a member is one of those who have the current secret, or are to be given it.
func (at *attendance) stays(a *member) bool { return a.primary().listed() && !at.needsInvite(a) }

// staying lists those members, ourselves first.
func (at *attendance) staying() (all []*member) {
	for _, s := range at.roster.sources {
		if s.slot == 0 && at.stays(s.owner) {
			all = append(all, s.owner)
		}
	}
	return all
}

// followers returns a test of whether a member is known to have the current secret.
func (at *attendance) followers() func(*member) bool {
	holders := at.holding(at.currentRoll())
	return func(a *member) bool {
		return !a.removed && (!at.secrets.HandedOver() || at.heard[a] || holders.known[a] ||
			a.key.id() == at.secrets.Position.Issuer || at.proofs[invitation{a, at.proofOf(a)}])
	}
}

// markAway implements [Member.MarkAway].
func (at *attendance) markAway(a *member) error {
	if a == at.roster.self {
		return fmt.Errorf("%q is this member", at.roster.name(a))
	}
	id := a.key.id()
	_, err := at.publisher.post(kindAbsence, id[:])
	return err
}

// applyAbsence keeps the latest mark of each member. Its date is rounded up, so that nothing heard
// before it ends it. One with no date, or a date yet to come, counts as of now.
func (at *attendance) applyAbsence(msg message, mark absence) {
	since := at.clock.moment(msg.time().Add(time.Second))
	if msg.time().IsZero() || !since.aged || at.clock.isFuture(since.date) {
		since = at.clock.now()
	}
	if old, ok := at.absent[mark.member]; !msg.author.removed && (!ok || since.after(old)) {
		at.absent[mark.member] = since
	}
}

// isAway reports whether a member has been marked away, and has not been heard since.
func (at *attendance) isAway(a *member) bool {
	since, marked := at.absent[a.key.id()]
	return marked && a != at.roster.self && !at.positions.heardSince(a.primary(), since)
}

// awaits reports whether a crew message is delivered only once a member holds it.
func (at *attendance) awaits(a *member) bool { return !at.isAway(a) && !at.needsInvite(a) }
