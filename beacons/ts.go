package beacons

import "time"

// TS orders one source's beacons. It follows Unix time in seconds where it can,
// but its only promise is to rise. Save it before sending it.
type TS uint32

// After reports whether t is strictly newer than u. It allows for wrap-around,
// so it is a total order only among values less than 2^31 apart; of two that
// are exactly that far apart, neither is newer.
func (t TS) After(u TS) bool { return int32(t-u) > 0 }

// The clock is believed from 2025 to 2079. That, and the ten years before it
// from which a source with no clock counts, are less than 2^31 seconds.
const (
	clockStart = 1735689600
	clockEnd   = 3471292800
)

// FirstTS stands for the last ts of a source that has made no beacon.
const FirstTS TS = clockStart - 10*365*24*60*60

// Plausible reports whether t could be the real time. Machines with no clock
// battery start in 1970 or at a firmware's build date, and faulty ones in 2086.
func Plausible(t time.Time) bool { return t.Unix() >= clockStart && t.Unix() < clockEnd }

// Next returns the ts that follows t for a beacon of a given time: that time, if
// it is plausible and newer, and otherwise t+1.
func (t TS) Next(at time.Time) TS {
	if next := TS(at.Unix()); Plausible(at) && next.After(t) {
		return next
	}
	return t + 1
}

// Time returns t as Unix time.
func (t TS) Time() time.Time { return time.Unix(int64(t), 0).UTC() }
