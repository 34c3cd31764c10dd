package lora

import (
	"context"
	"errors"
	"time"
)

// savePatience is how long a packet waits for a disk that has not failed yet.
const savePatience = 5 * time.Second

var errSlowSave = errors.New("the disk does not answer")

// saver calls [Config.Save] for a transport that goes on without it. One goroutine at
// a time uses it.
type saver struct {
	save    func(state []byte) error
	pending chan error // not nil while a call is under way
	err     error      // of the latest call
}

// try returns nil if the state is durable. Once a call has failed, it waits for no
// other, until one has succeeded.
func (s *saver) try(ctx context.Context, state []byte) error {
	select {
	case s.err = <-s.pending:
		s.pending = nil
	default:
	}
	if s.pending == nil {
		result := make(chan error, 1)
		go func() { result <- s.save(state) }()
		s.pending = result
	}
	if s.err == nil {
		select {
		case s.err = <-s.pending:
			s.pending = nil
		case <-time.After(savePatience):
			s.err = errSlowSave
		case <-ctx.Done():
			s.err = ctx.Err()
		}
	}
	return s.err
}

// wait returns when no call is under way.
func (s *saver) wait() {
	if s.pending != nil {
		<-s.pending
	}
}
