package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/posse-mesh/posse/beacons"
)

// Markers lists the markers by name.
func (c Client) Markers(ctx context.Context) ([]Marker, error) {
	return ask[[]Marker](ctx, c, http.MethodGet, "/markers", nil)
}

// Mark sets or moves a marker.
func (c Client) Mark(ctx context.Context, name string, p beacons.Position) error {
	return c.EditMarker(ctx, Mark{Name: name, Place: place(p)})
}

// EditMarker sets or changes a marker.
func (c Client) EditMarker(ctx context.Context, m Mark) error {
	return c.tell(ctx, http.MethodPost, "/markers", m)
}

// NewMarker makes one, and numbers its name if that is taken.
func (c Client) NewMarker(ctx context.Context, m Mark) (Marker, error) {
	return ask[Marker](ctx, c, http.MethodPost, "/markers/new", m)
}

// Unmark deletes the marker with a name or an ID.
func (c Client) Unmark(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodDelete, "/markers?name="+url.QueryEscape(name), nil)
}
