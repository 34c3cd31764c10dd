package gpx

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/formattest"
	"github.com/posse-mesh/posse/internal/tracks"
)

var noon = time.Date(2026, 5, 28, 12, 0, 0, 0, time.UTC)

const twoSegments = `<?xml version="1.0" encoding="UTF-8"?>
<gpx><wpt lat="1" lon="2"><name> Zoë </name></wpt><trk><trkseg>
<trkpt lat="46.55" lon="7.98"><ele>2061</ele><time>2026-05-28T12:00:00Z</time></trkpt>
<trkpt lat="0" lon="32.5"><ele/></trkpt>
</trkseg><trkseg><trkpt lat="0" lon="0"/><trkpt lat="-1" lon="-2"/></trkseg></trk></gpx>`

func readFrom(r io.Reader) (*content.Content, error) {
	return content.Read(r, func([]byte) content.Reader { return Read })
}

func read(text string) (*content.Content, error) { return readFrom(strings.NewReader(text)) }

func TestGPXHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	at := func(lat, lon float64) beacons.Fix { return beacons.Fix{Position: beacons.Position{Lat: lat, Lon: lon}} }
	first := at(46.55, 7.98)
	first.Time, first.AltitudeM = noon, new(2061.0)
	want := []tracks.Point{{Fix: first, Break: true}, {Fix: at(0, 32.5)}, {Fix: at(-1, -2), Break: true}}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(twoSegments) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with("UTF-8", "UTF-16"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":       twoSegments,
		"BOM, CRLF":   "\ufeff\r\n" + with("\n", "\r\n"),
		"UTF-16":      utf16,
		"Latin-1":     with("UTF-8", "ISO-8859-1", "ë", "\xeb"),
		"no zone":     with("T12:00:00Z", " 12:00:00\n"),
		"offset":      with("12:00:00Z", "14:00:00.000+02:00"),
		"padded":      with(`"46.55"`, `" +46.550 "`, "<ele/>", "<ele>NaN</ele>"),
		"a namespace": with("<gpx>", `<gpx xmlns="http://www.topografix.com/GPX/1/0">`),
	} {
		got, err := read(text)
		require.NoError(t, err, name)
		assert.Equal(t, want, slices.Collect(got.Points), name)
		assert.Equal(t, []content.Marker{{Name: "Zoë", Fix: at(1, 2)}}, got.Markers, name)
		assert.Equal(t, 1, got.Skipped, name)
		assert.False(t, got.CutOff, name)
	}
}

func TestACutOffGPXGivesItsWholePoints(t *testing.T) {
	t.Parallel()
	const point = `<trkpt lat="46.6" lon="7.9"><ele>2061</ele><name>Zoë &amp; <![CDATA[Al]]></name></trkpt>` + "\n"
	thirty := "<gpx><trk><trkseg>\n" + strings.Repeat(point, 30)
	for cut := range len(point) - 1 {
		for _, zeros := range []int{0, 5000} {
			got, err := read(thirty + point[:cut] + strings.Repeat("\x00", zeros))
			require.NoError(t, err, point[:cut])
			require.Equal(t, 30, got.Len(), point[:cut])
			require.True(t, got.CutOff)
			require.Contains(t, got.Notes.Sentences()[0], "cut off")
		}
	}
	_, err := read(thirty + `<trkpt lat="46.6" lo` + point + "</trkseg></trk></gpx>")
	assert.ErrorContains(t, err, "line 32", "damage in the middle is no cut")
	_, err = readFrom(io.MultiReader(strings.NewReader(thirty), iotest.ErrReader(io.ErrUnexpectedEOF)))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF, "nor is a broken upload")
}

func TestXMLThatWouldFillTheMemoryIsRefusedEarly(t *testing.T) {
	t.Parallel()
	const size = 4 << 20
	for cause, text := range map[string]string{
		"nested over 32":       "<gpx>" + strings.Repeat("<a>", size/3),
		"deep, which no GPX":   `<gpx><trkpt lat="1" lon="2">` + strings.Repeat("<a>", size/3),
		"over 1 MiB long":      "<gpx><a " + strings.Repeat(`b="" `, size/5),
		"over 256 attributes":  "<gpx>" + strings.Repeat("<a "+strings.Repeat(`xmlns:b="c" `, 1000)+">", size/12000),
		"10000 tracks or rout": "<gpx>" + strings.Repeat(`<trk><trkpt lat="1" lon="2"/></trk>`, size/35),
	} {
		file := strings.NewReader(text)
		_, err := readFrom(file)
		assert.ErrorContains(t, err, cause)
		assert.Greater(t, file.Len(), size/2, "%s: most is left unread", cause)
	}
}

