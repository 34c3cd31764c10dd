package place

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

const signedPattern = `([-+]?\d+(?:\.\d+)?)`

var (
	geoURI = regexp.MustCompile(`^(?i:geo):([^,;?]+,[^,;?]+)(?:,[^;?]*)?(;[^?]*)?(?:\?(.*))?$`)
	geoCRS = regexp.MustCompile(`;crs=([^;]*)`)

	// plainPair is how a program writes a place. Android and Google allow a label after it.
	plainPair = regexp.MustCompile(`^(?:loc:)? *` + signedPattern + ` *[, ] *` + signedPattern + ` *(?:\(.*\))?$`)

	// Google lists the places that were looked at before, and the chosen one last.
	googlePin = regexp.MustCompile(`.*!3d` + signedPattern + `!4d` + signedPattern)
	// subject is the part of a path that says what the map is of.
	subject = regexp.MustCompile(`/(?:place|search|dir|node|way|relation)/([^/]*)`)
	view    = regexp.MustCompile(`/@` + signedPattern + `,` + signedPattern + `|#map=[\d.]+/` + signedPattern + `/` + signedPattern)

	errNoPin = errors.New("the link names a place without giving its coordinates: drop a pin there, and copy the pin's coordinates")
)

// readLink reads a geo: URI, or the address of a map. It takes the pin, and the
// middle of the view only if the link points to nothing else. It follows no link.
func readLink(text string) (beacons.Position, error) {
	text = strings.Trim(strings.TrimSpace(text), "<>")
	if strings.HasPrefix(strings.ToLower(text), "geo:") {
		return readGeoURI(text)
	}
	rest, fragment, _ := strings.Cut(text, "#")
	path, query, _ := strings.Cut(rest, "?")
	values, _ := url.ParseQuery(query + "&" + fragment) // A damaged value is left out, and the others serve.
	whole, err := url.QueryUnescape(text)
	if err != nil {
		return beacons.Position{}, errors.New("the link is damaged, or cut short: copy it again")
	}

	if m := googlePin.FindStringSubmatch(whole); m != nil {
		return readPair(m[1] + "," + m[2])
	} else if values.Has("mlat") || values.Has("mlon") {
		return readPair(values.Get("mlat") + "," + values.Get("mlon"))
	}
	named := cmp.Or(values.Get("q"), values.Get("query"), values.Get("destination"), values.Get("daddr"), values.Get("route"))
	m := subject.FindStringSubmatch(path)
	if m != nil && named == "" {
		named, _ = url.QueryUnescape(m[1]) // The whole has been checked.
	}
	// A route's path begins with where it starts.
	if p, err := readPair(named); err == nil && (m == nil || m[1] == "" || !strings.HasPrefix(m[0], "/dir/")) {
		return p, nil
	} else if pin := cmp.Or(values.Get("coordinate"), values.Get("ll")); pin != "" {
		return readPair(pin)
	} else if m != nil || named != "" {
		return beacons.Position{}, errNoPin
	} else if m := view.FindStringSubmatch(whole); m != nil {
		return readPair(m[1] + m[3] + "," + m[2] + m[4])
	}
	return beacons.Position{}, errors.New("the link has no coordinates in it, and short links need the internet: " +
		"open it in a browser, and copy the full address or the coordinates")
}

// readGeoURI reads RFC 5870, and Android's geo:0,0?q=LAT,LON(label).
func readGeoURI(text string) (beacons.Position, error) {
	m := geoURI.FindStringSubmatch(text)
	if m == nil {
		return beacons.Position{}, errors.New("want a latitude and a longitude after geo:, as in geo:46.55,7.98")
	} else if crs := geoCRS.FindStringSubmatch(strings.ToLower(m[2])); crs != nil && crs[1] != "wgs84" {
		return beacons.Position{}, fmt.Errorf("the coordinates are in %.40q, and only WGS 84 is read", crs[1])
	}
	values, _ := url.ParseQuery(m[3])
	if pin, err := readPair(values.Get("q")); err == nil {
		return pin, nil
	} else if values.Has("q") && m[1] == "0,0" {
		return beacons.Position{}, errNoPin
	}
	return readPair(m[1])
}

// readPair reads the coordinates in a link, where a comma is never decimal.
func readPair(s string) (beacons.Position, error) {
	m := plainPair.FindStringSubmatch(s)
	if m == nil && len(s) <= maxBytes && strings.Contains(s, "°") {
		return readDegrees(tidy(s))
	} else if m == nil {
		return beacons.Position{}, fmt.Errorf("%.40q in the link is not a latitude and a longitude", s)
	}
	lat, _ := strconv.ParseFloat(m[1], 64) // the pattern has checked both
	lon, _ := strconv.ParseFloat(m[2], 64)
	p := beacons.Position{Lat: lat, Lon: lon}
	return p, p.Validate()
}
