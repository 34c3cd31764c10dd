package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// lanHost is a name for loopback. A browser trusts it no more than an address on a LAN.
const lanHost = "node.test"

// front stands between a browser and a site. It keeps its address when the site
// restarts, and can meddle with requests.
type front struct {
	*httptest.Server
	url string // of the page, with the token

	mu       sync.Mutex
	client   api.Client
	handler  http.Handler
	meddlers map[string]meddler
}

type meddler func(w http.ResponseWriter, r *http.Request, site http.Handler)

func newFront(t testing.TB, s *site) *front {
	f := &front{meddlers: map[string]meddler{}}
	f.Server = httptest.NewServer(f)
	f.url = strings.Replace(f.URL, "127.0.0.1", lanHost, 1) + "/?token=" + s.Token
	f.serve(s)
	t.Cleanup(f.stop)
	return f
}

// open shows a site's page.
func (b browser) open(s *site) *front {
	b.t.Helper()
	f := newFront(b.t, s)
	b.visit(f.url)
	return f
}

// serve turns to the site as it now runs, and drops every connection.
func (f *front) serve(s *site) {
	f.mu.Lock()
	f.client, f.handler = s.Client, s.server.Config.Handler
	f.mu.Unlock()
	f.CloseClientConnections()
}

func (f *front) stop() {
	_ = f.Config.Close() // It fails only if it has been stopped already.
	f.Close()
}

// meddle gives m the requests that begin with a route, such as "POST /sos". Nil ends that.
func (f *front) meddle(route string, m meddler) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.meddlers[route] = m
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	site, handle := f.handler, meddler(func(w http.ResponseWriter, r *http.Request, site http.Handler) { site.ServeHTTP(w, r) })
	for route, m := range f.meddlers {
		if m != nil && strings.HasPrefix(r.Method+" "+strings.TrimPrefix(r.URL.Path, api.Prefix), route) {
			handle = m
		}
	}
	f.mu.Unlock()
	handle(w, r, site)
}

// unheard loses a request on its way to the node.
func unheard(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// unanswered lets the node act, and loses its answer.
func unanswered(_ http.ResponseWriter, r *http.Request, site http.Handler) {
	site.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// pretend has the page told of a state that is hard to bring about.
func (f *front) pretend(edit func(*api.State)) {
	client := f.client
	f.meddle("GET /events", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if send, err := stream[api.State](w); err == nil {
			_ = client.Events(r.Context(), func(s api.State) error { // It ends when the browser leaves.
				edit(&s)
				return send(s)
			})
		}
	})
	f.CloseClientConnections()
}
