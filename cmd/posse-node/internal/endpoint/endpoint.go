// Package endpoint lets commands find the node or the hub that runs on a data directory.
//
// Each leaves its address and its token there, and holds a lock for as long
// as it listens. The system drops the lock however the node ends, so an address
// left by a killed one is never trusted with the token.
package endpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Service is one of the things that can run on a directory.
type Service struct{ name, tokenFile, addrFile, lockFile string }

// The services.
var (
	Node = Service{"node", "token", "api.addr", "api.lock"}
	Hub  = Service{"hub", "hub-api.token", "hub-api.addr", "hub-api.lock"}
)

// ErrStopped means that the service does not run on the directory.
var ErrStopped = errors.New("no node is running")

// Token returns the directory's API token, and makes one if there is none. It
// outlasts the service, so that a page's bookmark does too. Only the holder of the
// directory may call it.
func (s Service) Token(dir string) (string, error) {
	token, err := read(dir, s.tokenFile)
	if token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token = rand.Text()
	return token, write(dir, s.tokenFile, token)
}

// Publish announces that the holder of the directory listens at addr. Call
// withdraw before closing the listener.
func (s Service) Publish(dir, addr string) (withdraw func() error, err error) {
	if err := write(dir, s.addrFile, addr); err != nil {
		return nil, err
	}
	// This waits only for commands that are looking, which take an instant.
	lock := flock.New(filepath.Join(dir, s.lockFile))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() error { return errors.Join(lock.Unlock(), os.Remove(filepath.Join(dir, s.addrFile))) }, nil
}

// Endpoint is the way to a running service.
type Endpoint struct {
	// URL has no path.
	URL   string
	Token string
	// Client connects only while that service runs.
	Client *http.Client
}

// Find returns the way to the service on dir, or [ErrStopped].
func (s Service) Find(dir string) (Endpoint, error) {
	addr, err := s.liveAddr(dir)
	if err != nil {
		return Endpoint{}, err
	}
	token, err := read(dir, s.tokenFile)
	if err != nil {
		return Endpoint{}, err
	}
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		conn, dialErr := new(net.Dialer).DialContext(ctx, network, addr)
		// If the service still has the port now, it is the service that answered.
		now, err := s.liveAddr(dir)
		if err == nil && now != addr {
			err = fmt.Errorf("the %s has restarted", s.name)
		}
		if err == nil {
			return conn, dialErr
		}
		if dialErr == nil {
			conn.Close()
		}
		return nil, err
	}
	client := &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	return Endpoint{URL: "http://" + addr, Token: token, Client: client}, nil
}

func (s Service) liveAddr(dir string) (string, error) {
	lock := flock.New(filepath.Join(dir, s.lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	defer lock.Close()
	if free || errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w on %s", ErrStopped, dir)
	} else if err != nil {
		return "", err
	}
	return read(dir, s.addrFile)
}

func read(dir, name string) (string, error) {
	path := filepath.Join(dir, name)
	if target, err := os.Readlink(path); err == nil && strings.HasPrefix(target, linkPrefix) {
		return strings.TrimPrefix(target, linkPrefix), nil
	}
	text, err := os.ReadFile(path)
	return strings.TrimSpace(string(text)), err
}

// linkPrefix starts the target of a symbolic link that stands for a file.
const linkPrefix = "line:"

// write makes a file of one line. On a full disk it makes a link with the line as its
// target, which takes no room, so that commands can still raise an SOS.
func write(dir, name, line string) error {
	path := filepath.Join(dir, name)
	_ = os.Remove(path) // It may be such a link. If it stays, writing says why.
	err := os.WriteFile(path, []byte(line+"\n"), 0o600)
	if err != nil && os.Remove(path) == nil && os.Symlink(linkPrefix+line, path) == nil {
		return nil
	}
	return err
}
