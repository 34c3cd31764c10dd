package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// Imported is what came of a handed-in track.
type Imported struct {
	Name string `json:"name"`
	// Points were in the file, and Added of them were new.
	Points int `json:"points"`
	Added  int `json:"added"`
	// Skipped counts damaged lines, and points at 0,0.
	Skipped int `json:"skipped"`
	// Estimated counts the points that the receiver reckoned and did not measure.
	Estimated int  `json:"estimated"`
	CutOff    bool `json:"cut_off"`
	// Tracks hold the file's points.
	Tracks []TrackName `json:"tracks"`
	// Markers counts the new ones.
	Markers int `json:"markers"`
	// Notes are sentences to show to whoever handed the file in.
	Notes []string `json:"notes"`
}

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

// Trail is a track thinned for drawing.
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

// Import hands in a GPX or NMEA track under the name as. Errors call it file.
func (c Client) Import(ctx context.Context, as, file string, content io.Reader) (Imported, error) {
	query := url.Values{"as": {as}, "file": {file}}
	return decode[Imported](c.do(ctx, http.MethodPost, "/import?"+query.Encode(), content))
}

// Export writes an operation's tracks and markers to w as "gpx", "geojson" or "csv". The empty name is the current one.
func (c Client) Export(ctx context.Context, operation, format string, w io.Writer) error {
	query := url.Values{"operation": {operation}, "format": {format}}
	body, err := c.do(ctx, http.MethodGet, "/export?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err := io.Copy(w, body); err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	return nil
}
