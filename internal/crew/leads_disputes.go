package crew

import (
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
)

// DisputeKind says why a member does not follow a handover.
type DisputeKind uint8

// The kinds of dispute.
const (
	// WeAreRemoved: a lead has removed us.
	WeAreRemoved DisputeKind = iota + 1
	// WeAreLeftOut: the new secret is not sealed to us, since its lead did not know us.
	WeAreLeftOut
	// SignerUnknown: it is sealed to us, but not by anyone whom we know to be a lead.
	SignerUnknown
	// LeadsApart: it was made apart from ours, and a lead has yet to join the two.
	LeadsApart
	// CrewSplit: a lead whom our side has removed has removed some of us.
	CrewSplit
)

// Dispute is a handover that we hold, and do not follow.
type Dispute struct {
	Kind DisputeKind
	// By names its signer, and Removed those whom it removes and our side has not.
	By      string
	Removed []string

	handover *handover.Handover
}

// findDisputes returns at most one of each kind, in their order.
func (ls *leads) findDisputes() (all []Dispute) {
	for _, r := range []handover.Relation{handover.Ahead, handover.Rival, handover.Split, handover.Untrusted} {
		for _, h := range ls.held(r) {
			kind := ls.disputeOver(h, r)
			if kind != 0 && !slices.ContainsFunc(all, func(d Dispute) bool { return d.Kind == kind }) {
				all = append(all, Dispute{Kind: kind, handover: h})
			}
		}
	}
	slices.SortFunc(all, func(a, b Dispute) int { return int(a.Kind) - int(b.Kind) })
	return all
}

// disputeOver says why we do not follow a handover. It returns 0 if we are only waiting for our part, or for appointments.
func (ls *leads) disputeOver(h *handover.Handover, r handover.Relation) DisputeKind {
	_, ours, answered := ls.open(h)
	switch removesUs := h.Removed.Has(ls.roster.self.key.id()); {
	case r == handover.Split && !ls.wasLead(h.Signer):
		return 0
	case r == handover.Split:
		return CrewSplit
	case r == handover.Untrusted && ls.ledger.IsLead(ls.secrets.Position, h.Signer):
		return 0
	case r == handover.Untrusted && ours:
		return SignerUnknown
	case r == handover.Untrusted && ls.secrets.Position.Lead != (handover.Pin{}):
		return 0 // Any member could say as much.
	case removesUs:
		return WeAreRemoved
	case r == handover.Rival:
		return LeadsApart
	case answered:
		return WeAreLeftOut
	}
	return 0
}

// namedDisputes returns the disputes with the names that members have now.
func (ls *leads) namedDisputes() []Dispute {
	all := slices.Clone(ls.disputes)
	for i, d := range all {
		all[i].By = ls.roster.nameOf(d.handover.Signer.ID())
		for _, id := range d.handover.Removed {
			if !ls.secrets.Position.Removed.Has(id) {
				all[i].Removed = append(all[i].Removed, ls.roster.nameOf(id))
			}
		}
	}
	return all
}
