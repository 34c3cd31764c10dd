package gps

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

var errReplayEnded = errors.New("the replay has reached the end of its file")

func readFile(path string) (Track, error) {
	f, err := os.Open(path)
	if err != nil {
		return Track{}, err
	}
	defer f.Close()
	return ReadTrack(path, f)
}

// way returns a file's points or, if it has none, its waypoints.
func (t Track) way() []tracks.Point {
	points := slices.Collect(t.Points)
	if points == nil {
		for _, w := range t.Waypoints {
			points = append(points, tracks.Point{Fix: w.Fix})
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
