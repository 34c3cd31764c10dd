// Package tracks stores where everyone walked.
//
// A track is named by a key that the caller chooses. Its points come from four
// places, in any order and any number of times: our own receivers
// ([Batch.Record]), beacons ([Batch.Hear]), other members' stretches
// ([Batch.Apply]) and files ([DB.Import]). A point is identified by its track,
// time and position, so none of them can double one.
package tracks

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Point is one fix of a track. An imported point may have no time.
type Point struct {
	beacons.Fix
	// Break says that the recorder began a new segment at this point.
	Break bool
}

// Units and ranges of a row. The database and the stretch encoding fix them.
const (
	perDegree = 10_000_000
	perUnit   = 1000
	maxDetail = 1e9 * perUnit
	details   = 5

	minTime = -62135596800000 // 0001-01-01, in Unix milliseconds
	maxTime = 253402300799999 // the end of 9999
	// A file with no time at all is placed somewhere from minPlace to minTime.
	minPlace = minTime - 1<<48
)

// A row's flags. Bits 0 to 4 say which details are known.
const (
	flagBreak   = 1 << 5
	flagUntimed = 1 << 6
)

// row is a point in whole units, as it is stored and sent. Rows sort by at,
// rank, lat and lon, and those four identify one within its track.
type row struct {
	// at is the time in Unix milliseconds or, with flagUntimed, only a place in the order.
	at int64
	// rank keeps the order of an imported file among points with the same at.
	rank     int64
	lat, lon int64
	flags    byte
	detail   [details]int64
}

func detailFields(d *beacons.Detail) [details]**float64 {
	return [...]**float64{&d.AltitudeM, &d.SpeedMPS, &d.CourseDeg, &d.AccuracyM, &d.BatteryPct}
}

// newRow rounds p. A senseless detail becomes unknown, as it must not cost the position.
func newRow(p Point) (row, error) {
	if err := p.Validate(); err != nil {
		return row{}, err
	}
	r := row{lat: int64(math.Round(p.Lat * perDegree)), lon: int64(math.Round(p.Lon * perDegree))}
	if p.Break {
		r.flags |= flagBreak
	}
	if p.Time.IsZero() {
		r.flags |= flagUntimed
	} else {
		r.at = p.Time.UnixMilli()
	}
	for i, field := range detailFields(&p.Detail) {
		if v := *field; v != nil && math.Abs(*v*perUnit) <= maxDetail {
			r.flags |= 1 << i
			r.detail[i] = int64(math.Round(*v * perUnit))
		}
	}
	return r, r.check()
}

func (r *row) has(detail int) bool { return r.flags&(1<<detail) != 0 }

func (r *row) check() error {
	earliest := int64(minTime + 1) // minTime itself is Go's zero time
	if r.flags&flagUntimed != 0 {
		earliest = minPlace
	}
	switch {
	case r.at < earliest || r.at > maxTime:
		return errors.New("the time is not within the years 1 to 9999")
	case r.rank < 0 || r.rank >= MaxImportPoints:
		return fmt.Errorf("rank %d is out of range", r.rank)
	}
	for _, v := range r.detail {
		if v < -maxDetail || v > maxDetail {
			return fmt.Errorf("detail %d is out of range", v)
		}
	}
	return r.position().Validate()
}

func (r *row) position() beacons.Position {
	return beacons.Position{Lat: float64(r.lat) / perDegree, Lon: float64(r.lon) / perDegree}
}

func (r *row) point() Point {
	p := Point{Fix: beacons.Fix{Position: r.position()}, Break: r.flags&flagBreak != 0}
	if r.flags&flagUntimed == 0 {
		p.Time = time.UnixMilli(r.at).UTC()
	}
	for i, field := range detailFields(&p.Detail) {
		if r.has(i) {
			*field = new(float64(r.detail[i]) / perUnit)
		}
	}
	return p
}

// floor rounds at down to a multiple of step, before 1970 too.
func floor(at, step int64) int64 { return at - (at%step+step)%step }
