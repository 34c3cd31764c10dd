package api

import (
	"context"
	"net/http"
	"net/url"
)

// TrackName is a track's ID and its name.
type TrackName struct {
	// ID is a [Person.ID], unless the track was imported.
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Track is a person's track, or one that was handed in.
type Track struct {
	TrackName
	Imported bool `json:"imported"`
	// Ours is true of the node's own track, its trackers' and its imports.
	Ours bool `json:"ours"`
}

// Trail is a track thinned for drawing, to at most 500 points. Unless a [Span] is asked for, it has
// the last 24 hours of a person's track, and all of an imported one.
type Trail struct {
	// ID is a [Person.ID], unless the track was imported.
	ID       string `json:"id"`
	Name     string `json:"name"`
	Imported bool   `json:"imported"`
	// Segments must not be joined. A point is latitude, longitude and age, which
	// is -1 if it has no time.
	Segments [][][3]float64 `json:"segments"`
}

// Tracks lists every track.
func (c Client) Tracks(ctx context.Context) ([]Track, error) {
	return ask[[]Track](ctx, c, http.MethodGet, "/tracks", nil)
}

// RenameTrack gives an imported track another name.
func (c Client) RenameTrack(ctx context.Context, id, name string) error {
	return c.tell(ctx, http.MethodPost, "/tracks/rename", TrackName{id, name})
}

// RemoveTrack removes an imported track.
func (c Client) RemoveTrack(ctx context.Context, id string) error {
	return c.tell(ctx, http.MethodDelete, "/tracks?id="+url.QueryEscape(id), nil)
}

// Trails returns every imported track and the last 24 hours of the others, thinned for drawing.
func (c Client) Trails(ctx context.Context) ([]Trail, error) {
	return ask[[]Trail](ctx, c, http.MethodGet, "/trails", nil)
}
