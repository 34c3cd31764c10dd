package beacons

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Position is a place in WGS 84 degrees.
type Position struct {
	Lat, Lon float64
}

// Validate refuses a position that is off the globe, and 0,0, which is what
// receivers report when they have no fix.
func (p Position) Validate() error {
	switch {
	case !(math.Abs(p.Lat) <= 90):
		return fmt.Errorf("latitude %v is not between -90 and 90", p.Lat)
	case !(math.Abs(p.Lon) <= 180):
		return fmt.Errorf("longitude %v is not between -180 and 180", p.Lon)
	case p == Position{}:
		return errors.New("0,0 is what a receiver reports when it has no fix")
	}
	return nil
}

const earthRadiusM = 6371008.8

// DistanceM returns the great-circle distance to q in metres.
func (p Position) DistanceM(q Position) float64 {
	const rad = math.Pi / 180
	north, east := math.Sin((q.Lat-p.Lat)*rad/2), math.Sin((q.Lon-p.Lon)*rad/2)
	h := north*north + math.Cos(p.Lat*rad)*math.Cos(q.Lat*rad)*east*east
	return 2 * earthRadiusM * math.Asin(math.Sqrt(min(h, 1)))
}

// Fix is where something was at one time.
type Fix struct {
	Position
	// Time is when the position was measured, or zero if that is unknown.
	Time time.Time
	Detail
}

// PoorAccuracyM is the accuracy beyond which a fix is probably a mast's or a network's.
const PoorAccuracyM = 100

// Detail is what else a receiver may know. Nil means unknown.
type Detail struct {
	AltitudeM  *float64 // above sea level
	SpeedMPS   *float64
	CourseDeg  *float64 // clockwise from true north
	AccuracyM  *float64
	BatteryPct *float64 // 0 to 100
}
