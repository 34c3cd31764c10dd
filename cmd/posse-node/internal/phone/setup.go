package phone

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
)

// URLs are where each app reports for one tracker.
type URLs struct {
	Traccar, OsmAnd, OwnTracks string
}

// NewURLs returns a token's URLs on a node that phones reach at base, such as
// http://192.168.4.1:7677. They have no query.
func NewURLs(base, token string) URLs {
	prefix := strings.TrimRight(base, "/") + "/t/" + url.PathEscape(token) + "/"
	return URLs{Traccar: prefix + "traccar", OsmAnd: prefix + "osmand", OwnTracks: prefix + "owntracks"}
}

// TraccarSetup returns the link that sets up Traccar Client from a QR code. The
// app keeps the path as its server and takes the query as settings.
func (u URLs) TraccarSetup(name string) string {
	return u.Traccar + "?" + url.Values{
		"id":       {name},
		"accuracy": {"high"},
		"distance": {"20"},
		"interval": {"30"},
		"buffer":   {"true"},
	}.Encode()
}

// OwnTracksSetup returns the link that sets up OwnTracks from a QR code.
func (u URLs) OwnTracksSetup(name string) string {
	const modeHTTP, monitoringMove = 3, 2
	config, _ := json.Marshal(struct { // strings and numbers cannot fail
		Type       string `json:"_type"`
		Mode       int    `json:"mode"`
		URL        string `json:"url"`
		TID        string `json:"tid"`
		Monitoring int    `json:"monitoring"`
	}{"configuration", modeHTTP, u.OwnTracks, initials(name), monitoringMove})
	return "owntracks:///config?inline=" + url.QueryEscape(base64.StdEncoding.EncodeToString(config))
}

// OsmAndTemplate returns the web address to enter under OsmAnd's online tracking.
func (u URLs) OsmAndTemplate() string {
	return u.OsmAnd + "?lat={0}&lon={1}&timestamp={2}&altitude={4}&speed={5}&bearing={6}&batt={11}"
}
