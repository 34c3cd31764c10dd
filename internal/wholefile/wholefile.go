// Package wholefile replaces a small file atomically and durably.
package wholefile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Write writes a private file so that a crash leaves all of it or none.
// Nobody else may write the same path meanwhile.
func Write(path string, data []byte) error {
	draft := path + ".new"
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	if _, err := f.Write(data); err != nil {
		f.Close()
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil || runtime.GOOS == "windows" { // It cannot sync a directory.
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
