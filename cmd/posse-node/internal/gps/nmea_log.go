package gps

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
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

	log         *content.Track
	last        time.Time // of the log's last point
	estimated   int
	valid, void int // sentences
}

// ErrNotNMEA means that no line of a file looks like a sentence.
var ErrNotNMEA = errors.New("neither GPX nor NMEA")

// ReadNMEA reads a log of sentences as one track.
func ReadNMEA(r io.Reader) (*content.Content, error) {
	l := nmeaLog{receiver: nmea{estimates: true}, log: new(content.Track)}
	track := new(content.Content)
	var damage error
	for lines := scanLines(r); lines.Scan(); {
		if err := l.decode(lines.Text()); err == nil {
			l.valid++
		} else if !errors.Is(err, errForeign) {
			track.Skipped++
			damage = err
		}
		if max(l.log.Len(), len(l.ggas.fixes)) > tracks.MaxImportPoints {
			return nil, content.ErrTooManyPoints
		}
	}
	l.finish()
	switch {
	case l.log.Len() > 0:
		return l.track(track), nil
	case l.valid > 0:
		return nil, fmt.Errorf("no position: none of its %d NMEA sentences has a fix, and %d more are damaged", l.valid, track.Skipped)
	case damage != nil:
		return nil, fmt.Errorf("neither GPX nor valid NMEA: %d lines are damaged (%w)", track.Skipped, damage)
	}
	return nil, ErrNotNMEA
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

func (l *nmeaLog) track(t *content.Content) *content.Content {
	t.Tracks, t.Estimated = []*content.Track{l.log}, l.estimated
	if l.last.IsZero() {
		t.Notes.Say("The log has no date in it, so its points have no times.")
	}
	t.Notes.Count("Points that the receiver marked as estimated", t.Estimated)
	t.Notes.Count("Damaged lines, left out", t.Skipped)
	if l.hasRMC {
		t.Notes.Count("RMC sentences without a fix, left out", l.void)
		t.Notes.Count("GGA fixes without an RMC sentence, left out", l.ggas.count-l.log.Len())
	} else {
		t.Notes.Count("GGA sentences without a fix, left out", l.ggas.void)
	}
	return t
}
