// Package endpoint lets commands find the node that runs on a data directory.
//
// The node leaves its address and its token there, and holds a lock for as long
// as it listens. The system drops the lock however the node ends, so an address
// left by a killed node is never trusted with the token.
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

const (
	tokenFile = "token"
	addrFile  = "api.addr"
	lockFile  = "api.lock"
)

// ErrStopped means that no node runs on the directory.
var ErrStopped = errors.New("no node is running")

// Token returns the directory's API token, and makes one if there is none. It
// outlasts the node, so that a page's bookmark does too. Only the holder of the
// directory may call it.
func Token(dir string) (string, error) {
	token, err := read(dir, tokenFile)
	if token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token = rand.Text()
	return token, write(dir, tokenFile, token)
}

// Publish announces that the holder of the directory listens at addr. Call
// withdraw before closing the listener.
func Publish(dir, addr string) (withdraw func() error, err error) {
	if err := write(dir, addrFile, addr); err != nil {
		return nil, err
	}
	// This waits only for commands that are looking, which take an instant.
	lock := flock.New(filepath.Join(dir, lockFile))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() error { return errors.Join(lock.Unlock(), os.Remove(filepath.Join(dir, addrFile))) }, nil
}

// Endpoint is the way to a running node.
type Endpoint struct {
	// URL has no path.
	URL   string
	Token string
	// Client connects only while that node runs.
	Client *http.Client
}

// Find returns the way to the node on dir, or [ErrStopped].
func Find(dir string) (Endpoint, error) {
	addr, err := liveAddr(dir)
	if err != nil {
		return Endpoint{}, err
	}
	token, err := read(dir, tokenFile)
	if err != nil {
		return Endpoint{}, err
	}
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		conn, dialErr := new(net.Dialer).DialContext(ctx, network, addr)
		// If the node still has the port now, it is the node that answered.
		now, err := liveAddr(dir)
		if err == nil && now != addr {
			err = errors.New("the node has restarted")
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

func liveAddr(dir string) (string, error) {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	defer lock.Close()
	if free || errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w on %s", ErrStopped, dir)
	} else if err != nil {
		return "", err
	}
	return read(dir, addrFile)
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
