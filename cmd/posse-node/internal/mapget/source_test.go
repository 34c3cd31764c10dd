package mapget

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

func source(t testing.TB, text string) Source {
	s, err := ParseSource(text)
	require.NoError(t, err, text)
	return s
}

func TestASourceGivesEachTileItsURL(t *testing.T) {
	for text, want := range map[string]string{
		"USGS": "https://basemap.nationalmap.gov/arcgis/rest/services/USGSTopo/MapServer/tile/3/1/2",
		" https://{s}.map.test/{Z}/{X}/{Y}.png#top\n": "https://a.map.test/3/2/1.png",
		"http://map.test/%7Bz%7D/%7bx%7d/{-y}?key=K":  "http://map.test/3/2/6?key=K",
		"http://osm.lan:81/?z={z}&x={x}&y={y}":        "http://osm.lan:81/?z=3&x=2&y=1",
		"http://openstreetmap.org.test/{z}/{x}/{y}":   "http://openstreetmap.org.test/3/2/1",
	} {
		assert.Equal(t, want, source(t, text).url(tile.ID{Z: 3, X: 2, Y: 1}))
	}
}

func TestOpenStreetMapIsRefusedHoweverItIsSpelled(t *testing.T) {
	for _, start := range []string{
		"https://tile.openstreetmap.org", "http://a.tile.openstreetmap.org", "https://{s}.tile.openstreetmap.org", "https://{a-c}.tile.osm.org",
		"HTTPS://TILE.OpenStreetMap.ORG", "https://tile.openstreetmap.org.:443", "https://me:pw@tile.osm.org", "tile.openstreetmap.org",
		"//tile.openstreetmap.org", "https://openstreetmap.org", "https://b.tile.openstreetmap.fr/hot", "https://tile.openstreetmap.de",
		"https://tile.ｏｐｅｎｓｔｒｅｅｔｍａｐ。org", "https://tile.open\u00adstreetmap.org", "https://a_b.tile.OSM.org", "https://vector.osmfoundation.org",
	} {
		_, err := ParseSource(start + "/{z}/{x}/{y}.png")
		assert.ErrorIs(t, err, errOpenStreetMap, start)
	}
	_, err := ParseSource("OSM")
	assert.ErrorIs(t, err, errOpenStreetMap)
}

func TestAWrongSourceIsNamedWithoutItsKey(t *testing.T) {
	for text, cause := range map[string]string{
		"map.test/SECRET/{z}/{x}/{y}":               "want usgs, or a URL",
		"file:///SECRET/{z}/{x}/{y}":                "want usgs, or a URL",
		"https://map.test/%SECRET/{z}/{x}/{y}":      "want usgs, or a URL",
		"https://map.test/SECRET/14/8554/5790.png":  "needs {z}, {x} and {y}",
		"https://map.test/SECRET/{z}/{x}/{y}{r}":    "has {r}",
		"https://map.test/SECRET/#map={z}/{x}/{y}/": "needs {z}, {x} and {y}",
	} {
		_, err := ParseSource(text)
		require.ErrorContains(t, err, cause, text)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestOnlyARenewedKeyLeavesASourceTheSame(t *testing.T) {
	identity := func(query string) string { return source(t, "https://map.test/{z}/{x}/{y}?"+query).identity() }
	assert.Equal(t, identity("apikey=old&layer=topo"), identity("apikey=new&layer=topo"))
	assert.NotEqual(t, identity("apikey=old&layer=topo"), identity("apikey=old&layer=photo"))
}

func FuzzParseSource(f *testing.F) {
	f.Add("https://{s}.map.test/{z}/{x}/{-y}.png?key=K")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := ParseSource(text); err == nil {
			require.NotEqual(t, s.url(tile.ID{Z: 1}), s.url(tile.ID{Z: 1, X: 1}))
			require.False(t, isOpenStreetMap(s.String()) && s != usgs)
		}
	})
}
