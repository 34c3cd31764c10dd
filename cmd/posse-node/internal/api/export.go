package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// Export writes an operation's tracks, markers and shapes to w as "gpx", "geojson", "csv", "kml" or "caltopo".
func (c Client) Export(ctx context.Context, in Scope, format string, w io.Writer) error {
	query := in.Query()
	query.Set("format", format)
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
