package api

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// Imported is what came of a handed-in file, or what would.
type Imported struct {
	// Name is the one that was asked for, or else the file's.
	Name string `json:"name"`
	// Points were in the file's tracks, and Added of them were new. A preview has 0 for that.
	Points int `json:"points"`
	Added  int `json:"added"`
	// Skipped counts damaged lines, and points at 0,0.
	Skipped int `json:"skipped"`
	// Estimated counts the points that the receiver reckoned and did not measure.
	Estimated int  `json:"estimated"`
	CutOff    bool `json:"cut_off"`
	// Tracks hold the file's points. In a preview they have no IDs.
	Tracks []TrackName `json:"tracks"`
	// Markers, Areas and Lines count the new ones.
	Markers int `json:"markers"`
	Areas   int `json:"areas"`
	Lines   int `json:"lines"`
	// Bounds are the west, south, east and north of the markers, areas and lines, if there are any.
	Bounds *[4]float64 `json:"bounds"`
	// RadioS is about how long the new ones take to reach the crew by radio alone.
	// If that is long, Warning is a sentence that says so, and the last of the notes.
	RadioS  float64 `json:"radio_s"`
	Warning *string `json:"warning"`
	// Notes are sentences to show to whoever handed the file in.
	Notes []string `json:"notes"`
}

// Import hands in a file. Its tracks take the name as or, if that is empty, their own or the file's.
func (c Client) Import(ctx context.Context, as, file string, content io.Reader) (Imported, error) {
	return c.postFile(ctx, url.Values{"as": {as}, "file": {file}}, content)
}

// PreviewImport tells what [Client.Import] would do, and changes nothing.
func (c Client) PreviewImport(ctx context.Context, as, file string, content io.Reader) (Imported, error) {
	return c.postFile(ctx, url.Values{"as": {as}, "file": {file}, "preview": {"true"}}, content)
}

func (c Client) postFile(ctx context.Context, query url.Values, content io.Reader) (Imported, error) {
	return decode[Imported](c.do(ctx, http.MethodPost, "/import?"+query.Encode(), content))
}
