package kml

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// ErrNoDocument means that an archive is not a KMZ file.
var ErrNoDocument = errors.New("the archive has no KML file")

// ReadKMZ reads an archive's doc.kml or, if it has none, its first KML file, and then those in it that they link to.
func ReadKMZ(archive *zip.Reader) (*content.Content, error) {
	var first string
	a := kmz{unread: map[string]*zip.File{}, left: content.MaxFileBytes}
	for _, f := range archive.File {
		// Beside each file, macOS packs one of its own with "._" before the name.
		if strings.EqualFold(path.Ext(f.Name), ".kml") && !strings.HasPrefix(path.Base(f.Name), "._") {
			if a.unread[f.Name] = f; first == "" || f.Name == "doc.kml" {
				first = f.Name
			}
		}
	}
	if !a.follow(first) {
		return nil, ErrNoDocument
	}
	for i := 0; i < len(a.queue); i++ {
		if err := a.read(a.queue[i]); err != nil {
			return nil, err
		}
	}
	a.Notes.Count("Other KML files in the archive, left out", len(a.unread))
	return a.Finish()
}

// kmz gathers what an archive holds.
type kmz struct {
	content.Content
	unread map[string]*zip.File
	queue  []*zip.File
	left   uint64 // bytes that may still be unpacked
}

// follow queues the document with a name, if it is one that has not been queued.
func (a *kmz) follow(name string) bool {
	document, ok := a.unread[name]
	if ok {
		a.queue = append(a.queue, document)
		delete(a.unread, name)
	}
	return ok
}

func (a *kmz) read(document *zip.File) error {
	if document.UncompressedSize64 > a.left {
		return fmt.Errorf("unpacked, it is %w", content.ErrTooLarge)
	}
	a.left -= document.UncompressedSize64
	unpacked, err := document.Open()
	if err != nil {
		return err
	}
	defer unpacked.Close()
	add := func(text io.Reader) (*content.Content, error) {
		return nil, readInto(&a.Content, text, func(href string) bool { return a.follow(path.Join(path.Dir(document.Name), href)) })
	}
	if _, err := content.Read(unpacked, func([]byte) content.Reader { return add }); err != nil {
		return fmt.Errorf("%.60q: %w", document.Name, err)
	}
	return nil
}
