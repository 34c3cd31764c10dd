package table

import (
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// column is what a column of a table holds.
type column int

const (
	latitude column = iota
	longitude
	northSouth
	eastWest
	position
	zone
	easting
	northing
	name
	kind
	symbol
	note
	date
	clock
	segment
	altitude
	speed
	course
	accuracy
	battery
)

// headings has the names of each column, best first, as [simplify] spells them.
// A detail is taken only where its unit is known.
var headings = map[column][]string{
	latitude:   {"lat", "latitude", "latn", "latituden", "latitud", "breite", "breitengrad", "y", "pointy"},
	longitude:  {"lon", "longitude", "lng", "long", "lone", "longitudee", "longitud", "länge", "längengrad", "x", "pointx"},
	northSouth: {"ns"},
	eastWest:   {"ew"},
	position:   {"position", "coordinates", "coords", "latlon", "latlong", "latlng", "mgrs", "usng", "utm", "gridreference", "gridref", "grid", "location", "place"},
	zone:       {"utmzone", "zone"},
	easting:    {"easting", "eastingm", "utmeasting"},
	northing:   {"northing", "northingm", "utmnorthing"},
	name:       {"name", "title", "label", "waypoint", "marker", "team", "callsign", "device", "nom", "nombre"},
	kind:       {"markerkind", "kind", "type", "category"},
	symbol:     {"symbol", "sym", "icon"},
	note:       {"note", "notes", "description", "desc", "comment", "comments", "remarks"},
	date:       {"date", "utcdate", "dateutc"},
	clock:      {"time", "timestamp", "datetime", "utctime", "timeutc", "timestamputc", "datetimeutc", "utc"},
	segment:    {"segment"},
	altitude:   {"altitudem", "elevationm", "altm", "elem", "altitude", "elevation", "alt", "ele"},
	speed:      {"speedmps", "speedms"},
	course:     {"course", "bearing"},
	accuracy:   {"accuracym", "accuracy"},
	battery:    {"batterypct"},
}

// simplify spells "GPS Latitude (decimal degrees)" as "latitude".
func simplify(heading string) string {
	words := strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"gps", "wgs", "decimal", "degrees", "deg", "dd"}, word)
	}), "")
}

// header is the row that names a table's columns.
type header struct {
	// line counts from 1.
	line      int
	separator rune
	names     []string
	index     map[column]int
}

// maxTitleLines is how many lines may stand above the header.
const maxTitleLines = 30

// findHeader returns, of the first lines that name a position, the one that names the most columns. It has none if none does.
func findHeader(head []byte) (best header) {
	lines := bytes.SplitN(head, lineEnd(head), maxTitleLines+2)
	for i, line := range lines[:min(len(lines), maxTitleLines+1)] {
		for _, separator := range ",;\t|" {
			h := header{line: i + 1, separator: separator, index: map[column]int{}}
			h.names, _ = h.reader(bytes.NewReader(line), line).Read() // A line that is no row names nothing.
			h.match()
			if (h.has(latitude) && h.has(longitude) || h.has(position) || h.has(easting) && h.has(northing)) && len(h.index) > len(best.index) {
				best = h
			}
		}
	}
	return best
}

// lineEnd allows for Excel's "CSV (Macintosh)".
func lineEnd(head []byte) []byte {
	if bytes.Contains(head, []byte("\n")) {
		return []byte("\n")
	}
	return []byte("\r")
}

func (h *header) match() {
	for i := range h.names {
		h.names[i] = simplify(h.names[i])
	}
	for c, spellings := range headings {
		for _, spelling := range spellings {
			if i := slices.Index(h.names, spelling); i >= 0 {
				h.index[c] = i
				break
			}
		}
	}
}

func (h header) has(c column) bool {
	_, ok := h.index[c]
	return ok
}

// repeats reports whether another column has the same name as c.
func (h header) repeats(c column) bool {
	return h.has(c) && slices.Contains(h.names[h.index[c]+1:], h.names[h.index[c]])
}

var quotedCell = regexp.MustCompile(`(?m)(^|[,;\t|]) *"`)

// reader reads rows, given how they begin.
func (h header) reader(r io.Reader, head []byte) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = h.separator, -1, h.separator != '\t'
	// A quote may be the sign for seconds. Where cells are quoted too, a stray one could swallow rows, and is an error.
	rows.LazyQuotes = !quotedCell.Match(head)
	return rows
}
