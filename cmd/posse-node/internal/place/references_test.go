package place

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

var (
	whitney = beacons.Position{Lat: 36.57858, Lon: -118.29199}
	portal  = beacons.Position{Lat: 36.587, Lon: -118.24}
)

// spellings are Mount Whitney, by the metres within which each form can give it.
var spellings = map[float64][]string{
	0.001: {
		"36,57858 -118,29199", "36,57858; -118,29199", "36,57858N 118,29199W",
		"geo:36.57858,-118.29199", "GEO:36.57858,-118.29199,4421;crs=WGS84;u=10", "geo:36.57858,-118.29199?z=15",
		"geo:0,0?q=36.57858,-118.29199(Summit hut)", "geo:36.5,-118.2?q=36.57858%2C-118.29199",
		"https://maps.google.com/?q=36.57858,-118.29199", "maps.google.com/maps?ll=36.5,-118.2&q=loc:36.57858+-118.29199",
		"https://www.google.com/maps/search/?api=1&query=36.57858%2C-118.29199",
		"https://www.google.com/maps/search/36.57858,+-118.29199?entry=tts",
		"https://www.google.com/maps/dir/?api=1&origin=36.5,-118.2&destination=36.57858,-118.29199",
		"https://www.google.com/maps/place/Mt+Whitney/@36.5,-118.2,15z/data=!1m2!3d36.6!4d-118.1!8m2!3d36.57858!4d-118.29199!16z" + strings.Repeat("x", 900),
		"https://www.google.com/maps/@36.57858,-118.29199,15z", " <https://maps.apple.com/?ll=36.57858,-118.29199&q=Dropped%20Pin> ",
		"https://maps.apple.com/place?coordinate=36.57858%2C-118.29199&name=Hut", "https://caltopo.com/map.html#ll=36.57858,-118.29199&z=15&b=mbt",
		"https://www.openstreetmap.org/?mlat=36.57858&mlon=-118.29199#map=12/36.5/-118.2", "https://www.openstreetmap.org/#map=15/36.57858/-118.29199&layers=C",
	},
	1.5: {
		"N36°34.715' W118°17.519'", "N36°34,715' W118°17,519'", "36-34.715N 118-17.519W", "N36-34.715, W118-17.519",
		"11S 0384410 4048901", "11S 384410mE 4048901mN", "11N 384410 4048901", "11 s 384409.65 m E, 4048901.26 m N",
		"UTM zone 11 north E384410 N4048901", "11SLA8440948901", "USNG: 11s la 84409 48901", "11 S LA 8440948901", "84409 48901",
	},
	15: {
		`36°34'43"N 118°17'31"W`, "36-34-43N 118-17-31W", "11S LA 8440 4890", "8440 4890",
		"https://www.google.com/maps/place/36%C2%B034'43%22N+118%C2%B017'31%22W/@36.5,-118.2,15z",
	},
	71: {"LA 844 489", "la844489", "844 489"},
}

func TestEverySpellingOfAPlace(t *testing.T) {
	t.Parallel()
	for withinM, texts := range spellings {
		for _, text := range texts {
			p, err := Parse(text, portal)
			if assert.NoError(t, err) {
				assert.Less(t, p.DistanceM(whitney), withinM, text)
			}
			unquoted, err := AfterName("Hut", strings.Fields(text), portal)
			assert.NoError(t, err, text)
			assert.Equal(t, p, unquoted, text)
		}
	}
}

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	t.Parallel()
	for cause, texts := range map[string][]string{
		"short links": {"https://maps.app.goo.gl/AbC123", "goo.gl/maps/AbC", "https://osm.org/go/TZ1a--", "https://maps.apple/p/AbC"},
		"drop a pin": {
			"geo:0,0?q=Whitney+Portal", "https://www.google.com/maps/place/Mt+Whitney/@36.5,-118.2,15z",
			"https://www.google.com/maps/dir/36.5,-118.2/36.6,-118.1/@36.5,-118.2,15z", "https://www.openstreetmap.org/node/1#map=9/36.5/-118.2",
			"https://www.openstreetmap.org/directions?route=36.5%2C-118.2%3B36.6%2C-118.1#map=9/36.5/-118.2",
		},
		"what3words":       {"///index.home.raft", "index.home.raft", "https://w3w.co/index.home.raft"},
		"national grids":   {"SU 387 148", "NN1665071250", "O 159 346", "2 600 000 / 1 200 000", "600000, 200000", "E1570000 N5180000", "BX24 123 456"},
		"needs its zone":   {"384410 4048901", "11 384410 4048901"},
		"plus codes":       {"8FVC9G8F+6X"},
		"polar":            {"ZBA1577643401", "B AN 00000 00000"},
		"only WGS 84":      {"geo:36.5,-118.2;crs=nad27"},
		"same number":      {"11S LA 844 48901", "844 4890"},
		"part the easting": {"844489"},
		"easting comes":    {"11S 4048901 384410", "11S 8440 4890"},
		"not a latitude":   {"https://www.openstreetmap.org/?mlat=36.5#map=9/36.5/-118.2", "geo:a,b"},
		"latitude 118":     {"geo:118.2,36.5"},
		"damaged":          {"https://maps.google.com/?q=36.5%2"},
		"too long":         {"https://maps.google.com/?q=36.5,-118.2&" + strings.Repeat("x", maxLinkBytes)},
	} {
		for _, text := range texts {
			_, err := Parse(text, portal)
			assert.ErrorContains(t, err, cause, text)
		}
	}
	for text, fix := range map[string]string{
		"844 489": "give the zone and the square", "LA 844 489": "give the zone and the square",
		"11S 384410 4048901": `"11N 384410 4048901" for the northern hemisphere, or "11F 384410 4048901"`,
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, fix)
	}
}

func TestNoPartOfANameIsTakenForAGridReference(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"11S LA 844 489", "LA 844 489", "Sector LB 844 489"} {
		words := strings.Fields(text)
		_, err := AfterName(words[0], words[1:], portal)
		assert.ErrorContains(t, err, "or begin the place", text)
	}
}

func TestEchoGivesTheFullReference(t *testing.T) {
	t.Parallel()
	p, err := Parse("844 489", portal)
	require.NoError(t, err)
	assert.Equal(t, "36.57902°N 118.29155°W (11S LA 84450 48950)", Echo(p, "844 489"))
	assert.Equal(t, Text(p), Echo(p, Text(p)))
}
