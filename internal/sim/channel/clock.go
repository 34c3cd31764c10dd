package channel

import (
	"container/heap"
	"time"
)

// Clock is virtual time, counted from the start of a run, and the events that
// are still to come. Events due at the same moment run in the order in which
// they were scheduled, so a run repeats exactly. The zero Clock is ready.
type Clock struct {
	now       time.Duration
	scheduled uint64
	agenda    agenda
}

// Now returns the time since the run began.
func (c *Clock) Now() time.Duration { return c.now }

// At runs f once at time t, or as soon as possible if t has passed.
func (c *Clock) At(t time.Duration, f func()) { c.NewTimer(f).Set(t) }

// After runs f once, d from now.
func (c *Clock) After(d time.Duration, f func()) { c.At(c.now+d, f) }

// Step jumps to the next event and runs it. It reports false if there is none.
func (c *Clock) Step() bool {
	if len(c.agenda) == 0 {
		return false
	}
	t := heap.Pop(&c.agenda).(*Timer)
	c.now = t.due
	t.run()
	return true
}

// RunUntil runs every event due by t, and then moves the clock on to t.
func (c *Clock) RunUntil(t time.Duration) {
	for len(c.agenda) > 0 && c.agenda[0].due <= t {
		c.Step()
	}
	c.now = max(c.now, t)
}

// Timer is an event that can be moved, called off and used again.
type Timer struct {
	clock *Clock
	run   func()
	due   time.Duration
	order uint64
	index int // in the agenda, or unset
}

const unset = -1

// NewTimer returns a timer that runs f. It is not yet set.
func (c *Clock) NewTimer(f func()) *Timer {
	return &Timer{clock: c, run: f, index: unset}
}

// Set makes the timer fire at time at, in place of any time set before, or as
// soon as possible if at has passed.
func (t *Timer) Set(at time.Duration) {
	c := t.clock
	c.scheduled++
	t.due, t.order = max(at, c.now), c.scheduled
	if t.Pending() {
		heap.Fix(&c.agenda, t.index)
	} else {
		heap.Push(&c.agenda, t)
	}
}

// Stop calls the timer off, if it is set.
func (t *Timer) Stop() {
	if t.Pending() {
		heap.Remove(&t.clock.agenda, t.index)
	}
}

// Pending reports whether the timer is set and has yet to fire.
func (t *Timer) Pending() bool { return t.index != unset }

// Due returns the time for which the timer was last set.
func (t *Timer) Due() time.Duration { return t.due }

// agenda is a heap of timers, soonest first.
type agenda []*Timer

func (a agenda) Len() int { return len(a) }

func (a agenda) Less(i, j int) bool {
	if a[i].due != a[j].due {
		return a[i].due < a[j].due
	}
	return a[i].order < a[j].order
}

func (a agenda) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].index, a[j].index = i, j
}

func (a *agenda) Push(x any) {
	t := x.(*Timer)
	t.index = len(*a)
	*a = append(*a, t)
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	t := (*a)[last]
	(*a)[last], t.index = nil, unset
	*a = (*a)[:last]
	return t
}
