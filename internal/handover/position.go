package handover

// Position is the secret that a node or a hub is under, and whom it trusts there.
type Position struct {
	// Lead is trusted, and so is whoever it appoints, directly or through other leads.
	Lead Pin
	// Handover gave the secret, and Issuer signed it. Both are zero for a crew's first.
	Handover ID
	Issuer   MemberID
	Terms
}

// Partial reports whether the position came from an invite, and its handover has yet to
// arrive. Of its terms, only the Epoch, the Topic and the Operation are known.
func (p Position) Partial() bool { return p.Handover != ID{} && p.Issuer == MemberID{} }

// Relation is what a handover means to a node at some position.
type Relation uint8

// The relations.
const (
	// Past handovers remove nobody and begin nothing that the position does not.
	Past Relation = iota
	// Current is the handover that gave the position its secret.
	Current
	// Ahead ones are to be followed. They keep every removal of the position's.
	Ahead
	// Rival ones were made apart from the position's. A lead must issue a third that joins the two.
	Rival
	// Split ones are by a removed lead, and remove someone who stays here. Neither side follows the other.
	Split
	// Untrusted ones would be ahead or rivals, if their signer were known to be a lead, and
	// the appointments that it made before had arrived.
	Untrusted
)

// Relate says what a handover means at a position. No removal is ever undone, and every step
// ahead is forward in one total order, so no node goes round in a circle.
func (l *Ledger) Relate(p Position, h *Handover) Relation {
	removesMore, keepsRemovals := !p.Removed.HasAll(h.Removed), h.Removed.HasAll(p.Removed)
	operation := h.Operation.Compare(p.Operation)
	switch {
	case h.ID == p.Handover:
		return Current
	case p.Partial() && h.Epoch <= p.Epoch:
		return Past
	case p.Removed.Has(h.Signer.ID()) && removesMore:
		return Split
	case p.Removed.Has(h.Signer.ID()), h.Removed.Has(h.Signer.ID()):
		return Past
	case !removesMore && operation <= 0 && h.compare(p.Terms) <= 0:
		return Past
	case !l.IsLead(p, h.Signer), len(l.Appointees(h.Signer)) < int(h.Appointed):
		return Untrusted
	case keepsRemovals && (operation >= 0 || h.Removed.Has(p.Issuer)):
		// An operation that a removed lead began apart is given up, since no lead here would join it.
		return Ahead
	}
	return Rival
}

// Join returns the least terms that a lead's next handover must have to be ahead of its
// position, and of every handover that it holds and that does not remove it. They lack a
// topic and a name. from is the handover whose operation they take, or nil for the position's.
// The ledger must already hold the lead's appointments of the other leads, since the terms count them.
func (l *Ledger) Join(p Position, lead Key) (terms Terms, from *Handover) {
	terms = Terms{Epoch: p.Epoch + 1, Operation: p.Operation, Removed: p.Removed, Appointed: uint8(len(l.Appointees(lead)))}
	for _, h := range append(l.Select(p, Ahead), l.Select(p, Rival)...) {
		if h.Removed.Has(lead.ID()) {
			continue
		}
		terms.Epoch, terms.Removed = max(terms.Epoch, h.Epoch+1), terms.Removed.With(h.Removed...)
		if h.Operation.Compare(terms.Operation) > 0 {
			terms.Operation, from = h.Operation, h
		}
	}
	return terms, from
}

// MustJoin reports whether a member is a lead who should now issue a handover that joins rivals.
// It does not if it has been removed, or if some handover that it holds is ahead already.
func (l *Ledger) MustJoin(p Position, member Key) bool {
	rivals := l.Select(p, Rival)
	for _, h := range rivals {
		if h.Removed.Has(member.ID()) {
			return false
		}
	}
	return len(rivals) > 0 && !p.Partial() && l.IsLead(p, member) && len(l.Select(p, Ahead)) == 0
}
