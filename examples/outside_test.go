package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/posse-mesh/posse/node" // so that all that the examples need is in the module cache
)

const module = "github.com/posse-mesh/posse"

// positionsAlone is the least program that uses both packages.
const positionsAlone = `package main

import (
	_ "` + module + `/beacons"
	_ "` + module + `/mvds"
)

func main() {}
`

// outside makes a module outside the checkout with a copy of each example, and returns
// a function that runs the go command in it.
func outside(t *testing.T) (goCommand func(args ...string) string) {
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	dir := t.TempDir()
	write := func(name string, data []byte, err error) {
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	for _, name := range []string{"sensors/main.go", "serial/main.go", "payload/main.go"} {
		source, err := os.ReadFile(name)
		write(name, source, err)
	}
	write("positions/main.go", []byte(positionsAlone), nil)
	// These stand for what go mod tidy would write, which needs a network.
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile("../" + name)
		write(name, data, err)
	}

	goCommand = func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=-buildvcs=false", "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	goCommand("mod", "edit", "-module=example.com/outside", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)
	return goCommand
}

func TestAModuleOutsideTheCheckout(t *testing.T) {
	goCommand := outside(t)
	goCommand("build", "-o", t.TempDir(), "./...")

	for program, whole := range map[string]bool{"positions": false, "sensors": false, "serial": false, "payload": true} {
		linked := goCommand("list", "-deps", "./"+program)
		assert.Equal(t, whole, strings.Contains(linked, "libp2p"), "%s links libp2p", program)
		assert.Equal(t, whole, strings.Contains(linked, "sqlite"), "%s links SQLite", program)
	}
}
