package gps

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// rewind is how far a log's time must go back to show that another log follows it.
const rewind = 10 * time.Second

// nmeaLog gathers the fixes of an NMEA file: those of its RMC sentences or, if it
// has none, those of its GGA sentences.
type nmeaLog struct {
	receiver nmea
	ggas     ggaLog
	hasRMC   bool

	log         *tracks.Log
	last        time.Time // of the log's last point
	estimated   int
	valid, void int // sentences
}

func readNMEA(r io.Reader) (track Track, _ error) {
	l := nmeaLog{receiver: nmea{estimates: true}, log: new(tracks.Log)}
	var damage error
	for lines := scanLines(r); lines.Scan(); {
		if err := l.decode(lines.Text()); err == nil {
			l.valid++
		} else if !errors.Is(err, errForeign) {
			track.Skipped++
			damage = err
		}
		if max(l.log.Len(), len(l.ggas.fixes)) > tracks.MaxImportPoints {
			return Track{}, errTooManyPoints
		}
	}
	l.finish()
	switch {
	case l.log.Len() > 0:
		return l.track(track), nil
	case l.valid > 0:
		return Track{}, fmt.Errorf("no position: none of its %d NMEA sentences has a fix, and %d more are damaged", l.valid, track.Skipped)
	case damage != nil:
		return Track{}, fmt.Errorf("neither GPX nor valid NMEA: %d lines are damaged (%w)", track.Skipped, damage)
	}
	return Track{}, errors.New("neither GPX nor NMEA")
}

func (l *nmeaLog) decode(line string) error {
	f, err := sentence(line)
	if err != nil {
		return err
	}
	before := l.receiver.fix.Time
	if err := l.receiver.apply(f); err != nil {
		return err
	}
	switch sentenceType(f) {
	case "RMC":
		l.hasRMC, l.ggas.fixes = true, nil
		if voidRMC(f) {
			l.void++
		} else if rmcMode(f) == "E" && !l.receiver.fix.Time.Equal(before) {
			l.estimated++
		}
		l.add(l.receiver.take()...)
	case "GGA":
		return l.ggas.gga(f, !l.hasRMC)
	case "ZDA":
		return l.ggas.zda(f)
	}
	return nil
}

func (l *nmeaLog) add(fixes ...beacons.Fix) {
	for _, fix := range fixes {
		_ = l.log.Add(tracks.Point{Fix: fix, Break: l.log.Len() == 0 || l.last.Sub(fix.Time) > rewind}) // It has been checked.
		l.last = fix.Time
	}
}

func (l *nmeaLog) finish() {
	l.receiver.flush()
	l.add(l.receiver.take()...)
	l.ggas.dateForward(len(l.ggas.fixes))
	for _, g := range l.ggas.fixes {
		if l.add(g.fix()); g.estimated {
			l.estimated++
		}
	}
}

func (l *nmeaLog) track(t Track) Track {
	t.Logs, t.Estimated = []*tracks.Log{l.log}, l.estimated
	if l.last.IsZero() {
		t.Notes = append(t.Notes, "The log has no date in it, so its points have no times.")
	}
	t.note("Points that the receiver marked as estimated", t.Estimated)
	t.note("Damaged lines, left out", t.Skipped)
	if l.hasRMC {
		t.note("RMC sentences without a fix, left out", l.void)
		t.note("GGA fixes without an RMC sentence, left out", l.ggas.count-l.log.Len())
	} else {
		t.note("GGA sentences without a fix, left out", l.ggas.void)
	}
	return t
}
