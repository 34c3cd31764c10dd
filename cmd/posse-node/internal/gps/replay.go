package gps

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/gpx"
	"github.com/posse-mesh/posse/internal/tracks"
)

var errReplayEnded = errors.New("the replay has reached the end of its file")

// recording is a GPX or NMEA file to replay.
type recording struct{ *content.Content }

func readFile(path string) (recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return recording{}, err
	}
	defer f.Close()
	c, err := content.Read(f, chooseReader)
	if err != nil {
		return recording{}, fmt.Errorf("%s: %w", path, err)
	}
	return recording{c}, nil
}

func chooseReader(head []byte) content.Reader {
	if bytes.HasPrefix(head, []byte("<")) {
		return gpx.Read
	}
	return ReadNMEA
}

// way returns a file's points or, if it has none, those of its shapes or its waypoints.
func (r recording) way() []tracks.Point {
	points := slices.Collect(r.Points)
	if points != nil {
		return points
	}
	for _, s := range r.Shapes {
		for _, at := range s.Points {
			points = append(points, tracks.Point{Fix: beacons.Fix{Position: at}})
		}
	}
	if points == nil {
		for _, m := range r.Markers {
			points = append(points, tracks.Point{Fix: m.Fix})
		}
	}
	return points
}

// replay reports points as of now, at their own pace or, where the file gives none, one a second.
func (s *Source) replay(ctx context.Context, points []tracks.Point) error {
	for i, p := range points {
		if i > 0 {
			pause := time.Second
			if last := points[i-1].Time; !last.IsZero() && p.Time.After(last) {
				pause = p.Time.Sub(last)
			}
			if err := sleep(ctx, pause); err != nil {
				return err
			}
		}
		p.Time = s.now().UTC()
		s.emit(Report{Fix: p.Fix})
	}
	return errReplayEnded
}

// stay reports one place afresh every second.
func (s *Source) stay(ctx context.Context, p beacons.Position) error {
	for {
		s.emit(Report{Fix: beacons.Fix{Position: p, Time: s.now().UTC()}})
		if err := sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}
