package node

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// warnings runs inside a step, and returns [Status.Warnings].
func (n *Node) warnings(stats mvds.Stats) []string {
	all := n.notices.list()
	if stats.Damaged > 0 {
		all = append(all, damageWarning(stats.Damaged))
	}
	if stats.Unreadable > 0 {
		all = append(all, fmt.Sprintf("the disk has failed %d times to read a message from %s, which has then not been sent: "+
			"it may be wearing out", stats.Unreadable, storeFile))
	}
	for _, p := range n.member.OwnTrackers() {
		if p.ClockLead > 0 {
			all = append(all, clockWarning(p))
		}
	}
	return all
}

func damageWarning(count int) string {
	return fmt.Sprintf("damaged messages in %s: %d. They are not shown, and any member who holds them will replace them; "+
		"the disk may be wearing out", storeFile, count)
}

func clockWarning(p crew.Person) string {
	return fmt.Sprintf("the clock of the phone %q is %s ahead of this node's: set whichever is wrong",
		p.Name, strings.TrimSuffix(p.ClockLead.Round(time.Minute).String(), "0s"))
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
