package node

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/transport"
)

// keyringCopy keeps the identity's file in step with the member's keyring. Either may be
// the later after a crash, and the member then goes by that.
type keyringCopy struct {
	writing  sync.Mutex
	revision uint64 // of the keyring in the file
	failure  atomic.Pointer[error]
}

// saveKeyring rewrites the identity's file, if the keyring has changed.
func (n *Node) saveKeyring() error {
	c := &n.keyringCopy
	c.writing.Lock()
	defer c.writing.Unlock()
	var k crew.Keyring
	if n.driver.Do(func() { k = n.member.Keyring() }); k.Revision <= c.revision {
		return nil
	}
	id, err := n.identity.under(k)
	if err == nil {
		err = id.write(n.cfg.Dir)
	}
	if err == nil {
		c.revision = k.Revision
	} else {
		err = fmt.Errorf("cannot save the crew's new secret in %s, so invites still have the old one: %w", identityFile, err)
	}
	c.failure.Store(&err)
	return err
}

func (c *keyringCopy) err() error {
	if err := c.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// rekey is [crew.Config.OnSecrets].
func (n *Node) rekey(current transport.Secret, former ...transport.Secret) {
	if n.ip != nil {
		n.ip.Rekey(current, former...)
	}
	if n.radio != nil {
		n.radio.Rekey(current, former...)
	}
	for _, l := range n.own {
		l.Rekey(current, former...)
	}
}
