package gps

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// ggaLog gathers GGA fixes. They have only a time of day, and take their dates
// from the ZDA sentences around them.
type ggaLog struct {
	fixes []ggaFix
	dated int       // how many of them have been dated
	known time.Time // the latest moment whose date is known

	count, void int
	clock       time.Duration // of the last one counted
}

// ggaFix is small, as a whole log may have to wait for its date.
type ggaFix struct {
	at               beacons.Position
	altitude         *float64
	clock            time.Duration
	unixDay          int32
	dated, estimated bool
}

func (g *ggaFix) date(t time.Time) {
	g.unixDay, g.dated = int32(t.Truncate(day).Unix()/secondsInDay), true
}

func (g ggaFix) fix() beacons.Fix {
	fix := beacons.Fix{Position: g.at, Detail: beacons.Detail{AltitudeM: g.altitude}}
	if g.dated {
		fix.Time = time.Unix(int64(g.unixDay)*secondsInDay, 0).Add(g.clock)
	}
	return fix
}

const secondsInDay = int64(day / time.Second)

// gga counts a sentence's fix, and keeps it if told to.
func (l *ggaLog) gga(f []string, keep bool) error {
	if voidGGA(f) {
		l.void++
		return nil
	}
	clock, errClock := parseClock(f[1])
	at, errAt := parsePlace(f[2:6])
	if err := errors.Join(errClock, errAt); err != nil || at == (beacons.Position{}) || l.count > 0 && clock == l.clock {
		return err
	}
	if err := at.Validate(); err != nil {
		return err
	}
	if l.count, l.clock = l.count+1, clock; keep {
		l.fixes = append(l.fixes, ggaFix{at: at, altitude: optional(f[9]), clock: clock, estimated: f[6] == "6"})
	}
	return nil
}

// zda dates the fixes since the last: those that lead up to it without a pause
// from it, and any others from what came before them.
func (l *ggaLog) zda(f []string) error {
	const pause = 5 * time.Minute
	if len(f) < 5 {
		return errors.New("short ZDA sentence")
	}
	if f[1] == "" || f[4] == "" {
		return nil // The receiver does not know the date yet.
	}
	stated := strings.Join(f[1:5], " ")
	now, err := time.Parse("150405 02 01 2006", stated)
	if err != nil || now.Year() < 1970 || now.Year() > 9000 {
		return fmt.Errorf("bad date %q", stated)
	}
	first := len(l.fixes)
	for next := now; first > l.dated; first-- {
		t := nearest(next, l.fixes[first-1].clock)
		if !l.known.IsZero() && next.Sub(t).Abs() > pause {
			break
		}
		l.fixes[first-1].date(t)
		next = t
	}
	l.dateForward(first)
	l.dated, l.known = len(l.fixes), now
	return nil
}

// dateForward dates the fixes up to an index, each from the one before.
func (l *ggaLog) dateForward(end int) {
	for ; l.dated < end && !l.known.IsZero(); l.dated++ {
		l.known = nearest(l.known, l.fixes[l.dated].clock)
		l.fixes[l.dated].date(l.known)
	}
}

// nearest returns the moment with a time of day that is within half a day of t.
func nearest(t time.Time, clock time.Duration) time.Time {
	return t.Add(-clock).Round(day).Add(clock)
}
