package main

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOurOwnClosingOfAListenerIsNoFault(t *testing.T) {
	t.Parallel()
	var lines strings.Builder
	log := slog.New(readable{slog.NewTextHandler(&lines, nil)})
	log.Error("swarm listener accept error", "err", errors.New("listener closed"))
	assert.Empty(t, lines.String())
	log.Error("swarm listener accept error", "err", errors.New("too many open files"))
	assert.Contains(t, lines.String(), "too many open files")
}
