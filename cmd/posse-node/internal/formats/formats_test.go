package formats

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/formattest"
)

const (
	asGPX  = `<gpx><wpt lat="1" lon="2"><name>Zoë</name></wpt></gpx>`
	asKML  = `<kml><Placemark><name>Zoë</name><Point><coordinates>2,1</coordinates></Point></Placemark></kml>`
	asJSON = `{"type":"Feature","properties":{"name":"Zoë"},"geometry":{"type":"Point","coordinates":[2,1]}}`
	asRows = "name,lat,lon\nZoë,1,2\n"
	asNMEA = "$GPRMC,101500.00,A,4633.0000,N,00758.8000,E,1.2,90.0,010526,,,E*65\n"
	zoe    = "marker Zoë: 1,2"
)

func read(r io.Reader) (*content.Content, error) { return Read("handed-in", r) }

// archive packs pairs of a name and a text.
func archive(t testing.TB, files ...string) string {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		f, err := w.CreateHeader(&zip.FileHeader{Name: files[i], Method: uint16(min(len(files[i+1]), 1)) * zip.Deflate})
		require.NoError(t, err)
		_, err = io.WriteString(f, files[i+1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return packed.String()
}

func TestAFormatIsKnownByItsContent(t *testing.T) {
	t.Parallel()
	for _, text := range []string{asGPX, asKML, asJSON, asRows} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		formattest.Gives(t, read, map[string]string{text: zoe, "\ufeff\r\n" + text: zoe, utf16: zoe})
	}
	for _, before := range []string{"", `{"class":"VERSION"}` + "\n", "# Fix,Latitude,Longitude\n", strings.Repeat("noise\n", 20_000)} {
		got, err := read(strings.NewReader(before + asNMEA))
		require.NoError(t, err)
		assert.Equal(t, 1, got.Len())
	}
}

func TestKMZ(t *testing.T) {
	t.Parallel()
	link := func(href string) string { return "<NetworkLink><Link><href>" + href + "</href></Link></NetworkLink>" }
	layers := "<kml>" + link("layers/a.kml") + link("https://maps.example/b.kml") + "</kml>"
	formattest.Gives(t, read, map[string]string{
		archive(t, "doc.kml", layers, "layers/a.kml", asKML):                               zoe + "\nLinks to other files, not followed: 1.",
		archive(t, "doc.kml", strings.Replace(asKML, "<kml>", "<kml>"+link("doc.kml"), 1)): zoe + "\nLinks to other files, not followed: 1.",

		archive(t, "icon.png", "", "__MACOSX/._plan.kml", "", "plan.KML", asKML): zoe,
		archive(t, "other.kml", "", "doc.kml", asKML):                            zoe + "\nOther KML files in the archive, left out: 1.",
	})
	var many []string
	for i := range maxArchived + 1 {
		many = append(many, fmt.Sprint(i), "")
	}
	var huge strings.Builder
	w := zip.NewWriter(&huge)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "doc.kml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	require.NoError(t, err)
	require.NoError(t, w.Close())
	formattest.Refuses(t, read, map[string]string{
		"unpacked, it is over the limit of 64 MiB": huge.String(),
		"limit of 10000 files":                     archive(t, many...),
		"damaged or cut off":                       archive(t, "doc.kml", asKML)[:90],
		`"doc.kml": the file is cut off`:           archive(t, "doc.kml", asKML[:30]),
	})
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	t.Parallel()
	formattest.Refuses(t, read, map[string]string{
		"handed-in: the file is empty": " \n",
		"FIT file":                     "\x0c\x10\x00\x00\x00\x00\x00\x00.FIT", // Its first byte, a length, is a form feed.
		"TCX file":                     `<?xml version="1.0"?><!-- a ride --><TrainingCenterDatabase>`,
		"a shapefile":                  "\x00\x00\x27\x0a\x00",
		"zipped shapefile":             archive(t, "a.dbf", "", "a.SHP", ""),
		"geodatabase":                  archive(t, "a.gdb/a1.gdbtable", ""),
		"Garmin GDB":                   "MsRcf\x00",
		"GeoPackage":                   "SQLite format 3" + strings.Repeat("\x00", 53) + "GPKG",
		"MBTiles":                      "SQLite format 3\x00",
		"XLSX":                         archive(t, "xl/workbook.xml", ""),
		"ODS":                          archive(t, "mimetype", "", "content.xml", ""),
		"no KML file":                  archive(t, "walk.gpx", asGPX),
		"PDF":                          "%PDF-1.7",
		"an image":                     "\xff\xd8\xff\xe1",
		"gunzip":                       "\x1f\x8b\x08",
		"a web page":                   "<!DOCTYPE html><html lang=en>",
		"invalid character '/'":        "// the plan\n" + asJSON,
		"begins with <rss>":            "<rss/>",
		"nor CSV with a header":        "46.5,7.9\n",
		"not in UTF-8":                 strings.Replace(asRows, "ë", "\xeb", 1),
		"is not in UTF-8":              strings.Replace(asJSON, "ë", "\xeb", 1),
	})
	_, err := read(endless{})
	assert.ErrorIs(t, err, content.ErrTooLarge)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, read, asGPX, asKML, asJSON, asRows, asNMEA, archive(f, "doc.kml", asKML))
}
