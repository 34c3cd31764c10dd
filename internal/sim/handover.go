package sim

import (
	"crypto/ed25519"
	"slices"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
)

// handOver plans a handover. In the ledger it is one message, which a member holds once it has followed.
func (r *run) handOver(p posse) error {
	m := r.expect(r.rand.IntN(r.Members), 0)
	lead, lost := p.hosts[m.author], host.Crew(r.clock, r.Members+1, r.Seed)[r.Members]
	for i, h := range p.hosts {
		h.Crew.Lead = handover.Key(lead.Crew.Key.Public().(ed25519.PublicKey)).Pin()
		h.Crew.OnOperation = func(crew.Operation) { r.tally.Cleared(i) }
		onCommit(h, func(mvds.Batch) {
			if h.Member.Keyring().HandedOver() {
				m.hold(i, r.clock.Now())
			}
		})
	}
	m.confirmed = func() bool {
		return !slices.ContainsFunc(lead.Member.Members(), func(s crew.Membership) bool { return !s.Followed && s.Name != lost.Crew.Name })
	}
	r.at(m.sent, func() (err error) {
		lead.Do(func() {
			if r.Workload == Removal {
				err = lead.Member.Remove(lost.Crew.Name)
			} else {
				err = lead.Member.BeginOperation("second")
			}
		})
		return err
	})
	if err := host.Acquaint(append(slices.Clip(p.hosts), lost), nil); err != nil {
		return err
	}
	return p.start()
}
