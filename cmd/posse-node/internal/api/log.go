package api

import (
	"context"
	"net/http"
	"time"
)

// Entry is one line of the log.
type Entry struct {
	Time *time.Time `json:"time"`
	// Kind is "text", "call", "answer", "cancel", "marker", "shape" or "assignment".
	Kind string `json:"kind"`
	From string `json:"from"`
	// To is nil for the whole crew. An assignment's has its people's names, with commas between.
	To   *string `json:"to"`
	Text string  `json:"text"`
}

// Log lists what happened, oldest first.
func (c Client) Log(ctx context.Context, in Scope) ([]Entry, error) {
	return ask[[]Entry](ctx, c, http.MethodGet, "/log?"+in.Query().Encode(), nil)
}
