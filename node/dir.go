package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The files of a data directory. Any others are left alone.
const (
	identityFile = "identity.json"
	storeFile    = "messages.db"
	tracksFile   = "tracks.db"
	lockFile     = "node.lock"
)

var errNoDir = invalid(errors.New("no data directory is given"))

// claimDir makes a directory private and locks it. The system drops the lock if
// the process dies.
func claimDir(dir string) (*flock.Flock, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if info.Mode()&fs.ModeSticky != 0 {
		return nil, invalid(fmt.Errorf("%s is shared by all users: name a directory inside it", dir))
	}
	if info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(dir, 0o700); err != nil {
			return nil, fmt.Errorf("cannot make the data directory private: %w", err)
		}
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o600))
	if ok, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("%s: %w", dir, ErrLocked)
	}
	return lock, nil
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
