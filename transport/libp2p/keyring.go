package libp2p

import (
	"context"
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// A keyring is the secrets of one call to Rekey. It never changes.
type keyring struct {
	secrets []transport.Secret // the current one first

	term context.Context // ends when another secret is current
	end  context.CancelFunc
}

func newKeyring(secrets ...transport.Secret) *keyring {
	k := &keyring{secrets: secrets}
	k.term, k.end = context.WithCancel(context.Background())
	return k
}

func (k *keyring) current() transport.Secret { return k.secrets[0] }

// key returns the secret that an ID names.
func (k *keyring) key(id transport.SecretID) (key [32]byte, ok bool) {
	if i := slices.IndexFunc(k.secrets, func(s transport.Secret) bool { return s.ID == id }); i >= 0 {
		return k.secrets[i].Key, true
	}
	return key, false
}

// id returns the name of a secret.
func (k *keyring) id(key [32]byte) (transport.SecretID, bool) {
	if i := slices.IndexFunc(k.secrets, func(s transport.Secret) bool { return s.Key == key }); i >= 0 {
		return k.secrets[i].ID, true
	}
	return 0, false
}

// Rekey implements [transport.Rekeyer]. The transport is on the topic of each secret, and
// keeps its connections. [Status.Neighbours] and [Transport.Mail] are of the current one.
// Under a former one it takes only gossip, and that at a limited rate.
func (t *Transport) Rekey(current transport.Secret, former ...transport.Secret) {
	t.rekeying.Lock()
	defer t.rekeying.Unlock()
	old, secrets := t.keys.Load(), append([]transport.Secret{current}, former...)
	if old.current() == current {
		t.keys.Store(&keyring{secrets, old.term, old.end})
	} else {
		t.keys.Store(newKeyring(secrets...))
		old.end()
	}
	t.node.changed.raise()
}
