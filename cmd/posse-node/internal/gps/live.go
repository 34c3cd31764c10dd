package gps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

const (
	// settleTime is the pause that ends a receiver's burst of lines. One
	// sentence takes up to 170 ms at 4800 baud.
	settleTime = 250 * time.Millisecond
	// maxSilence is how long a stream that has worked may say nothing before it is opened afresh.
	maxSilence = 30 * time.Second
)

var errSilent = errors.New("no report")

// follow reports the fixes of a live stream until it ends or falls silent. Its
// first valid line must come within patience. It closes the stream.
func (s *Source) follow(ctx context.Context, stream io.ReadCloser, d decoder, patience time.Duration) error {
	scanner, lines := scanLines(stream), make(chan string)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			if line := scanner.Text(); line != "" {
				lines <- line
			}
		}
	}()
	defer func() {
		stream.Close()
		for range lines { // until the reader has gone
		}
	}()

	settled, silent := time.NewTimer(settleTime), time.NewTimer(patience)
	for ended := error(nil); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-silent.C:
			d.flush()
			ended = fmt.Errorf("%w for %v", errSilent, patience)
		case <-settled.C:
			d.flush()
		case line, open := <-lines:
			if !open {
				d.flush()
				ended = fmt.Errorf("connection lost: %w", cmp.Or(scanner.Err(), io.EOF))
			} else if s.count(d.decode(line)) {
				settled.Reset(settleTime)
				patience = maxSilence
				silent.Reset(patience)
			}
		}
		for _, fix := range d.take() {
			s.emit(s.date(fix))
		}
		if ended != nil {
			return ended
		}
	}
}

// count notes the outcome of one line, and reports whether it was valid.
func (s *Source) count(err error) bool {
	s.change(func(st *Status) {
		switch {
		case err == nil:
			st.Connected, st.LastError = true, ""
		// Noise at a wrong speed is not the receiver's fault.
		case st.Connected && !errors.Is(err, errForeign):
			st.BadLines++
		}
	})
	return err == nil
}

const (
	day = 24 * time.Hour
	// rollover is how often the week number that satellites send wraps around.
	rollover = 1024 * 7 * day
	// longestOff is the most by which a clock with no battery is taken to lag.
	longestOff = 5 * 365 * day
)

// released is a date before which no live fix can have been made.
var released = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// date mends the date of a live fix, and warns the first time.
func (s *Source) date(fix beacons.Fix) Report {
	t, fromGPS := liveTime(fix.Time, s.now())
	if !t.Equal(fix.Time) && !s.Status().WrongDate {
		s.change(func(st *Status) { st.WrongDate = true })
		slog.Warn("the GPS receiver's date is wrong, as after a week rollover; correcting it",
			"source", s.spec, "receiver", fix.Time, "corrected", t)
	}
	fix.Time = t
	return Report{Fix: fix, GPSTime: fromGPS}
}

// liveTime decides when a fix that has just arrived was made. The receiver may
// be out by whole rollovers, and the clock by anything.
func liveTime(receiver, clock time.Time) (t time.Time, fromGPS bool) {
	if t = receiver.Add(clock.Sub(receiver).Round(rollover)); t.Sub(clock).Abs() < day {
		return t, true
	}
	if !clock.Before(released) && receiver.Sub(clock) > longestOff {
		return clock.UTC(), false // gpsd "corrects" an old log into the future
	}
	if !receiver.Before(released) {
		return receiver, true // it is the clock that is wrong
	}
	for t = receiver; t.Before(released); {
		t = t.Add(rollover)
	}
	// A clock with no battery resumes from when it was last on.
	if clock.Before(released) || t.Sub(clock).Abs() < 365*day {
		return t, true
	}
	return clock.UTC(), false
}
