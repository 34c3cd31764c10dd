//go:build unix

package e2e

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	repository = "../.."
	// release is the commit whose nodes later ones must work with.
	release = "a0c4efe2f4fdedecca17128f92993d00457ee6fb"
)

// buildDir holds the programs while the tests run.
var buildDir string

// current returns the program of the working tree.
func current(t testing.TB) program {
	t.Helper()
	p, err := buildCurrent()
	require.NoError(t, err)
	return p
}

// released returns the program of the release. It skips the test where there
// is no history to build that from, as in a shallow clone.
func released(t testing.TB) program {
	t.Helper()
	if _, err := output(exec.Command("git", "-C", repository, "cat-file", "-e", release)); err != nil {
		t.Skipf("released nodes need git, and commit %.7s in the history: %v", release, err)
	}
	p, err := buildReleased()
	require.NoError(t, err)
	return p
}

var buildCurrent = sync.OnceValues(func() (program, error) {
	// go test reuses an old result unless the test itself has looked at what changed.
	for _, dir := range []string{"beacons", "cmd", "internal", "mvds", "node", "transport", "go.mod"} {
		if err := filepath.WalkDir(filepath.Join(repository, dir), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	return build(repository, "posse-node")
})

var buildReleased = sync.OnceValues(func() (program, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	// Go compiles a package anew in each directory, so the source stays in one.
	source := filepath.Join(cache, "posse-e2e", release)
	if _, err := os.Stat(source); err != nil {
		if err := unpackRelease(source); err != nil {
			return "", err
		}
	}
	return build(source, "posse-node-released")
})

// unpackRelease makes a directory with all of the release's source, or none.
func unpackRelease(dir string) error {
	archive, err := output(exec.Command("git", "-C", repository, "archive", "--format=zip", release))
	if err != nil {
		return err
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	partial := fmt.Sprint(dir, ".", os.Getpid())
	defer os.RemoveAll(partial)
	if err := os.CopyFS(partial, files); err != nil {
		return err
	}
	if err := os.Rename(partial, dir); !errors.Is(err, fs.ErrExist) { // Another run may have come first.
		return err
	}
	return nil
}

func build(source, name string) (program, error) {
	binary := filepath.Join(buildDir, name)
	cmd := exec.Command("go", "build", "-C", source, "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/posse-node")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as it is released, even under the race detector
	_, err := output(cmd)
	return program(binary), err
}

// output runs a command. Its error holds what the command wrote to standard error.
func output(cmd *exec.Cmd) ([]byte, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", cmd, err, &complaint)
	}
	return out, err
}
