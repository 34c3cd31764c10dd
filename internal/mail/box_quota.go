package mail

import (
	"errors"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// trimStep is how much one Trim evicts. Even a full disk may have room for so small a commit.
const trimStep = 32 << 10

var errRaised = errors.New("mail: the quota has been raised, so members are to begin again")

// SetQuota changes the quota. If that makes room for what has been evicted, the log
// disowns the marks that it has given out. Members then list it afresh, as they would
// one that was restored, and bring what it lacks.
func (b *Box) SetQuota(quota int64) error {
	if b.quota = quota; b.head.Floor == 0 || quota <= b.head.FullAt {
		return nil
	}
	b.epoch++
	err := b.update(func(e *edit) error {
		e.head = Head{Epochs: []wire.Mark{e.head.mark()}, Bytes: e.head.Bytes}
		return nil
	})
	if err != nil {
		return err
	}
	for _, c := range b.conversations {
		c.greeted = false // No reply may slip it the new mark.
		c.peer.Fail(errRaised)
	}
	return nil
}

// Over reports whether the log is over its quota.
func (b *Box) Over() bool { return b.head.Bytes > b.quota }

// Trim evicts a little of a log that is over its quota.
func (b *Box) Trim() error {
	before := b.head.Bytes
	err := b.update(func(e *edit) error { return e.evictTo(max(before-trimStep, b.quota)) })
	if err == nil && b.Over() && b.head.Bytes == before {
		return wire.ErrMalformed // The head counts items that are not there.
	}
	return err
}
