package node

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
)

// warnings runs inside a step, and returns [Status.Warnings].
func (n *Node) warnings() []string {
	all := n.notices.list()
	for _, p := range n.member.OwnTrackers() {
		if p.ClockLead > 0 {
			all = append(all, clockWarning(p))
		}
	}
	return all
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
