package phone

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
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

// intervalS is the time between a phone's reports, moving or not. The crew cannot
// tell a phone that is silent because it is still from one that is lost.
const intervalS = 30

// TraccarSetup returns the link that sets up Traccar Client from a QR code. The
// app keeps the path as its server and takes the query as settings.
func (u URLs) TraccarSetup(name string) string {
	return u.Traccar + "?" + url.Values{
		"id":       {name},
		"interval": {strconv.Itoa(intervalS)},
		// A distance, stop detection or the highest accuracy would each overrule the interval.
		"distance":       {"0"},
		"stop_detection": {"false"},
		"accuracy":       {"high"},
		"buffer":         {"true"},
	}.Encode()
}

// OwnTracksSetup returns the link that sets up OwnTracks from a QR code.
func (u URLs) OwnTracksSetup(name string) string {
	const modeHTTP, monitoringMove = 3, 2
	config, _ := json.Marshal(map[string]any{ // plain values cannot fail
		"_type":        "configuration",
		"mode":         modeHTTP,
		"url":          u.OwnTracks,
		"tid":          initials(name),
		"monitoring":   monitoringMove,
		"extendedData": true,
		// While monitoring moves, Android goes by the first, and iOS by the other two.
		"moveModeLocatorInterval": intervalS,
		"locatorInterval":         intervalS,
		"locatorDisplacement":     50, // metres
	})
	return "owntracks:///config?inline=" + url.QueryEscape(base64.StdEncoding.EncodeToString(config))
}

// OsmAndTemplate returns the web address to enter under OsmAnd's online tracking.
func (u URLs) OsmAndTemplate() string {
	return u.OsmAnd + "?lat={0}&lon={1}&timestamp={2}&altitude={4}&speed={5}&bearing={6}&batt={11}"
}
