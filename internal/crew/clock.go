package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// clock is the time as a member knows it. All timers and ages run on elapsed,
// so the date may be wrong, or jump, without disturbing them.
type clock struct {
	elapsed time.Duration
	wall    time.Time
	// started is the date at which elapsed was zero, as learned from outside.
	started time.Time
	fromGPS bool
}

// date returns the date, or zero if we do not know it.
func (c *clock) date() time.Time {
	switch believable := beacons.Plausible(c.wall); {
	case believable && !c.fromGPS:
		return c.wall.UTC()
	case c.started.IsZero():
		return time.Time{}
	}
	return c.started.Add(c.elapsed).UTC()
}

// hint takes a date that has just passed, for want of a believable clock. The
// latest is the least delayed, unless it is so much later that it was wrong.
func (c *clock) hint(t time.Time) {
	if c.fromGPS || beacons.Plausible(c.wall) || !beacons.Plausible(t) {
		return
	}
	if start := t.Add(-c.elapsed); start.After(c.started) || c.started.Sub(start) > time.Hour {
		c.started = start
	}
}

// SetGPSTime gives the true date. From then on it stands in for the machine's.
func (m *Member) SetGPSTime(t time.Time) {
	if beacons.Plausible(t) {
		m.clock.started, m.clock.fromGPS = t.Add(-m.clock.elapsed), true
	}
}

// Date returns the date as the member knows it, or zero if it does not.
func (m *Member) Date() time.Time { return m.clock.date() }

// moment is a time in the past, known by its date, its age, both or neither.
type moment struct {
	date time.Time
	at   time.Duration // on the elapsed scale
	aged bool          // at is known
}

func (c *clock) now() moment { return moment{c.date(), c.elapsed, true} }

// moment returns the moment of a date, which may be zero.
func (c *clock) moment(date time.Time) moment {
	now := c.date()
	if now.IsZero() || date.IsZero() {
		return moment{date: date}
	}
	return moment{date, c.elapsed - max(now.Sub(date), 0), true}
}

// age returns how long ago a moment was, or nil if that is unknown.
func (c *clock) age(m moment) *time.Duration {
	if !m.aged {
		if m = c.moment(m.date); !m.aged {
			return nil
		}
	}
	return new(c.elapsed - m.at)
}

// dateOf returns a moment's date by today's clock, or zero.
func (c *clock) dateOf(m moment) time.Time {
	if now := c.date(); m.aged && !now.IsZero() {
		return now.Add(m.at - c.elapsed)
	}
	return m.date
}

// undated is the timestamp of a message whose author did not know the date.
const undated = 1

func timestamp(t time.Time) int64 { return max(t.Unix(), undated) }

func timeOf(timestamp int64) time.Time {
	if t := time.Unix(timestamp, 0).UTC(); beacons.Plausible(t) {
		return t
	}
	return time.Time{}
}
