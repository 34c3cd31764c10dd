package node

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/wholefile"
)

// An identity is at the first version until the crew's secret changes. A release that knows nothing of
// handovers refuses the second, and so never sends under an old secret, which a removed member has.
const firstIdentityVersion, identityVersion = 1, 2

// identity is who a member is, and in which crew. It holds a copy of the keyring, so that the
// member outlives the loss of its store, and so that [ReadInvite] needs no store.
type identity struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Seed    []byte `json:"key"`
	Code    string `json:"invite"`
	Saved   []byte `json:"keyring,omitempty"`
	CutOff  bool   `json:"cut_off,omitempty"` // [Status.NeedsInvite]

	invite  Invite
	keyring crew.Keyring
}

func (id identity) key() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(id.Seed) }

// under returns the identity with another keyring.
func (id identity) under(k crew.Keyring) (_ identity, err error) {
	id.keyring, id.Saved, id.invite = k, k.Bytes(), id.invite.under(k)
	if k.HandedOver() {
		id.Version = identityVersion
	}
	id.Code, err = id.invite.Code()
	return id, err
}

// write needs the directory to be locked.
func (id identity) write(dir string) error {
	data, err := json.MarshalIndent(id, "", "\t")
	if err != nil {
		return err
	}
	return wholefile.Write(filepath.Join(dir, identityFile), append(data, '\n'))
}

// Init makes a member in dir, which it creates if need be and makes private to
// the user. The member joins the crew of the invite's code or, if that is empty,
// starts a new crew, and is its first lead. Init needs no network, and fails with [ErrExists] rather
// than overwrite a member.
func Init(dir, name, invite string) error {
	if dir == "" {
		return errNoDir
	}
	id, err := newIdentity(name, invite)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := claimDir(dir)
	if err == nil {
		defer lock.Close()
	}
	switch {
	case exists(dir, identityFile):
		return fmt.Errorf("%s: %w", dir, ErrExists)
	case err != nil:
		return err
	case exists(dir, storeFile):
		return fmt.Errorf("%s has a member's %s but not its %s: put that back, or use another directory", dir, storeFile, identityFile)
	}
	return id.write(dir)
}

func newIdentity(name, code string) (id identity, err error) {
	id = identity{Version: firstIdentityVersion, Seed: make([]byte, ed25519.SeedSize)}
	rand.Read(id.Seed)
	if id.Name, err = crew.CleanName(name); err != nil {
		return id, invalid(err)
	}
	if code == "" {
		rand.Read(id.invite.secret[:])
		id.invite.lead = handover.Key(id.key().Public().(ed25519.PublicKey)).Pin()
	} else if id.invite, err = ParseInvite(code); err != nil {
		return id, err
	}
	id.Code, err = id.invite.Code()
	return id, err
}

// ReadInvite returns an invite to the crew of the member in dir, whether or not
// a node has the directory open. It fails with [ErrNoMember] if there is none.
func ReadInvite(dir string) (Invite, error) {
	id, err := readIdentity(dir)
	id.invite.stale = id.CutOff
	return id.invite, err
}

func readIdentity(dir string) (identity, error) {
	if dir == "" {
		return identity{}, errNoDir
	}
	path := filepath.Join(dir, identityFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return identity{}, fmt.Errorf("%s: %w", dir, ErrNoMember)
	} else if err != nil {
		return identity{}, err
	}
	id, err := parseIdentity(data)
	if err != nil {
		return identity{}, fmt.Errorf("%s: %w", path, err)
	}
	return id, nil
}

func parseIdentity(data []byte) (id identity, err error) {
	// Unmarshal carries on past a field of the wrong type, as a newer file may have.
	err = json.Unmarshal(data, &id)
	switch {
	case id.Version > identityVersion:
		return id, fmt.Errorf("it is from a newer version of posse (format %d, and this one reads %d): upgrade", id.Version, identityVersion)
	case err != nil:
	case id.Version < firstIdentityVersion || len(id.Seed) != ed25519.SeedSize:
		err = errors.New("it lacks a version or a key")
	default:
		if id.Name, err = crew.CleanName(id.Name); err == nil {
			id.invite, err = ParseInvite(id.Code)
		}
		if id.keyring = id.invite.keyring(); err == nil && id.Saved != nil {
			id.keyring, err = crew.ParseKeyring(id.Saved)
		}
	}
	if err != nil {
		return id, fmt.Errorf("it is damaged: %s", err.Error()) // Not the caller's mistake.
	}
	return id, nil
}
