package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/node"
)

// Import gives a node a GPX or NMEA file: its tracks under the name as, and its
// waypoints as markers. Errors call it file. The node need not be running.
func Import(ctx context.Context, n *node.Node, as, file string, content io.Reader) (api.Imported, error) {
	read, err := gps.ReadTrack(file, content)
	if errors.Is(err, gps.ErrTooLarge) {
		return api.Imported{}, refuse(http.StatusRequestEntityTooLarge, "%v", err)
	} else if err != nil {
		return api.Imported{}, refuse(http.StatusBadRequest, "%v", err)
	}
	into, added, err := n.ImportTracks(ctx, as, each(read.Logs, logPoints)...)
	if err != nil {
		return api.Imported{}, err
	}
	got := api.Imported{
		Name: as, Points: read.Len(), Added: added, Skipped: read.Skipped, Estimated: read.Estimated, CutOff: read.CutOff,
		Tracks: each(into, trackName), Notes: orEmpty(read.Notes),
	}
	for _, t := range into {
		if t.Name != norm.NFC.String(strings.TrimSpace(as)) {
			got.Notes = append(got.Notes, fmt.Sprintf("A track overlaps in time with another of that name, so it is called “%s”.", t.Name))
		}
	}
	if len(read.Waypoints) == 0 {
		return got, nil
	}
	names, err := n.ImportMarkers(ctx, each(read.Waypoints, func(w gps.Waypoint) node.Marker {
		return node.Marker{Name: cmp.Or(w.Name, "Waypoint"), Position: w.Position}
	}))
	if err != nil {
		return api.Imported{}, fmt.Errorf("the file's points were taken, but not its waypoints: %w", err)
	}
	return withMarkers(got, read.Waypoints, names), nil
}

func logPoints(log *tracks.Log) iter.Seq[node.Point] {
	return func(yield func(node.Point) bool) {
		log.Points(func(p tracks.Point) bool { return yield(node.Point(p)) })
	}
}

// withMarkers tells what came of the waypoints, given the names of their new markers.
func withMarkers(got api.Imported, waypoints []gps.Waypoint, names []string) api.Imported {
	const slowOnRadio = 20
	var renamed []string
	for i, name := range names {
		if name == "" {
			continue
		}
		if got.Markers++; name != waypoints[i].Name {
			renamed = append(renamed, "“"+name+"”")
		}
	}
	if renamed != nil {
		got.Notes = append(got.Notes, "Waypoints whose names were taken, missing or too long are marked as "+strings.Join(renamed, ", ")+".")
	}
	if held := len(names) - got.Markers; held > 0 {
		got.Notes = append(got.Notes, fmt.Sprintf("Waypoints that were markers already: %d.", held))
	}
	if got.Markers >= slowOnRadio {
		got.Notes = append(got.Notes, fmt.Sprintf("By radio alone, %d markers may take %d minutes to reach everyone.", got.Markers, got.Markers/2))
	}
	return got
}

func (s *server) importTrack(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	file := cmp.Or(query.Get("file"), "the file")
	if r.ContentLength > gps.MaxFileBytes {
		return refuse(http.StatusRequestEntityTooLarge, "%s: %v", file, gps.ErrTooLarge)
	}
	imported, err := Import(r.Context(), s.Node, query.Get("as"), file, r.Body)
	if err != nil {
		// A client that is still sending would see a broken connection, and not the reason.
		_, _ = io.CopyN(io.Discard, r.Body, gps.MaxFileBytes)
		return err
	}
	return reply(w, imported)
}
