// Package kml reads KML and KMZ, within the limits of [content] and [xmlscan]. It follows no link.
package kml

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/xmlscan"
)

// Read reads a KML document.
func Read(r io.Reader) (*content.Content, error) {
	var c content.Content
	s := xmlscan.New(r)
	err := s.Each(func(e xml.StartElement) error {
		switch e.Name.Local {
		case "Placemark":
			line := s.Line()
			feature, err := readPlacemark(s)
			if err != nil {
				return err
			} else if feature.Parts == nil {
				c.Notes.Count("Placemarks with no point, line or polygon, left out", 1)
			}
			return xmlscan.OnLine(line, c.AddFeature(feature))
		case "NetworkLink":
			c.Notes.Count("Links to other files, not followed", 1)
		case "GroundOverlay", "PhotoOverlay", "ScreenOverlay":
			c.Notes.Count("Pictures, left out", 1)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.Finish()
}

// ErrNoDocument means that an archive is not a KMZ file.
var ErrNoDocument = errors.New("the archive has no KML file")

// ReadKMZ reads an archive's doc.kml or, if it has none, its first KML file.
func ReadKMZ(archive *zip.Reader) (*content.Content, error) {
	documents := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		// Beside each file, macOS packs one of its own with "._" before the name.
		return !strings.EqualFold(path.Ext(f.Name), ".kml") || strings.HasPrefix(path.Base(f.Name), "._")
	})
	if len(documents) == 0 {
		return nil, ErrNoDocument
	}
	document := documents[max(0, slices.IndexFunc(documents, func(f *zip.File) bool { return f.Name == "doc.kml" }))]
	if document.UncompressedSize64 > content.MaxFileBytes {
		return nil, fmt.Errorf("unpacked, it is %w", content.ErrTooLarge)
	}
	unpacked, err := document.Open()
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	c, err := content.Read(unpacked, func([]byte) content.Reader { return Read })
	if err != nil {
		return nil, fmt.Errorf("%.60q: %w", document.Name, err)
	}
	c.Notes.Count("Other KML files in the archive, left out", len(documents)-1)
	return c, nil
}
