package node

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/posse-mesh/posse/internal/crew"
)

// keyringCopy keeps the identity's file in step with the member's keyring. After a crash
// the file or the store may have the later keyring, and the member starts from whichever does.
type keyringCopy struct {
	writing  sync.Mutex
	revision uint64 // of the keyring in the file
	cutOff   bool   // as the file says
	failure  atomic.Pointer[error]
}

// saveKeyring rewrites the identity's file, if the keyring has changed or the member's being cut off has.
func (n *Node) saveKeyring() error {
	c := &n.keyringCopy
	c.writing.Lock()
	defer c.writing.Unlock()
	var k crew.Keyring
	var cutOff bool
	n.driver.Do(func() { k, cutOff = n.member.Keyring(), n.member.CutOff() })
	if k.Revision <= c.revision && cutOff == c.cutOff {
		return nil
	}
	id, err := n.identity.under(k)
	if err == nil {
		id.CutOff = cutOff
		err = id.write(n.cfg.Dir)
	}
	if err == nil {
		c.revision, c.cutOff = k.Revision, cutOff
	} else {
		err = fmt.Errorf("cannot save the change of the crew's secret in %s, so invites still have the old one: %w", identityFile, err)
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
