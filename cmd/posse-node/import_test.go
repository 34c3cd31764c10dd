//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// wells is a table of more markers than a radio carries quickly.
func wells(degreesEast int) string {
	rows := "name,lat,lon\n"
	for i := range 40 {
		rows += fmt.Sprintf("Well %d,46.%02d,%d\n", i, i, degreesEast)
	}
	return rows
}

func TestALargeImportSaysItsTimeByRadioFirst(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	file := u.write("wells.csv", wells(7))
	j, answer := u.asked("import", file)
	assert.Regexp(t, `^By radio alone, .* minutes .*\nImport 40 new markers\? `, j.err.String())
	assert.Equal(t, exitFailed, answer("n\n"))
	assert.NotContains(t, u.do("export"), "Well")

	_, answer = u.asked("import", file)
	assert.Zero(t, answer("y\n"))
	assert.Equal(t, "wells: nothing new", u.do("import", file))

	u.run()
	got := ask[api.Imported](u, "import", u.write("more.csv", wells(8)))
	assert.Equal(t, 40, got.Markers, "a script is not asked")
	assert.NotNil(t, got.Warning)
}

func TestImportReadsAPipe(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	pipe := filepath.Join(t.TempDir(), "piped")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	written := make(chan error, 1)
	go func() { written <- os.WriteFile(pipe, []byte(walk), 0o600) }()
	assert.Equal(t, "piped: 2 points, 2 new", u.do("import", pipe))
	require.NoError(t, <-written)
}
