package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/mapget"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

type mapCmd struct {
	Get mapGetCmd `cmd:"" help:"Download the tiles of an area into an MBTiles file, for run --map. The same command resumes it."`
}

type mapGetCmd struct {
	BBox        box           `name:"bbox" required:"" placeholder:"W,S,E,N" help:"The area's west, south, east and north edges, in degrees. Across longitude 180, get each side in turn."`
	Source      mapget.Source `required:"" secret:"" placeholder:"usgs|URL" help:"Where the tiles come from: usgs, for the United States, or a URL with {z}, {x} and {y} whose terms allow downloads. Use {-y} for rows from the south."`
	Out         string        `required:"" placeholder:"FILE" predictor:"file" help:"The MBTiles file to make, or to add to."`
	MaxZoom     zoom          `default:"16" placeholder:"N" help:"The finest zoom, up to 22; each step takes four times the tiles (default: 16, about 2 m a pixel)."`
	MinZoom     zoom          `placeholder:"N" help:"The coarsest zoom (default: 0)."`
	Attribution string        `placeholder:"TEXT" help:"The credit that the page shows (default: the one already in the file, or else the source's name)."`
	consent
}

type box tile.Bounds

func (b *box) UnmarshalText(text []byte) error {
	bounds, err := tile.ParseBounds(string(text))
	*b = box(bounds)
	return err
}

// String gives the box's size and middle in words, in which a slip is easy to see.
func (b box) String() string {
	lat, lon := (b.South+b.North)/2, (b.West+b.East)/2
	degreeKM := beacons.Position{}.DistanceM(beacons.Position{Lat: 1}) / 1000
	northSouth, eastWest := "N", "E"
	if lat < 0 {
		northSouth = "S"
	}
	if lon < 0 {
		eastWest = "W"
	}
	return fmt.Sprintf("%.1f by %.1f km around %.3f°%s %.3f°%s", (b.East-b.West)*degreeKM*math.Cos(lat*math.Pi/180), (b.North-b.South)*degreeKM,
		math.Abs(lat), northSouth, math.Abs(lon), eastWest)
}

type zoom int

func (z *zoom) UnmarshalText(text []byte) error { return readInt(z, text, 0, 22) }

func (cmd mapGetCmd) Run(ctx context.Context, c console) error {
	if cmd.Out == "" {
		return errors.New("--out: the path is empty")
	} else if strings.EqualFold(filepath.Ext(cmd.Out), ".pmtiles") {
		return errors.New("--out: the file will be MBTiles, so end its name in .mbtiles")
	}
	req := mapget.Request{
		Source: cmd.Source, Bounds: tile.Bounds(cmd.BBox), MinZoom: int(cmd.MinZoom), MaxZoom: int(cmd.MaxZoom),
		Attribution: cmd.Attribution, Path: kong.ExpandPath(cmd.Out),
	}
	shown := &downloadReport{console: c, agree: func(p mapget.Progress) error { return cmd.agree(ctx, c, p) }}
	p, err := mapget.Download(ctx, req, http.DefaultTransport, shown)
	shown.endLine()
	if err != nil {
		if !shown.began.IsZero() && p.Stored > 0 {
			c.note("%d of %d tiles are left. The same command goes on from here.", p.Left(), p.Total)
		}
		return err
	}
	if p.Finest < req.MaxZoom {
		warn(c, fmt.Sprintf("%s has nothing finer than zoom %d here. Check that the box lies in what it covers.", cmd.Source, p.Finest))
	} else if p.Absent > 0 {
		warn(c, fmt.Sprintf("%s does not have %d of the %d tiles.", cmd.Source, p.Absent, p.Total))
	}
	if p.Absent > 0 {
		c.note("Only a download to a new file asks for those tiles again.")
	}
	info, err := os.Stat(req.Path)
	if err != nil {
		return err
	}
	return c.print("%s has %d tiles of the area, and is %s. Give it to `posse-node run --map`.", cmd.Out, p.Stored, formatSize(info.Size()))
}

// agree shows the size of a download, and asks whether to begin.
func (cmd mapGetCmd) agree(ctx context.Context, c console, p mapget.Progress) error {
	c.note("%s, from %s: %d tiles at zooms %d to %d.", cmd.BBox, cmd.Source, p.Total, cmd.MinZoom, cmd.MaxZoom)
	if p.Left() == 0 {
		return nil
	}
	bytes, least := p.Estimate()
	c.note("%d to fetch: roughly %s, in %s or more.", p.Left(), formatSize(bytes), max(least.Round(time.Second), time.Second))
	return cmd.confirm(ctx, c, "Download them?")
}
