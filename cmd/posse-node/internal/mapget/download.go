// Package mapget downloads the raster tiles of an area into an MBTiles file.
//
// It asks for one tile at a time, and at most ten a second, from the coarsest zoom
// to the finest. One download has at most 100,000 tiles, each of at most 4 MiB and
// 2,048 pixels a side.
package mapget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/mbtiles"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

// maxFailures in a row end a download. Fewer are passed over, and left for the next.
const maxFailures = 5

// Watcher is told how a download goes.
type Watcher interface {
	// Begin is called before any request. An error ends the download.
	Begin(Progress) error
	Advance(Progress)
	// Wait is called before each wait to try a tile again.
	Wait(cause error, wait time.Duration)
}

// Download fetches those tiles of a request that its file does not know of yet. What
// it has fetched is kept, however it ends. It leaves no file that has no image, unless ctx ends.
func Download(ctx context.Context, req Request, transport http.RoundTripper, watcher Watcher) (p Progress, err error) {
	tiles, err := req.tiles()
	if err != nil {
		return p, err
	}
	file, err := mbtiles.OpenWriter(req.Path, req.Source.identity())
	if err != nil {
		return p, err
	}
	known, err := file.Known()
	if err != nil {
		return p, errors.Join(err, file.Close())
	}
	d := download{Request: req, file: file, watcher: watcher, progress: Progress{Total: len(tiles)}}
	err = d.run(ctx, fetcher{transport, rate.NewLimiter(requestsPerSecond, 1), watcher.Wait}, tiles, known)
	err = cmp.Or(err, file.Close())
	hasImage := slices.Contains(slices.Collect(maps.Values(known)), true)
	if !hasImage && (ctx.Err() == nil || len(known) == 0) {
		err = cmp.Or(err, os.Remove(req.Path)) // It would stand in the way of a corrected URL.
	}
	return d.progress, err
}

type download struct {
	Request
	file     *mbtiles.Writer
	watcher  Watcher
	progress Progress
}

// run fetches the tiles that are not known, and adds them to known.
func (d *download) run(ctx context.Context, f fetcher, tiles []tile.ID, known map[tile.ID]bool) error {
	var wanted []tile.ID
	for _, id := range tiles {
		if stored, ok := known[id]; ok {
			d.progress.count(id, stored)
		} else {
			wanted = append(wanted, id)
		}
	}
	if err := d.watcher.Begin(d.progress); err != nil {
		return err
	}
	if err := d.describe(); err != nil {
		return fmt.Errorf("%s: %w", d.Path, err)
	}
	var failure error
	inARow := 0
	for _, id := range wanted {
		image, err := f.fetch(ctx, d.Source.url(id))
		if err != nil {
			failure, inARow = fmt.Errorf("tile %s: %w", id, err), inARow+1
			if !errors.Is(err, errBadTile) {
				return failure
			} else if inARow == maxFailures {
				return fmt.Errorf("%w; if it has no zoom %d, leave that out with --min-zoom or --max-zoom", failure, id.Z)
			}
			continue
		}
		if err := d.file.Put(id, image); err != nil {
			return fmt.Errorf("%s: %w", d.Path, err)
		}
		known[id], inARow = image != nil, 0
		d.progress.count(id, image != nil)
		d.watcher.Advance(d.progress)
	}
	if failure == nil && d.progress.Stored == 0 {
		return fmt.Errorf("%s has none of these tiles; check the URL, and that the box lies in what it covers", d.Source)
	}
	return failure
}

// describe adds the request to what the file says of itself.
func (d *download) describe() error {
	held, bounds := d.file.About(), d.Bounds
	if held.Bounds != (tile.Bounds{}) {
		bounds = bounds.Union(held.Bounds)
	}
	attribution := cmp.Or(html.EscapeString(d.Attribution), held.Attribution, html.EscapeString(d.Source.attribution))
	return d.file.Describe(tile.About{Name: d.Source.name, Attribution: attribution, Bounds: bounds})
}
