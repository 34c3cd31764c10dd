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
}

// Trail is a track thinned for drawing.
type Trail struct {
	// ID is a [Person.ID], unless the track was imported.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Segments must not be joined. A point is latitude, longitude and age.
	Segments [][][3]float64 `json:"segments"`
}

// Trails returns the last 24 hours of every track, thinned for drawing.
func (c Client) Trails(ctx context.Context) ([]Trail, error) {
	return ask[[]Trail](ctx, c, http.MethodGet, "/trails", nil)
}

// Import hands in a GPX or NMEA track under the name as. Errors call it file.
func (c Client) Import(ctx context.Context, as, file string, content io.Reader) (Imported, error) {
	query := url.Values{"as": {as}, "file": {file}}
	return decode[Imported](c.do(ctx, http.MethodPost, "/import?"+query.Encode(), content))
}

// Export writes tracks and markers to w as "gpx", "geojson" or "csv".
func (c Client) Export(ctx context.Context, format string, w io.Writer) error {
	body, err := c.do(ctx, http.MethodGet, "/export?format="+url.QueryEscape(format), nil)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err := io.Copy(w, body); err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	return nil
}
