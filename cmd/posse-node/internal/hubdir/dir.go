// Package hubdir knows a hub's files in a data directory, which a member may share.
package hubdir

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	settingsFile = "hub.toml"
	keyFile      = "hub.key"
	lockFile     = "hub.lock" // held while a hub runs
	recordFile   = "hub.json" // see [record]
	mailDir      = "mail"
	handoversDir = "handovers"
)

// Dir is a data directory, as a hub sees it.
type Dir string

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

// Settings returns the path of the operator's settings.
func (d Dir) Settings() string { return d.path(settingsFile) }

// Mail returns the path of the mail's own directory.
func (d Dir) Mail() string { return d.path(mailDir) }

// Handovers returns the directory that says how far the hub has followed each crew.
func (d Dir) Handovers() string { return d.path(handoversDir) }

// Exists reports whether a hub has run in d, or has been set up to.
func (d Dir) Exists() bool {
	_, noKey := os.Lstat(d.path(keyFile))
	_, noSettings := os.Lstat(d.Settings())
	return noKey == nil || noSettings == nil
}

// Claim makes d if need be, and keeps other hubs out of it until the claim is closed
// or the process ends.
func (d Dir) Claim(ctx context.Context) (io.Closer, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	// A command that looks for a hub holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(d.path(lockFile))
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("another hub is running on %s", d)
	}
	return lock, err
}

func (d Dir) claimed() (bool, error) {
	lock := flock.New(d.path(lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free, err
}

// Key returns the hub's identity, and makes one if there is none. Only the holder
// of the claim may call it.
func (d Dir) Key() (ed25519.PrivateKey, error) {
	key, err := d.ReadKey()
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return ed25519.NewKeyFromSeed(seed), writeDurably(d.path(keyFile), seed)
}

// ReadKey returns the hub's identity, or [fs.ErrNotExist].
func (d Dir) ReadKey() (ed25519.PrivateKey, error) {
	seed, err := os.ReadFile(d.path(keyFile))
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is damaged; restore it, or delete it to give the hub a new address", d.path(keyFile))
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// writeDurably makes a private file that a power cut leaves whole or as it was.
func writeDurably(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
