package api

import (
	"context"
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

// Import hands in a GPX or NMEA track under the name as. Errors call it file.
func (c Client) Import(ctx context.Context, as, file string, content io.Reader) (Imported, error) {
	query := url.Values{"as": {as}, "file": {file}}
	return decode[Imported](c.do(ctx, http.MethodPost, "/import?"+query.Encode(), content))
}
