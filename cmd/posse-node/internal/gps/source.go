// Package gps gets positions from receivers, from files and from what people type.
package gps

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

// Report is a valid fix from a [Source]. It always has a time.
type Report struct {
	beacons.Fix
	// GPSTime says that Time came from satellites, about a second ago at most,
	// so a machine with no clock may go by it. Otherwise it is this machine's.
	GPSTime bool
}

// Status is how a [Source] is doing.
type Status struct {
	// Kind is "gpsd", "serial", "replay" or "fixed".
	Kind string
	// Connected says that valid lines are coming, with or without a fix.
	Connected bool
	// LastFix is the last one reported. Its Time is zero if there was none.
	LastFix beacons.Fix
	// BadLines counts lines skipped for a wrong checksum or a senseless value.
	BadLines int
	// WrongDate says that the receiver's date has needed correcting.
	WrongDate bool
	// LastError says why it is not connected, or is empty.
	LastError string
}

// Source is where our own position comes from.
type Source struct {
	spec string
	// session reports fixes until it fails or ctx ends.
	session func(context.Context) error
	report  func(Report)
	now     func() time.Time

	mu     sync.Mutex
	status Status
}

const retryDelay = 2 * time.Second

var (
	wordy     = regexp.MustCompile(`[A-Za-z]{2}|^\D*$`)
	trackFile = regexp.MustCompile(`(?i)\.(gpx|nmea|log|txt)$`)
	webLink   = regexp.MustCompile(`(?i)^https?://`)
)

// fileLike tells a mistyped file name from a place, mistyped or not.
func fileLike(spec string) bool {
	return trackFile.MatchString(spec) || wordy.MatchString(spec) && !place.IsReference(spec)
}

// Open checks a source: gpsd://HOST:PORT, a serial port, a GPX or NMEA file to
// replay, or a fixed place. It reads a file at once, and connects to nothing,
// so a receiver may be plugged in later.
func Open(spec string) (*Source, error) {
	s := &Source{spec: spec, now: time.Now}
	info, statErr := os.Stat(spec)
	switch {
	case strings.Contains(spec, "://") && !webLink.MatchString(spec):
		address, err := gpsdAddress(spec)
		if err != nil {
			return nil, fmt.Errorf("GPS source %q: %w", spec, err)
		}
		s.status.Kind, s.session = "gpsd", func(ctx context.Context) error { return s.watchGPSD(ctx, address) }
	case statErr == nil && info.Mode()&fs.ModeCharDevice != 0, statErr != nil && portPattern.MatchString(spec):
		r := newReceiver(spec)
		s.status.Kind, s.session = "serial", func(ctx context.Context) error { return r.listen(ctx, s) }
	case statErr == nil:
		track, err := readFile(spec)
		if err != nil {
			return nil, err
		}
		s.status.BadLines = track.Skipped
		s.status.Kind, s.session = "replay", func(ctx context.Context) error { return s.replay(ctx, track.way()) }
	case fileLike(spec):
		return nil, fmt.Errorf("GPS source %q: %w; want gpsd://HOST:PORT, a serial port, a GPX or NMEA file, or LAT,LON",
			spec, errors.Unwrap(statErr))
	default:
		p, err := place.Parse(spec)
		if err != nil {
			return nil, err
		}
		slog.Info("staying at a fixed place", "at", place.Echo(p, spec))
		s.status.Kind, s.session = "fixed", func(ctx context.Context) error { return s.stay(ctx, p) }
	}
	return s, nil
}

// Run calls report with each fix, one call at a time, until ctx ends. It
// reconnects by itself. Call it once.
func (s *Source) Run(ctx context.Context, report func(Report)) {
	s.report = report
	for {
		err := s.session(ctx)
		if ctx.Err() != nil {
			s.change(func(st *Status) { st.Connected = false })
			return
		}
		if s.Status().LastError == "" {
			slog.Warn("no GPS", "source", s.spec, "cause", err)
		}
		s.change(func(st *Status) { st.Connected, st.LastError = false, err.Error() })
		if errors.Is(err, errReplayEnded) {
			<-ctx.Done()
		}
		if sleep(ctx, retryDelay) != nil {
			return
		}
	}
}

// Status may be called at any time.
func (s *Source) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

func (s *Source) change(edit func(*Status)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.status)
}

func (s *Source) emit(r Report) {
	s.change(func(st *Status) { st.Connected, st.LastFix = true, r.Fix })
	s.report(r)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
