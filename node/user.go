package node

import (
	"context"
	"fmt"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// User is a node as one of its phones or a watcher uses it. In the docs of its
// methods, "we" is that user: it writes under its own name, and reads the crew's
// texts and its own private ones, of the current operation. A watcher reads only
// the crew's texts, and writes nothing.
type User struct{ user }

// ErrNotAllowed marks, besides [ErrInvalid], what a [User] may not do. A phone changes only
// the markers that it set last, and of the plan only the status of what is assigned to it.
var ErrNotAllowed = crew.ErrNotAllowed

// user has the methods that [Node] and [User] share.
type user struct {
	node *Node
	id   string    // empty for the member
	as   crew.User // only for use inside a step
}

// As returns the user with a [Tracker.ID], or with our member's own ID. Given any other, it returns a watcher.
func (n *Node) As(id string) User {
	u := user{node: n, id: id}
	if n.driver.Do(func() { u.as = n.member.As(id) }); u.as == n.as {
		u = n.user
	}
	return User{u}
}

// within keeps any user but the member from reading back into past operations.
func (u user) within(after Cursor) Cursor {
	if u.as == u.node.as {
		return after
	}
	return max(after, Cursor(u.node.operation().entry.After))
}

// MarkShown tells the writers of some private texts that a phone has shown them. It passes over
// a text that is marked already, and one that is not to this phone.
func (u User) MarkShown(ctx context.Context, ids ...string) error {
	texts := make([]mvds.ID, len(ids))
	for i, id := range ids {
		var ok bool
		if texts[i], ok = parseID(id); !ok {
			return invalid(fmt.Errorf("%.70q is not the id of a text", id))
		}
	}
	return u.node.commit(ctx, func() error {
		for _, id := range texts {
			u.as.MarkShown(id)
		}
		return nil
	})
}
