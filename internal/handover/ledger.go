package handover

import (
	"cmp"
	"slices"
)

// Caps on what one signer can make a ledger keep.
const (
	maxAppointments = 64  // further ones are ignored
	maxHandovers    = 8   // the least advanced goes
	maxParts        = 128 // of one handover; further ones are ignored
)

// Ledger keeps statements, whoever signed them, since an appointment of the signer may yet
// arrive. Its caller has checked the signatures. The zero value is empty.
type Ledger struct {
	appointments []appointment
	handovers    []*Handover // the most advanced first
}

type appointment struct {
	Statement
	of Key
}

// Add takes a statement, and reports whether it says anything new.
func (l *Ledger) Add(s Statement) (news bool) {
	if of, ok := s.Appointee(); ok {
		return l.addAppointment(appointment{s, of})
	}
	h, ok := s.Handover()
	return ok && l.addPart(h)
}

func (l *Ledger) addAppointment(a appointment) bool {
	made := l.Appointees(a.Signer)
	if len(made) >= maxAppointments || slices.Contains(made, a.of) {
		return false
	}
	l.appointments = append(l.appointments, a)
	return true
}

func (l *Ledger) addPart(h *Handover) bool {
	if held, part := l.Find(h.ID), h.Parts[0]; held != nil {
		i, found := slices.BinarySearchFunc(held.Parts, part, func(a, b SignedPart) int { return cmp.Compare(a.First, b.First) })
		if found || len(held.Parts) >= maxParts {
			return false
		}
		held.Parts = slices.Insert(held.Parts, i, part)
		return true
	}
	l.handovers = append(l.handovers, h)
	slices.SortStableFunc(l.handovers, func(a, b *Handover) int { return b.compare(a.Terms) })
	bySigner := 0
	l.handovers = slices.DeleteFunc(l.handovers, func(other *Handover) bool {
		if other.Signer == h.Signer {
			bySigner++
		}
		return other.Signer == h.Signer && bySigner > maxHandovers
	})
	return l.Find(h.ID) != nil
}

// Find returns the handover with an ID, or nil.
func (l *Ledger) Find(id ID) *Handover {
	if i := slices.IndexFunc(l.handovers, func(h *Handover) bool { return h.ID == id }); i >= 0 {
		return l.handovers[i]
	}
	return nil
}

// Appointees lists those whom a member has appointed.
func (l *Ledger) Appointees(by Key) (keys []Key) {
	for _, a := range l.appointments {
		if a.Signer == by {
			keys = append(keys, a.of)
		}
	}
	return keys
}

// Chain returns the fewest appointments that make a member a lead at a position, in order from
// the position's own lead, and whether there are such. None is by or of a removed member.
func (l *Ledger) Chain(p Position, to Key) (chain []Statement, isLead bool) {
	if p.Removed.Has(to.ID()) {
		return nil, false
	}
	chains := map[Pin][]Statement{p.Lead: nil}
	for queue := []Pin{p.Lead}; len(queue) > 0; queue = queue[1:] {
		for _, a := range l.appointments {
			if _, known := chains[a.of.Pin()]; !known && a.Signer.Pin() == queue[0] && !p.Removed.Has(a.Signer.ID()) {
				chains[a.of.Pin()] = append(slices.Clip(chains[queue[0]]), a.Statement)
				queue = append(queue, a.of.Pin())
			}
		}
	}
	chain, isLead = chains[to.Pin()]
	return chain, isLead
}

// Credentials returns the appointments that a node at a position needs in order to follow a
// lead's handover: those that make it a lead, and those that it has made.
func (l *Ledger) Credentials(p Position, lead Key) []Statement {
	all, _ := l.Chain(p, lead)
	for _, a := range l.appointments {
		if a.Signer == lead {
			all = append(all, a.Statement)
		}
	}
	return all
}

// IsLead reports whether a member is a lead at a position.
func (l *Ledger) IsLead(p Position, key Key) bool {
	_, isLead := l.Chain(p, key)
	return isLead
}

// Statements lists what a node or a hub needs in order to reach a position, or to go beyond it:
// the leads' appointments, its own handover, and those that are ahead or rivals. Last come the
// appointments by removed members, which a straggler may need to check the rest.
func (l *Ledger) Statements(p Position) (all []Statement) {
	var byRemoved []Statement
	for _, a := range l.appointments {
		if l.IsLead(p, a.Signer) {
			all = append(all, a.Statement)
		} else if p.Removed.Has(a.Signer.ID()) {
			byRemoved = append(byRemoved, a.Statement)
		}
	}
	for _, h := range slices.Concat(l.Select(p, Current), l.Select(p, Ahead), l.Select(p, Rival)) {
		for _, part := range h.Parts {
			all = append(all, part.Statement)
		}
	}
	return append(all, byRemoved...)
}

// Select lists the handovers that relate to a position in one way, the most advanced first.
func (l *Ledger) Select(p Position, r Relation) []*Handover {
	return slices.DeleteFunc(slices.Clone(l.handovers), func(h *Handover) bool { return l.Relate(p, h) != r })
}

// Clone returns a ledger that can be added to without changing this one.
func (l *Ledger) Clone() *Ledger {
	clone := &Ledger{appointments: slices.Clone(l.appointments)}
	for _, h := range l.handovers {
		copied := *h
		copied.Parts = slices.Clone(h.Parts)
		clone.handovers = append(clone.handovers, &copied)
	}
	return clone
}
