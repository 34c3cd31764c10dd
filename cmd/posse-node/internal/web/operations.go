package web

import (
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// Operations lists those that a node has, oldest first. The node need not be running.
func Operations(n *node.Node) []api.Operation {
	return each(n.Operations(), func(o node.Operation) api.Operation { return api.Operation{Name: o.Name, Current: o.Current} })
}

func (s *server) getOperations(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, Operations(s.Node))
}

func (s *server) forgetOperation(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Node.ForgetOperation(r.Context(), r.URL.Query().Get("name")))
}

// inOperation makes a route that reads the operation named in its query, or else the current one.
func (s *server) inOperation(read func(*node.Node, http.ResponseWriter, *http.Request) error) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		name := r.URL.Query().Get("operation")
		if u := userOf(r.Context()); u.role != api.RoleOwner && name != "" {
			if name != s.Node.Status().Operation {
				return u.refuse("past operations")
			}
			name = ""
		}
		return s.Node.ReadOperation(name, func(n *node.Node) error { return read(n, w, r) })
	}
}
