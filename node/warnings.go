package node

import (
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// warnings runs inside a step, and returns [Status.Warnings].
func (n *Node) warnings(stats mvds.Stats) []string {
	all := append(n.disputeWarnings(), n.notices.list()...)
	if stats.Damaged > 0 {
		all = append(all, damageWarning(stats.Damaged))
	}
	if stats.Unreadable > 0 {
		all = append(all, fmt.Sprintf("The disk has failed %d times to read a message from %s, which has then not been sent. "+
			"It may be wearing out.", stats.Unreadable, storeFile))
	}
	for _, p := range n.member.OwnTrackers() {
		if p.ClockLead > 0 {
			all = append(all, clockWarning(p))
		}
	}
	return append(all, n.guestWarnings()...)
}

func damageWarning(count int) string {
	return fmt.Sprintf("There are damaged messages in %s: %d. They are not shown, and any member who holds them will replace them. "+
		"The disk may be wearing out.", storeFile, count)
}

func clockWarning(p crew.Person) string {
	return fmt.Sprintf("The clock of the phone %q is %.0f min ahead of this node's. Set whichever is wrong.", p.Name, p.ClockLead.Minutes())
}

// disputeWarnings runs inside a step.
func (n *Node) disputeWarnings() (all []string) {
	for _, d := range n.member.Disputes() {
		all = append(all, disputeWarning(d))
	}
	return all
}

// disputeWarning returns a sentence for a person, about a handover that we do not follow.
func disputeWarning(d crew.Dispute) string {
	var quoted []string
	for _, name := range d.Removed {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	removed := strings.Join(quoted, " and ")
	switch d.Kind {
	case crew.WeAreRemoved:
		return fmt.Sprintf("%q has removed this node from the crew, which no longer hears it. To come back, ask for a new invite, and start a new directory with it.", d.By)
	case crew.WeAreLeftOut:
		return fmt.Sprintf("%q has changed the crew's secret, so this node's invite is out of date and the crew does not hear it. "+
			"Ask for a new invite, and start a new directory with it.", d.By)
	case crew.SignerUnknown:
		return fmt.Sprintf("%q has changed the crew's secret, and is not a lead that this node follows. If that member leads your crew, follow it.", d.By)
	case crew.LeadsApart:
		return fmt.Sprintf("%q has changed the crew's secret apart from us. The crew is in two parts until a lead who is in reach has heard both.", d.By)
	}
	return fmt.Sprintf("The crew has split. %q, whom our side has removed, has removed %s, and those who follow it do not hear us. "+
		"Each node's owner can choose which lead to follow.", d.By, removed)
}

// guestWarnings runs inside a step.
func (n *Node) guestWarnings() (warnings []string) {
	if callers := n.member.WaitingCallers(); len(callers) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s called for help, and the crew is not told until this node's owner admits them.", strings.Join(callers[:min(len(callers), 3)], ", ")))
	}
	if held := n.member.HeldBack(); held > 0 {
		warnings = append(warnings, fmt.Sprintf("Guests send more than their share of airtime, and %d of their texts and markers wait here. Ask them to write less, or ignore one who floods.", held))
	}
	return warnings
}
