package node

import "errors"

// Errors to test for with [errors.Is]. Any other error from a method of [Node]
// is its context's, or means that the disk is failing.
var (
	// ErrInvalid marks the caller's mistakes, such as a bad name, a text that is
	// too long or an unknown recipient. Nothing was changed.
	ErrInvalid = errors.New("invalid request")
	// ErrExists means that [Init] found a member in the directory.
	ErrExists = errors.New("there is a member here already")
	// ErrNoMember means that the directory has not been through [Init].
	ErrNoMember = errors.New("there is no member here")
	// ErrLocked means that another node has the directory open.
	ErrLocked = errors.New("another node is using this directory")
	// ErrStopped means that the node's Run has ended, or that it is closed.
	ErrStopped = errors.New("the node has stopped")
)

// mistake is an [ErrInvalid] that keeps its own words.
type mistake struct{ error }

func (m mistake) Unwrap() []error { return []error{m.error, ErrInvalid} }

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return mistake{err}
}
