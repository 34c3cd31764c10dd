package web

import (
	"net/http"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// spanOf reads "from" and "to" of a query. One that is absent or empty is open.
func spanOf(r *http.Request) (span api.Span, err error) {
	if span.From, err = timeIn(r, "from"); err != nil {
		return span, err
	}
	if span.To, err = timeIn(r, "to"); err != nil {
		return span, err
	}
	if !span.To.IsZero() && span.To.Before(span.From) {
		return span, refuse(http.StatusBadRequest, `"to" is before "from"`)
	}
	return span, nil
}

func timeIn(r *http.Request, key string) (t time.Time, err error) {
	if text := r.URL.Query().Get(key); text != "" {
		if t, err = time.Parse(time.RFC3339, text); err != nil {
			return t, refuse(http.StatusBadRequest, "%q must be a date, a time and a zone, such as 2026-05-28T14:30:00Z, not %.40q", key, text)
		}
	}
	return t, nil
}
