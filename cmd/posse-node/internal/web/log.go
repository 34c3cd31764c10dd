package web

import (
	"context"
	"net/http"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/export"
	"github.com/posse-mesh/posse/node"
)

// Log lists what happened in a span of time, oldest first, given [node.Node.Log] or a user's. The node need not be running.
func Log(ctx context.Context, log func(context.Context) ([]node.Entry, error), span api.Span) ([]api.Entry, error) {
	all, err := log(ctx)
	entries := []api.Entry{}
	for _, e := range all {
		if span.Contains(e.Time) {
			entries = append(entries, api.Entry{Time: utc(e.Time), Kind: e.Kind, From: e.From, To: orNil(e.To), Text: e.Text})
		}
	}
	return entries, err
}

func getLog(n *node.Node, w http.ResponseWriter, r *http.Request) error {
	format := r.URL.Query().Get("format")
	if format != "" && format != "json" && format != "csv" {
		return refuse(http.StatusBadRequest, "unknown format %.40q: want json or csv", format)
	}
	span, err := spanOf(r)
	if err != nil {
		return err
	}
	entries, err := Log(r.Context(), n.As(userOf(r.Context()).id).Log, span)
	if err != nil {
		return err
	}
	if format != "csv" {
		return reply(w, entries)
	}
	w.Header().Set("Content-Type", export.CSV.ContentType())
	w.Header().Set("Content-Disposition", "attachment; filename=posse-log.csv")
	return export.WriteLog(w, entries, time.Local)
}
