// Package formats reads a handed-in file, in whichever format its content shows it to be.
// Each format has a package below this one, except NMEA, which receivers speak too.
package formats

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/geojson"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/gpx"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/kml"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/table"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/xmlscan"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
)

// Read reads a file. It holds only a piece of it at a time, unless it is an archive. Errors begin with name.
// The places that it is near settle a table's grid references.
func Read(name string, r io.Reader, near ...beacons.Position) (*content.Content, error) {
	c, err := content.Read(r, func(head []byte) content.Reader { return choose(head, near) })
	if errors.Is(err, gps.ErrNotNMEA) {
		err = errors.New("not GPX, KML, KMZ, GeoJSON or NMEA, nor CSV with a header that names the columns lat and lon, or position")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

var (
	// A log may have other lines among its sentences, such as gpsd's JSON.
	nmeaLine = regexp.MustCompile(`(?m)^[^"\n]*\$[A-Z]{2}(RMC|GGA),`)
	webPage  = regexp.MustCompile(`^(?i)<(!doctype )?html`)
	jsonText = regexp.MustCompile(`^(\{|\[\s*[{\]])`)
)

func choose(head []byte, near []beacons.Position) content.Reader {
	if bytes.HasPrefix(head, []byte("<")) {
		return chooseXML(head)
	}
	if format, known := bySignature(head); known {
		return format.refuse
	}
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return readArchive
	case nmeaLine.Match(head):
	case jsonText.Match(head):
		return geojson.Read
	case table.Begins(head):
		return table.Reader(near...)
	case bytes.Contains(head, []byte(`"coordinates"`)):
		return geojson.Read // It names whatever stands before the JSON, such as a comment.
	}
	return gps.ReadNMEA // A log may begin with any amount of noise.
}

func chooseXML(head []byte) content.Reader {
	if webPage.Match(head) {
		return foreign{"a web page", "download the file that it links to"}.refuse
	}
	var root string
	_ = xmlscan.New(bytes.NewReader(head)).Each(func(e xml.StartElement) error { // The reader meets any fault again.
		root = e.Name.Local
		return io.EOF
	})
	if format, known := byRoot[root]; known {
		return format.refuse
	}
	switch root {
	case "kml", "Document":
		return kml.Read
	case "gpx", "":
		return gpx.Read
	}
	return foreign{fmt.Sprintf("XML that begins with <%.40s>", root), saveAs}.refuse
}

// maxArchived is the most files in an archive.
const maxArchived = 10_000

func readArchive(r io.Reader) (*content.Content, error) {
	packed, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	// Package zip would list them all first, in several times the memory.
	if bytes.Count(packed, []byte("PK\x01\x02")) > maxArchived {
		return nil, fmt.Errorf("the archive is over the limit of %d files", maxArchived)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged or cut off: %w", err)
	}
	c, err := kml.ReadKMZ(archive)
	if errors.Is(err, kml.ErrNoDocument) {
		return byEntries(archive).refuse(nil)
	}
	return c, err
}
