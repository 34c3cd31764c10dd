package node

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"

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
	return all
}

func damageWarning(count int) string {
	return fmt.Sprintf("There are damaged messages in %s: %d. They are not shown, and any member who holds them will replace them. "+
		"The disk may be wearing out.", storeFile, count)
}

func clockWarning(p crew.Person) string {
	return fmt.Sprintf("The clock of the phone %q is %.0f min ahead of this node's. Set whichever is wrong.", p.Name, p.ClockLead.Minutes())
}

// notices keeps the warnings that stand until the node is closed.
type notices struct {
	logger *slog.Logger

	mu        sync.Mutex
	sentences []string
}

// add logs and keeps a warning, unless it has been given already.
func (n *notices) add(sentence string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.sentences, sentence) {
		n.sentences = append(n.sentences, sentence)
		n.logger.Warn(sentence)
	}
}

func (n *notices) list() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.sentences)
}
