package mapget

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

// Source is a server of raster tiles. Its URL may hold a key anywhere but in the
// host, so no more than the host is ever shown or stored.
type Source struct {
	template          string
	name, attribution string
	maxZoom           int
}

var usgs = Source{
	template:    "https://basemap.nationalmap.gov/arcgis/rest/services/USGSTopo/MapServer/tile/{z}/{y}/{x}",
	name:        "USGS Topo",
	attribution: "USGS The National Map",
	maxZoom:     16,
}

var errOpenStreetMap = errors.New("OpenStreetMap's own servers run on donations, and its tile policy forbids downloading areas. " +
	"Use usgs in the United States, or a provider whose terms allow offline use, or a tile server of your own")

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	// A browser's address bar escapes the braces.
	braces = strings.NewReplacer("%7B", "{", "%7b", "{", "%7D", "}", "%7d", "}")
)

// ParseSource reads "usgs", or a URL with {z}, {x} and {y}. It may have {-y} for rows
// that count from the south, and {s} for a subdomain.
func ParseSource(text string) (Source, error) {
	text = braces.Replace(strings.TrimSpace(text))
	switch strings.ToLower(text) {
	case "usgs":
		return usgs, nil
	case "osm", "openstreetmap":
		return Source{}, errOpenStreetMap
	}
	sample := placeholder.ReplaceAllString(text, "a")
	if !strings.Contains(sample, "://") {
		sample = "//" + strings.TrimPrefix(sample, "//")
	}
	u, err := url.Parse(sample)
	if err == nil && isOpenStreetMap(u.Hostname()) {
		return Source{}, errOpenStreetMap
	} else if err != nil || !isWeb(u) {
		return Source{}, errors.New("want usgs, or a URL in quotes such as 'https://tiles.example.org/{z}/{x}/{y}.png'")
	}
	text, _, _ = strings.Cut(placeholder.ReplaceAllStringFunc(text, strings.ToLower), "#")
	s := Source{template: text, name: u.Hostname(), attribution: u.Hostname(), maxZoom: tile.MaxZoom}
	if !strings.Contains(text, "{z}") || !strings.Contains(text, "{x}") || !strings.Contains(text, "{y}") && !strings.Contains(text, "{-y}") {
		return Source{}, errors.New("the URL needs {z}, {x} and {y}, where the zoom, column and row of a tile go")
	}
	if unknown := placeholder.FindString(s.url(tile.ID{})); unknown != "" {
		return Source{}, fmt.Errorf("the URL has %.12s; put a value in its place, as only {z}, {x}, {y}, {-y} and {s} are filled in", unknown)
	}
	return s, nil
}

// UnmarshalText is [ParseSource].
func (s *Source) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSource(string(text))
	return err
}

// String returns the name of the preset, or of the host.
func (s Source) String() string { return s.name }

func (s Source) url(id tile.ID) string {
	return strings.NewReplacer("{z}", strconv.Itoa(id.Z), "{x}", strconv.Itoa(id.X), "{y}", strconv.Itoa(id.Y),
		"{-y}", strconv.Itoa(id.SouthRow()), "{s}", "a").Replace(s.template)
}

// keyParameter matches the usual ways to put a key in a query.
var keyParameter = regexp.MustCompile(`(?i)([?&](?:key|api_?key|(?:access_?)?token)=)[^&]*`)

// identity tells sources apart without giving a key away. A renewed key in the query does not change it.
func (s Source) identity() string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(keyParameter.ReplaceAllString(s.template, "$1"))))
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }

// isOpenStreetMap reports whether a host, as it would be looked up, is the project's or a local chapter's.
func isOpenStreetMap(host string) bool {
	host, _ = idna.Lookup.ToASCII(host) // With an error too, it maps what it can.
	labels := strings.Split(strings.TrimRight(strings.ToLower(host), "."), ".")
	if len(labels) < 2 {
		return false
	}
	domain := labels[len(labels)-2:]
	return domain[0] == "openstreetmap" ||
		slices.Contains([]string{"osm.org", "osm.ch", "osm.be", "osmfoundation.org", "openstreetmaps.org"}, strings.Join(domain, "."))
}
