package beacons

import (
	"encoding/binary"
	"math"
)

// scale maps a quantity onto the whole numbers below unknown.
type scale struct {
	least, step float64
	unknown     uint16
}

var (
	altitude = scale{-1000, 1, 0xFFFF}
	speed    = scale{0, 0.25, 0xFF}
	course   = scale{0, 2, 0xFF} // below fullCircle
	accuracy = scale{0, 2, 0xFF}
	battery  = scale{0, 1, 0xFF}
)

const fullCircle = 180

// An accuracy beyond its scale takes the place of the course, which so poor a fix
// cannot know. Each value from fullCircle up then makes it this much larger: the
// accuracy byte is 254, and a course of 179+n means 508 m × 1.1^n, with n rounded up.
const coarseStep = 1.1

var mostAccuracyM = accuracy.step * float64(accuracy.unknown-1)

// encode holds a value that is off the scale at its nearer end.
func (s scale) encode(v *float64) uint16 {
	if v == nil || math.IsNaN(*v) {
		return s.unknown
	}
	return uint16(min(max(math.Round((*v-s.least)/s.step), 0), float64(s.unknown-1)))
}

func (s scale) decode(n uint16) *float64 {
	if n == s.unknown {
		return nil
	}
	return new(s.least + float64(n)*s.step)
}

var unknownDetail = Detail{}.encode()

func (d Detail) encode() [detailedLen - datedLen]byte {
	alt := altitude.encode(d.AltitudeM)
	heading := course.encode(d.CourseDeg)
	if heading != course.unknown {
		heading %= fullCircle
	}
	if d.AccuracyM != nil && *d.AccuracyM > mostAccuracyM {
		steps := math.Ceil(math.Log(*d.AccuracyM/mostAccuracyM)/math.Log(coarseStep) - 1e-9)
		heading = uint16(min(fullCircle-1+max(steps, 1), float64(course.unknown-1)))
	}
	return [...]byte{
		byte(alt >> 8), byte(alt), byte(speed.encode(d.SpeedMPS)), byte(heading),
		byte(accuracy.encode(d.AccuracyM)), byte(battery.encode(d.BatteryPct)),
	}
}

func decodeDetail(b []byte) Detail {
	heading, accuracyM := uint16(b[3]), accuracy.decode(uint16(b[4]))
	if heading >= fullCircle && heading != course.unknown && uint16(b[4]) == accuracy.unknown-1 {
		*accuracyM = math.Floor(*accuracyM * math.Pow(coarseStep, float64(heading-fullCircle+1)))
	}
	if heading >= fullCircle {
		heading = course.unknown
	}
	return Detail{
		AltitudeM:  altitude.decode(binary.BigEndian.Uint16(b)),
		SpeedMPS:   speed.decode(uint16(b[2])),
		CourseDeg:  course.decode(heading),
		AccuracyM:  accuracyM,
		BatteryPct: battery.decode(uint16(b[5])),
	}
}
