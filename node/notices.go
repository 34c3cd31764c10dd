package node

import (
	"log/slog"
	"slices"
	"sync"
)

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
