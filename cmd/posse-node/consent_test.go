//go:build unix

package main

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// asked begins a command on a terminal, and waits for its question.
func (u user) asked(args ...string) (j *job, answer func(string) int) {
	keyboard, terminal, err := pty.Open()
	require.NoError(u, err)
	u.Cleanup(func() { keyboard.Close(); terminal.Close() })
	j = u.begin(terminal, args...)
	u.until(func() bool {
		return strings.Contains(j.err.String(), "[y/N] ") || strings.Contains(j.err.String(), "posse-node")
	})
	require.Contains(u, j.err.String(), "[y/N] ")
	return j, func(typed string) int {
		_, err := io.WriteString(keyboard, typed)
		require.NoError(u, err)
		return j.wait()
	}
}

func TestWhatCannotBeUndoneAsksOnATerminal(t *testing.T) {
	t.Parallel()
	ann := ann(t)
	ann.admit("Bo")
	ann.do("crew", "new", "second")
	ann.do("sos")
	for typed, args := range map[string][]string{
		"n\n": {"crew", "remove", "Bo"}, "\n": {"crew", "new", "third"}, "\x04": {"crew", "forget", "first"},
		"yellow\n": {"crew", "lead", "Bo"}, "no\n": {"crew", "lead", "--follow", "Bo"}, "?\n": {"sos", "--close", "Ann"},
	} {
		j, answer := ann.asked(args...)
		assert.Equal(t, exitFailed, answer(typed), args)
		assert.Contains(t, j.err.String(), "nothing was changed", args)
	}
	j, _ := ann.asked("crew", "remove", "Bo")
	assert.Equal(t, exitFailed, j.stop())
	assert.Regexp(t, `Bo +member +active`, ann.do("crew"))
	assert.Len(t, ask[[]api.Operation](ann, "crew", "operations"), 2)

	j, answer := ann.asked("crew", "remove", "Bo")
	ann.admit("Unseen")
	assert.Equal(t, exitFailed, answer("y\n"))
	assert.Contains(t, j.err.String(), "was not on the list")

	j, answer = ann.asked("crew", "remove", "Bo")
	assert.Contains(t, j.err.String(), "Ann, Unseen")
	assert.Zero(t, answer(" Yes\n"))
	assert.Equal(t, api.Removed, ann.member("Bo").State)

	keyboard, terminal, err := pty.Open()
	require.NoError(t, err)
	defer keyboard.Close()
	defer terminal.Close()
	assert.Zero(t, ann.begin(terminal, "crew", "forget", "first", "--yes").wait())
}
