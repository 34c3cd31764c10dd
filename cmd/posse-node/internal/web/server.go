// Package web serves a node over HTTP: the page, the API under /api/v1, and the
// addresses to which phones report.
//
// The token is taken from the Authorization header, and no cookie is ever set.
// So a browser has nothing that it would send for another site, or for another
// port of this host, and a name rebound to our address is just a stranger.
package web

import (
	"net"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/phone"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/watchers"
	"github.com/posse-mesh/posse/node"
)

// Config describes a server. The fields after Watchers may be nil.
type Config struct {
	Node *node.Node
	// Token is the owner's, and opens everything. An empty one opens nothing.
	Token string
	// Addr is where the server listens.
	Addr net.Addr
	// Watchers are the read-only links.
	Watchers *watchers.List

	HTTPS *HTTPS
	Tiles *Tiles
	GPS   func() gps.Status
	// CoT and CalTopo say why the feed for each is failing, or return nil.
	CoT, CalTopo func() error
	Metrics      http.Handler
	// GuestLinks makes those of the guests' invite, and TAK is where TAK clients connect.
	GuestLinks func() api.GuestLinks
	TAK        net.Addr
}

type server struct {
	Config
	owner user
}

func newServer(cfg Config) *server {
	id := cfg.Node.Who()[0].ID
	return &server{Config: cfg, owner: user{User: cfg.Node.As(id), role: api.RoleOwner, id: id}}
}

// New returns the handler for everything. It sets its own deadlines, so its
// [http.Server] needs only a ReadHeaderTimeout. Streams end with their
// request's context.
func New(cfg Config) http.Handler {
	s := newServer(cfg)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.index)
	mux.HandleFunc("GET /page/{file...}", asset)
	mux.Handle(api.Prefix+"/", s.private(http.StripPrefix(api.Prefix, s.apiHandler())))
	mux.Handle("/t/", phone.Handler(trackers{cfg.Node}))
	if cfg.Metrics != nil {
		mux.Handle("GET /metrics", s.private(owner.allow(s.getMetrics)))
	}
	return withHeaders(withDeadlines(mux))
}

func (s *server) getMetrics(w http.ResponseWriter, r *http.Request) error {
	s.Metrics.ServeHTTP(w, r)
	return nil
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
			"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
