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

func (c *clock) advance(elapsed time.Duration, wall time.Time) { c.elapsed, c.wall = elapsed, wall }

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

// isFuture reports whether we know the date, and t is after it.
func (c *clock) isFuture(t time.Time) bool {
	now := c.date()
	return !now.IsZero() && t.After(now)
}

// clockSlack is how far apart two clocks may be, and both count as right.
const clockSlack = time.Minute

// aheadBy returns how far t is in the future, if that is more than clockSlack, or else 0.
func (c *clock) aheadBy(t time.Time) time.Duration {
	if !c.isFuture(t.Add(-clockSlack)) {
		return 0
	}
	return t.Sub(c.date())
}

// hint estimates the date from a neighbour's fresh fix, if we have no better
// source. Hints arrive late, so the estimate only moves forward, unless a hint
// is over an hour behind it: then the estimate is taken to have been wrong.
func (c *clock) hint(t time.Time) {
	if c.fromGPS || beacons.Plausible(c.wall) || !beacons.Plausible(t) {
		return
	}
	if start := t.Add(-c.elapsed); start.After(c.started) || c.started.Sub(start) > time.Hour {
		c.started = start
	}
}

// setGPS takes the true date, which from then on overrides the machine's.
func (c *clock) setGPS(t time.Time) {
	if beacons.Plausible(t) {
		c.started, c.fromGPS = t.Add(-c.elapsed), true
	}
}

// instant is a time on the elapsed scale, plus a nanosecond so that the zero
// value can mean "never".
type instant time.Duration

func (c *clock) instant() instant { return instant(c.elapsed + 1) }

// elapsed is the inverse of [clock.instant].
func (i instant) elapsed() time.Duration { return time.Duration(i) - 1 }

// within reports whether an instant was less than d ago.
func (c *clock) within(d time.Duration, i instant) bool {
	return i != 0 && c.elapsed-time.Duration(i) < d
}

// moment is a time in the past, known by its date, its age, both or neither.
type moment struct {
	date time.Time
	at   time.Duration // on the elapsed scale
	aged bool          // at is known
}

// after compares by age if both have one, and otherwise by date.
func (m moment) after(other moment) bool {
	if m.aged && other.aged {
		return m.at > other.at
	}
	return m.date.After(other.date)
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

// timestamp encodes a date, which may be zero. It is never 0, which marks a beacon.
func timestamp(t time.Time) int64 { return max(t.Unix(), undated) }

// timeOf decodes a timestamp. It returns zero for one that cannot be true.
func timeOf(timestamp int64) time.Time {
	if t := time.Unix(timestamp, 0).UTC(); beacons.Plausible(t) {
		return t
	}
	return time.Time{}
}
