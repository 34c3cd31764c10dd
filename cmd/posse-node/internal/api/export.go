package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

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