const (
	walk  = `<trk><name>Ana</name><link><type>text/html</type></link><trkseg><trkpt lat="1" lon="2"><name>A1</name></trkpt></trkseg></trk>`
	route = `<rte><name>Ridge</name><desc>steep</desc><rtept lat="1" lon="2"/><rtept lat="3" lon="4"/></rte>`
)

func TestWhatEachPartBecomes(t *testing.T) {
	t.Parallel()
	area := strings.Replace(route, "<desc>", "<type>area</type><desc>", 1)
	formattest.Gives(t, Read, map[string]string{
		"<gpx>" + route + "</gpx>":        "track Ridge: 1,2 3,4\nRoutes taken as the track, since the file has no other: 1.",
		"<gpx>" + route + walk + "</gpx>": "track Ana: 1,2\nline Ridge (steep): 1,2 3,4",
		"<gpx>" + area + "</gpx>":         "area Ridge (steep): 1,2 3,4",
		"<gpx>" + strings.Repeat(route, 1001) + walk + "</gpx>": "track Ana: 1,2\n" +
			"Routes left out, since they are more than a plan can take from one file: 1001.",
		`<gpx><wpt lat="1" lon="2"><name>A</name><desc>blue &lt;b>glove&lt;/b></desc><type>Clue</type></wpt>
		<wpt lat="1" lon="3"><name>B</name><cmt>loose</cmt><sym>Skull and Crossbones</sym><type>user</type></wpt>
		<wpt lat="1" lon="4"><name>C</name><desc>C</desc><sym>Flag, Blue</sym><type>water</type></wpt><wpt lat="0" lon="0"/></gpx>`: "" +
			"marker A [clue] (blue glove): 1,2\nmarker B [hazard] (loose): 1,3\nmarker C [water]: 1,4\nPoints at 0,0, left out: 1.",
		`<gpx creator="posse"><wpt lat="1" lon="2"><desc>a &lt;b></desc><type>old base</type></wpt></gpx>`: "marker [old base] (a <b>): 1,2",
	})
}

func TestOurOwnExportKeepsOverAHundredWaypoints(t *testing.T) {
	t.Parallel()
	got, err := read(`<gpx creator="posse">` + strings.Repeat(`<wpt lat="1" lon="2"/>`, 150) + "</gpx>")
	require.NoError(t, err)
	assert.Len(t, got.Markers, 150)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	with := func(from, to string) string { return strings.Replace(twoSegments, from, to, 1) }
	formattest.Refuses(t, Read, map[string]string{
		"no track":                  "<gpx/>",
		"cut off before":            twoSegments[:60],
		`line 3: lat "46,55"`:       with("46.55", "46,55"),
		"line 3: a point lacks":     with(`lat="46.55"`, ""),
		"line 3: latitude 96":       with("46.55", "96"),
		`line 3: time "05/28/2026T`: with("2026-05-28", "05/28/2026"),
	})
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Read, twoSegments, "<gpx>"+route+walk+"</gpx>") }

func TestATrackThatMayBeAnAreaIsToldOf(t *testing.T) {
	t.Parallel()
	const corners = `<trkpt lat="1" lon="1"/><trkpt lat="1" lon="2"/><trkpt lat="2" lon="2"/>`
	for last, notes := range map[string]int{`<trkpt lat="1" lon="1"/>`: 1, `<trkpt lat="2" lon="1"/>`: 0} {
		got, err := read("<gpx><trk><trkseg>" + corners + last + "</trkseg></trk></gpx>")
		require.NoError(t, err)
		assert.Len(t, got.Tracks, 1)
		assert.Len(t, got.Notes.Sentences(), notes)
	}
}
