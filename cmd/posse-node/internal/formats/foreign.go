package formats

import (
	"archive/zip"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// foreign is a format that we know and do not read, and what to do about it.
type foreign struct{ name, advice string }

func (f foreign) refuse(io.Reader) (*content.Content, error) {
	return nil, fmt.Errorf("this is %s, which cannot be imported; %s", f.name, f.advice)
}

const (
	saveAs  = "save it as GPX, KML, GeoJSON or CSV in the program that made it"
	unpack  = "unpack it first"
	asCSV   = `save the sheet as "CSV UTF-8", with the columns name, lat and lon`
	asMap   = "give it to `posse-node run --map`"
	byOGR   = "convert it with: ogr2ogr -t_srs EPSG:4326 -f KML plan.kml "
	byBabel = "convert it with: gpsbabel -i %s -f FILE -o gpx -F track.gpx"
)

var image = foreign{"an image", "type the places that it shows with `posse-node mark`, or draw them on the page"}

// signatures has the bytes that a format has at a fixed offset. The first that matches counts.
var signatures = []struct {
	offset int
	bytes  string
	foreign
}{
	{8, ".FIT", foreign{"a FIT file", fmt.Sprintf(byBabel, "garmin_fit")}},
	{0, "MsRcf", foreign{"a Garmin GDB file", fmt.Sprintf(byBabel, "gdb")}},
	{0, "\x00\x00\x27\x0a", foreign{"a shapefile", byOGR + "FILE"}},
	{0, "fgb\x03", foreign{"a FlatGeobuf file", byOGR + "FILE"}},
	{68, "GPKG", foreign{"a GeoPackage", byOGR + "FILE"}},
	{0, "SQLite format 3", foreign{"a SQLite database", "if it is an MBTiles base map, " + asMap}},
	{0, "PMTiles", foreign{"a PMTiles base map", asMap}},
	{0, "%PDF-", foreign{"a PDF", saveAs}},
	{0, "\xd0\xcf\x11\xe0", foreign{"an old Office file, such as an XLS spreadsheet", asCSV}},
	{0, `{\rtf`, foreign{"rich text", "save it as plain text"}},
	{0, "\x89PNG", image},
	{0, "\xff\xd8\xff", image},
	{0, "GIF8", image},
	{8, "WEBP", image},
	{4, "ftyp", image},
	{0, "II*\x00", foreign{"a TIFF image", "if it is a map, make MBTiles of it and " + asMap}},
	{0, "MM\x00*", foreign{"a TIFF image", "if it is a map, make MBTiles of it and " + asMap}},
	{0, "\x1f\x8b", foreign{"a gzip file", unpack + ", with: gunzip FILE"}},
	{0, "BZh", foreign{"a bzip2 file", unpack}},
	{0, "\xfd7zXZ", foreign{"an xz file", unpack}},
	{0, "7z\xbc\xaf", foreign{"a 7-Zip archive", unpack}},
	{0, "Rar!", foreign{"a RAR archive", unpack}},
}

func bySignature(head []byte) (foreign, bool) {
	for _, s := range signatures {
		if end := s.offset + len(s.bytes); end <= len(head) && string(head[s.offset:end]) == s.bytes {
			return s.foreign, true
		}
	}
	return foreign{}, false
}

// byRoot has the formats in XML, by their first element.
var byRoot = map[string]foreign{
	"TrainingCenterDatabase": {"a TCX file", fmt.Sprintf(byBabel, "gtrnctr")},
	"FeatureCollection":      {"a GML file", byOGR + "FILE"},
	"osm":                    {"OpenStreetMap data", saveAs},
	"svg":                    image,
	"Workbook":               {"a spreadsheet", asCSV},
}

// byEntries names a zip archive by the files in it.
func byEntries(archive *zip.Reader) foreign {
	for _, f := range archive.File {
		switch name := strings.ToLower(f.Name); {
		case path.Ext(name) == ".shp":
			return foreign{"a zipped shapefile", byOGR + "/vsizip/FILE"}
		case path.Ext(name) == ".gdbtable":
			return foreign{"a zipped Esri geodatabase (GDB)", "unpack it, and " + byOGR + "FOLDER.gdb"}
		case strings.HasPrefix(name, "xl/"):
			return foreign{"an Excel spreadsheet (XLSX)", asCSV}
		case name == "content.xml":
			return foreign{"an OpenDocument file, such as an ODS spreadsheet", asCSV}
		case strings.HasPrefix(name, "word/"):
			return foreign{"a Word document", saveAs}
		}
	}
	return foreign{"a zip archive with no KML file in it", unpack}
}
