// Package kml reads KML and KMZ, within the limits of [content] and [xmlscan]. It follows no link out of the file.
package kml

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/xmlscan"
)

// Read reads a KML document.
func Read(r io.Reader) (*content.Content, error) {
	var c content.Content
	if err := readInto(&c, r, func(string) bool { return false }); err != nil {
		return nil, err
	}
	return c.Finish()
}

// readInto adds a document to c. It gives each link to follow, which reports whether it will be read.
func readInto(c *content.Content, r io.Reader, follow func(href string) bool) error {
	s := xmlscan.New(r)
	return s.Each(func(e xml.StartElement) error {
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
			return eachText(s, "href", func(href string) error {
				if !follow(strings.TrimSpace(href)) {
					c.Notes.Count("Links to other files, not followed", 1)
				}
				return nil
			})
		case "GroundOverlay", "PhotoOverlay", "ScreenOverlay":
			c.Notes.Count("Pictures, left out", 1)
		}
		return nil
	})
}
