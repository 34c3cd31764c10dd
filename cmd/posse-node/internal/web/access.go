package web

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// user is whom a token stands for.
type user struct {
	node.User
	role     api.Role
	id, name string // A watcher has no id, and the owner's name is in the status.
}

type userKey struct{}

// userOf returns the user of a request that has passed [server.private].
func userOf(ctx context.Context) user { return ctx.Value(userKey{}).(user) }

// withToken finds a token's user. How long it takes tells nothing of how near a wrong token was.
func (s *server) withToken(token string) (_ user, ok bool) {
	if token == "" {
		return user{}, false
	}
	is := func(other string) bool { return subtle.ConstantTimeCompare([]byte(token), []byte(other)) == 1 }
	if is(s.Token) {
		return s.owner, true
	}
	for _, t := range s.Node.Trackers() {
		if is(t.PageToken) {
			return user{s.Node.As(t.ID), api.RolePhone, t.ID, t.Name}, true
		}
	}
	for _, w := range s.Watchers.All() {
		if is(w.Token) {
			return user{s.Node.As(""), api.RoleWatcher, "", w.Name}, true
		}
	}
	return user{}, false
}

func (s *server) opens(token string) bool {
	_, ok := s.withToken(token)
	return ok
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

// private lets through only what has a user's token, and comes from no other site.
func (s *server) private(next http.Handler) http.Handler {
	sameSite := http.NewCrossOriginProtection()
	return route(func(w http.ResponseWriter, r *http.Request) error {
		token := bearer(r)
		u, ok := s.withToken(token)
		if !ok {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "this needs the node's token, as a bearer token in the Authorization header")
		}
		if sameSite.Check(r) != nil {
			return refuse(http.StatusForbidden, "another site may not use this node")
		}
		next.ServeHTTP(tokenWriter{w, s, token}, r.WithContext(context.WithValue(r.Context(), userKey{}, u)))
		return nil
	})
}

// tokenWriter fails once its token has been removed, so a stream or an export that is under way ends with its
// next write. It checks each time, since a removal may also come from the crew, to a node restored from a backup.
type tokenWriter struct {
	http.ResponseWriter
	server *server
	token  string
}

func (w tokenWriter) Write(p []byte) (int, error) {
	if !w.server.opens(w.token) {
		return 0, refuse(http.StatusUnauthorized, "this token has been removed")
	}
	return w.ResponseWriter.Write(p)
}

func (w tokenWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// audience is who may use a route, besides the owner.
type audience struct{ phones, watchers bool }

var (
	owner            = audience{}
	ownerAndPhones   = audience{phones: true}
	ownerAndWatchers = audience{watchers: true}
	everyone         = audience{phones: true, watchers: true}
)

func (a audience) allow(next route) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		if u := userOf(r.Context()); u.role == api.RolePhone && !a.phones || u.role == api.RoleWatcher && !a.watchers {
			return u.refuse(r.Pattern)
		}
		return next(w, r)
	}
}

func (u user) refuse(what string) error {
	return refuse(http.StatusForbidden, "a %s's token is not for %s", u.role, what)
}
