package crew

import (
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
)

// take stores an authentic statement that did not come under our secret, if it is a lead's and
// of use. It returns how a part relates to our position, or Current for an appointment.
func (ls *leads) take(s handover.Statement) handover.Relation {
	p, relation := ls.secrets.Position, handover.Current
	h, isPart := s.Handover()
	if isPart {
		relation = ls.ledger.Relate(p, h)
	}
	switch {
	case !isPart && !ls.ledger.IsLead(p, s.Signer), relation == handover.Past:
		return relation
	case (relation == handover.Split || relation == handover.Untrusted) && !ls.wantsDisputed(h, relation):
		return relation
	}
	ls.roster.addKey(publicKey(s.Signer))
	_ = ls.core.Import(s.In(ls.publisher.group)) // It is held already, or will be given again.
	return relation
}

// wantsDisputed reports whether to store a part whose signer is no lead of ours. We want one as
// evidence, and the one that is ours, in case our owner chooses to follow that signer. So
// whoever has a former secret can add two messages, and no more.
func (ls *leads) wantsDisputed(h *handover.Handover, relation handover.Relation) bool {
	signer, ours := ls.roster.find(publicKey(h.Signer)), ls.roster.self.key.firstShortID()
	if signer == nil || ls.secrets.HandedOver() && !ls.wasLead(h.Signer) {
		return false
	}
	return !slices.ContainsFunc(ls.held(relation), func(held *handover.Handover) bool {
		_, answered := held.PartFor(ours)
		return held.Signer == h.Signer && (answered || !h.Parts[0].Covers(ours))
	})
}

// wasLead reports whether a member was a lead under one of our former secrets.
func (ls *leads) wasLead(key handover.Key) bool {
	return slices.ContainsFunc(ls.secrets.Former, func(f FormerSecret) bool { return ls.ledger.IsLead(f.Position, key) })
}
