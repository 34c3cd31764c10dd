package web

import (
	"embed"
	"net/http"
	"path"
)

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
