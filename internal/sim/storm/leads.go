package storm

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
)

// isLed reports whether a seed's crew has a lead, and so handovers.
func isLed(seed uint64) bool { return seed%2 == 0 }

func (n *node) key() handover.Key { return handover.Key(n.Crew.Key.Public().(ed25519.PublicKey)) }

// planLeads schedules what leads do. Most crews first meet in fair weather, and appoint some.
func (w *world) planLeads() {
	founder, foul, meeting := w.nodes[0], w.weather, pick(w, 0, 6*time.Minute, 6*time.Minute, 6*time.Minute)
	w.weather = weather{cut: foul.cut}
	w.invites = append(w.invites, founder.invite())
	for range 3 {
		w.clock.After(meeting/3+w.upTo(meeting/3), func() { w.appoint(founder) })
	}
	w.clock.After(meeting, func() {
		w.weather = foul
		w.often(pick(w, 2*time.Minute, 3*time.Minute, 4*time.Minute), w.lead)
	})
}

// lead has someone do something about the crew itself. A lead that has been removed goes on as one.
func (w *world) lead() {
	leads := w.leads()
	if len(leads) == 0 {
		return
	}
	switch n, anyone := pick(w, leads...), pick(w, w.nodes...); w.rand.IntN(10) {
	case 0:
		w.appoint(n)
	case 1, 2, 3:
		w.handOver(n, pick(w, nil, anyone))
	case 4, 5, 6:
		w.rival(n, pick(w, leads...))
	case 7:
		w.closeCall(n)
	case 8:
		name := pick(w, w.nodes...).Crew.Name
		w.try(anyone, "marks "+name+" away", func() error { return anyone.Member.MarkAway(name) })
	default:
		w.admit(anyone)
	}
}

// leads lists those who are up, and take themselves for leads.
func (w *world) leads() []*node {
	return slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return !n.Up() || !n.Member.Members()[0].Lead })
}

func (w *world) appoint(n *node) {
	name := pick(w, w.nodes...).Crew.Name
	w.try(n, "appoints "+name, func() error { return n.Member.Appoint(name) })
}

// handOver removes a member or, given none, begins an operation. Some texts are written while it is saved.
func (w *world) handOver(n, other *node) {
	w.invites = append(w.invites, n.invite())
	w.written++
	deed, name, do := "begins ", fmt.Sprint("week ", w.written), n.Member.BeginOperation
	var removed handover.Removed
	if other != nil {
		deed, name, do, removed = "removes ", other.Crew.Name, n.Member.Remove, removed.With(other.key().ID())
	}
	w.try(n, deed+name, func() error {
		err := do(name)
		if err == nil {
			n.staged.handovers = append(n.staged.handovers, removed)
		}
		return err
	})
	for range pick(w, 0, 3) {
		w.clock.After(w.upTo(3*w.weather.diskTime), func() {
			if n.Up() {
				w.send(n, pick(w, nil, pick(w, w.nodes...)))
			}
		})
	}
}

// rival parts two leads, and has each hand over.
func (w *world) rival(a, b *node) {
	if a == b {
		w.appoint(a)
		return
	}
	side := w.drawSides()
	side[b.number] = !side[a.number]
	w.partition(side)
	w.handOver(a, pick(w, w.nodes...))
	w.handOver(b, pick(w, nil, pick(w, w.nodes...)))
}

// closing is a lead's word that a call is over.
type closing struct {
	by    *node
	words string
}

func (w *world) closeCall(n *node) {
	callers := slices.DeleteFunc(n.Member.People(), func(p crew.Person) bool { return p.SOS == nil })
	if len(callers) == 0 {
		return
	}
	p := pick(w, callers...)
	w.try(n, "closes "+p.SOS.Text, func() error {
		err := n.Member.CloseSOS(p.ID, "found")
		if err == nil {
			n.staged.closings = append(n.staged.closings, closing{n, p.SOS.Text})
		}
		return err
	})
}
