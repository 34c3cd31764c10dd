package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/node"
)

// Import is a file that is handed in.
type Import struct {
	// As, unless it is empty, names all the file's tracks.
	As string
	// File is the file's name, for errors and for tracks that have none.
	File string
	// Preview changes nothing, and tells what would come of the file.
	Preview bool
}

// Into gives a node the file's tracks, markers and shapes. The node need not be running.
func (in Import) Into(ctx context.Context, n *node.Node, r io.Reader) (api.Imported, error) {
	read, err := formats.Read(cmp.Or(in.File, "the file"), r, surroundings(n)...)
	if errors.Is(err, content.ErrTooLarge) {
		return api.Imported{}, refuse(http.StatusRequestEntityTooLarge, "%v", err)
	} else if err != nil {
		return api.Imported{}, refuse(http.StatusBadRequest, "%v", err)
	}
	got := api.Imported{
		Name: cmp.Or(in.As, in.stem()), Points: read.Len(), Skipped: read.Skipped, Estimated: read.Estimated, CutOff: read.CutOff,
		Tracks: []api.TrackName{}, Notes: orEmpty(read.Notes.Sentences()),
	}
	// The tracks go first, since a node may refuse them. Of a plan it leaves out what it cannot take.
	if err := in.takeTracks(ctx, n, read.Tracks, &got); err != nil {
		return api.Imported{}, err
	}
	if err := in.takePlan(ctx, n, read, &got); err != nil && got.Added > 0 {
		return api.Imported{}, fmt.Errorf("the file's tracks were taken, but not its markers, areas and lines: %w", err)
	} else if err != nil {
		return api.Imported{}, err
	}
	return got, nil
}

// stem makes a name of the file's.
func (in Import) stem() string {
	_, name := filepath.Split(in.File)
	return cmp.Or(fitName(strings.TrimSuffix(name, filepath.Ext(name))), "Import")
}

func (s *server) importFile(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	in := Import{As: query.Get("as"), File: query.Get("file")}
	if r.ContentLength > content.MaxFileBytes {
		return refuse(http.StatusRequestEntityTooLarge, "%s: %v", cmp.Or(in.File, "the file"), content.ErrTooLarge)
	}
	// A client that is still sending would see a broken connection, and not the reason for a refusal.
	defer func() { _, _ = io.CopyN(io.Discard, r.Body, content.MaxFileBytes) }()
	if query.Has("preview") {
		var err error
		if in.Preview, err = strconv.ParseBool(query.Get("preview")); err != nil {
			return refuse(http.StatusBadRequest, "preview is %.40q: want true or false", query.Get("preview"))
		}
	}
	imported, err := in.Into(r.Context(), s.Node, r.Body)
	if err != nil {
		return err
	}
	return reply(w, imported)
}
