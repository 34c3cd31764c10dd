package crew

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/pairsecret"
	"github.com/posse-mesh/posse/mvds"
)

// leads keeps the appointments and handovers, and says which handover to follow.
type leads struct {
	core      *mvds.Core
	clock     *clock
	rand      *rand.Rand
	secrets   *secrets
	publisher *publisher
	roster    *roster

	ledger  handover.Ledger
	unsaved bool // the last commit failed
	seals   []heardSeal
	// stale means that the ledger or the position has changed since they were last reviewed.
	stale    bool
	disputes []Dispute
	joinAt   time.Duration // when to issue a handover that joins rivals, or Never
}

func newLeads(core *mvds.Core, clock *clock, rand *rand.Rand, secrets *secrets, publisher *publisher, roster *roster) *leads {
	return &leads{core: core, clock: clock, rand: rand, secrets: secrets, publisher: publisher, roster: roster, stale: true, joinAt: mvds.Never}
}

// statement returns an appointment or a part of a handover, whose author is known.
func (msg message) statement() handover.Statement {
	return handover.Statement{Signer: handover.Key(msg.author.key), Timestamp: msg.raw.Timestamp, Body: msg.raw.Body}
}

// verdict takes another's statement before it is stored, so that a full disk does not keep us from
// following. Our own must be durable first, or we could be alone under a secret that a crash loses.
func (ls *leads) verdict(msg message, _ unparsed) (mvds.Verdict, error) {
	if msg.author != ls.roster.self {
		ls.add(msg.statement())
	}
	return mvds.Verdict{}, nil
}

func (ls *leads) apply(msg message, _ unparsed) { ls.add(msg.statement()) }

func (ls *leads) add(s handover.Statement) {
	if !ls.ledger.Add(s) {
		return
	}
	ls.stale = true
	if key, ok := s.Appointee(); ok { // Its handover can then be checked without its profile.
		ls.roster.addKey(publicKey(key))
	}
}

func (ls *leads) isLead(a *member) bool {
	return ls.ledger.IsLead(ls.secrets.Position, handover.Key(a.key))
}

// require returns an error for the user unless we are a lead.
func (ls *leads) require() error {
	switch {
	case ls.secrets.Position.Lead == handover.Pin{}:
		return errors.New("only a lead can do that, and this crew has none yet: have each node follow one")
	case !ls.isLead(ls.roster.self):
		return errors.New("only a lead can do that, and this member is not one")
	}
	return nil
}

// current returns the handover that gave the secret, or nil if there was none or it has yet to arrive.
func (ls *leads) current() *handover.Handover { return ls.ledger.Find(ls.secrets.Position.Handover) }

func (ls *leads) held(r handover.Relation) []*handover.Handover {
	return ls.ledger.Select(ls.secrets.Position, r)
}

// open returns the seed of the secret in a handover, and whether it is sealed to us. answered is false
// if we cannot tell, because our part has yet to arrive.
func (ls *leads) open(h *handover.Handover) (seed handover.Seed, ours, answered bool) {
	part, answered := h.PartFor(ls.roster.self.key.firstShortID())
	if shared, err := pairsecret.Of(ls.publisher.key, publicKey(h.Signer)); answered && err == nil {
		seed, ours = part.Open(shared)
	} else {
		seed, ours = ls.openLoose(h)
	}
	return seed, ours && !h.Removed.Has(ls.roster.self.key.id()), answered || ours
}

// next returns the keyring to adopt, if there is one: ours, completed by its handover now that this has
// arrived, or else that of a later handover.
func (ls *leads) next() (Keyring, bool) {
	k := ls.secrets.Keyring
	if h := ls.current(); h != nil && k.Position.Partial() {
		k.Position = h.Position()
		k.Position.Lead = ls.secrets.Position.Lead
		return k, true
	}
	return ls.firstOurs(ls.held(handover.Ahead))
}

// firstOurs returns the keyring that follows the first of some handovers that is sealed to us.
func (ls *leads) firstOurs(handovers []*handover.Handover) (Keyring, bool) {
	for _, h := range handovers {
		if seed, ours, _ := ls.open(h); ours {
			return ls.secrets.following(h, seed, ls.joinedBy(h)...), true
		}
	}
	return Keyring{}, false
}

// joinedBy returns the secrets that we can open of the rivals that a handover joins. Their
// followers may have no other in common with us.
func (ls *leads) joinedBy(h *handover.Handover) (joined []FormerSecret) {
	for _, rival := range ls.held(handover.Rival) {
		if seed, ours, _ := ls.open(rival); ours && ls.ledger.Relate(h.Position(), rival) == handover.Past {
			joined = append(joined, FormerSecret{seed.Stretch(0), rival.Position()})
		}
	}
	return joined
}

// choose returns the keyring that trusts a lead in place of any others. If that lead's side has
// handed over apart from ours, it is the keyring of that side, whatever removals this undoes.
func (ls *leads) choose(lead *member) (Keyring, error) {
	k := ls.secrets.Keyring
	k.Position.Lead = handover.Key(lead.key).Pin()
	var theirs []*handover.Handover
	for _, h := range append(ls.held(handover.Split), ls.held(handover.Rival)...) {
		if ls.wasLead(h.Signer) && ls.ledger.IsLead(h.Position(), handover.Key(lead.key)) && (h.Signer == handover.Key(lead.key) || lead.removed) {
			theirs = append(theirs, h)
		}
	}
	if other, ok := ls.firstOurs(theirs); ok {
		return other, nil
	}
	if lead.removed {
		return k, errors.New("that member has been removed, and this node holds no secret from it: ask it for an invite")
	}
	return k, nil
}

// change takes a new keyring.
func (ls *leads) change(k Keyring) {
	k.Statements = ls.ledger.Statements(k.Position)
	ls.secrets.change(k, ls.core)
	ls.stale = true
}

// restoreStatements takes the keyring's statements, and stores those that the store lacks.
func (ls *leads) restoreStatements() {
	for _, s := range ls.secrets.Statements {
		ls.roster.addKey(publicKey(s.Signer))
		ls.add(s)
		_ = ls.core.Import(s.In(ls.publisher.group)) // It may be held already.
	}
}

// commitEnded restores the statements once the disk works again, since a failed commit forgets its messages.
func (ls *leads) commitEnded(err error) {
	if err == nil && ls.unsaved {
		ls.restoreStatements()
	}
	ls.unsaved = err != nil
}

// review finds the disputes, and whether we must join rivals. It runs once there is nothing more to follow.
func (ls *leads) review() {
	ls.stale, ls.disputes = false, ls.findDisputes()
	ls.scheduleJoin()
}

// matters reports whether a statement is still of use, to us or to a straggler.
func (ls *leads) matters(s handover.Statement) bool {
	p := ls.secrets.Position
	if h, ok := s.Handover(); ok {
		r := ls.ledger.Relate(p, h)
		return r == handover.Current || r == handover.Ahead || r == handover.Rival
	}
	return ls.ledger.IsLead(p, s.Signer) || p.Removed.Has(s.Signer.ID())
}
