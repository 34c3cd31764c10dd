package storm

import (
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport"
)

// invite returns the keyring that a member's invite gives.
func (n *node) invite() *crew.Keyring {
	k := n.Member.Keyring()
	p := handover.Position{Lead: k.Position.Lead, Handover: k.Position.Handover}
	p.Epoch, p.Topic, p.Operation = k.Position.Epoch, k.Position.Topic, k.Position.Operation
	return &crew.Keyring{Secret: k.Secret, Seed: k.Seed, Origin: k.Origin, Position: p, Invited: k.HandedOver()}
}

// admit starts a new member beside one that is there, with that one's invite or an earlier one.
func (w *world) admit(beside *node) {
	if len(w.newcomers) == 0 || !beside.Up() {
		return
	}
	n := w.newcomers[0]
	w.nodes, w.newcomers = append(w.nodes, n), w.newcomers[1:]
	n.Crew.Keyring = pick(w, beside.invite(), beside.invite(), pick(w, w.invites...))
	w.log("m%d joins beside m%d, with an invite to %v", n.number, beside.number, w.secrets[n.Crew.Keyring.Position.Topic])
	if n.ip, n.Mail = beside.ip, beside.Mail; n.ip {
		n.Publish = func(f transport.Frame) { w.publish(n, f) }
	}
	if beside.modem != nil {
		w.fitRadio(n)
		link(n, beside)
	}
	w.switchOn(n)
}

// copyKeyring does what the daemon does with its identity's file.
func (w *world) copyKeyring(n *node) {
	if k := n.Member.Keyring(); n.copiesKeyring && k.Revision > 0 && w.clock.Now() >= n.fullUntil {
		n.Crew.Keyring = &k
	}
}
