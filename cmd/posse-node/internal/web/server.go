// Package web serves a node over HTTP: the page, the API under /api/v1, and the
// addresses to which phones report.
//
// The token is taken from the Authorization header, and no cookie is ever set.
// So a browser has nothing that it would send for another site, or for another
// port of this host, and a name rebound to our address is just a stranger.
package web

import (
	"crypto/subtle"
	"embed"
	"net"
	"net/http"
	"path"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/phone"
	"github.com/posse-mesh/posse/node"
)

// Config describes a server. The fields after Addr may be nil.
type Config struct {
	Node *node.Node
	// Token opens the page, the API and the metrics. An empty one opens nothing.
	Token string
	// Addr is where the server listens.
	Addr net.Addr

	Tiles *Tiles
	GPS   func() gps.Status
	// CoT and CalTopo say why the feed for each is failing, or return nil.
	CoT, CalTopo func() error
	Metrics      http.Handler
}

type server struct{ Config }

// New returns the handler for everything. It sets its own deadlines, so its
// [http.Server] needs only a ReadHeaderTimeout. Streams end with their
// request's context.
func New(cfg Config) http.Handler {
	s := &server{cfg}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.index)
	mux.HandleFunc("GET /page/{file...}", asset)
	mux.Handle(api.Prefix+"/", s.private(http.StripPrefix(api.Prefix, s.routes())))
	mux.Handle("/t/", phone.Handler(trackers{cfg.Node}))
	if cfg.Metrics != nil {
		mux.Handle("GET /metrics", s.private(cfg.Metrics))
	}
	return withHeaders(withDeadlines(mux))
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range map[string]route{
		"GET /status":            s.getStatus,
		"GET /events":            s.events,
		"GET /people":            s.getPeople,
		"POST /fix":              command(s.fix),
		"GET /messages":          s.inOperation(getMessages),
		"GET /messages/follow":   s.follow,
		"POST /messages":         s.send,
		"POST /sos":              command(s.raiseSOS),
		"POST /sos/cancel":       byName(s.Node.CancelSOS),
		"POST /sos/answer":       command(s.answerSOS),
		"POST /sos/close":        command(s.closeSOS),
		"GET /sos/ended":         s.getEndedCalls,
		"GET /crew":              s.getCrew,
		"POST /crew/lead":        byName(s.Node.AppointLead),
		"POST /crew/follow":      byName(s.Node.FollowLead),
		"POST /crew/away":        byName(s.Node.MarkAway),
		"GET /crew/handover":     s.getHandover,
		"POST /crew/remove":      command(s.removeMember),
		"GET /operations":        s.getOperations,
		"POST /operations":       command(s.beginOperation),
		"DELETE /operations":     s.forgetOperation,
		"GET /markers":           s.getMarkers,
		"POST /markers":          command(s.mark),
		"POST /markers/new":      s.newMarker,
		"DELETE /markers":        s.unmark,
		"GET /plan":              s.inOperation(getPlan),
		"POST /plan":             s.editShape,
		"DELETE /plan":           s.deleteShape,
		"GET /log":               s.inOperation(getLog),
		"GET /sweeps":            s.inOperation(getSweeps),
		"GET /phones":            s.getPhones,
		"POST /phones":           s.addPhone,
		"DELETE /phones":         s.removePhone,
		"GET /place":             s.getPlace,
		"GET /tracks":            s.getTracks,
		"POST /tracks/rename":    s.renameTrack,
		"DELETE /tracks":         s.removeTrack,
		"GET /trails":            s.getTrails,
		"GET /export":            s.inOperation(getExport),
		"POST /import":           s.importTrack,
		"GET /map":               s.getMap,
		"GET /map/file":          s.getMapFile,
		"GET /tiles/{z}/{x}/{y}": s.getTile,
		"/":                      unknownRoute,
	} {
		mux.Handle(pattern, handler)
	}
	return mux
}

func unknownRoute(_ http.ResponseWriter, r *http.Request) error {
	return refuse(http.StatusNotFound, "the API has no %s %s", r.Method, r.URL.Path)
}

func (s *server) opens(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

// private lets through only what has the token, and comes from no other site.
func (s *server) private(next http.Handler) http.Handler {
	sameSite := http.NewCrossOriginProtection()
	return route(func(w http.ResponseWriter, r *http.Request) error {
		if !s.opens(bearer(r)) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "this needs the node's token, as a bearer token in the Authorization header")
		}
		if sameSite.Check(r) != nil {
			return refuse(http.StatusForbidden, "another site may not use this node")
		}
		next.ServeHTTP(w, r)
		return nil
	})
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

var (
	// page is the same in every copy of the program, so it needs no token.
	//go:embed page
	page embed.FS
	//go:embed page/index.html
	indexHTML []byte
)

// index serves the page, which is empty until its script has shown the API a
// token. A refusal has the same body: on a reload the address has no token, and
// the script uses the one that it kept.
func (s *server) index(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if !s.opens(r.URL.Query().Get("token")) && !s.opens(bearer(r)) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		w.WriteHeader(http.StatusUnauthorized)
	}
	_, _ = w.Write(indexHTML) // It fails only if the browser has gone.
}

// assetTypes does not come from package mime, which asks the system. Some say
// that JavaScript is plain text, and browsers then refuse to run it.
var assetTypes = map[string]string{
	".js":  "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml",
}

func asset(w http.ResponseWriter, r *http.Request) {
	kind, ok := assetTypes[path.Ext(r.URL.Path)]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind)
	http.ServeFileFS(w, r, page, "page/"+r.PathValue("file"))
}
