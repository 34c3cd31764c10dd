package client

import "time"

// env is what all of a client's parts share.
type env struct {
	Config
	keys  keys
	index *index

	now  time.Duration
	date time.Time
	wake time.Duration // when the parts are next asked for work

	leaving bool // the member is about to stop
}

// stir has the parts asked for work in this step.
func (e *env) stir() { e.wake = e.now }

// reached reports whether a time has come. If not, the parts will be asked again by then.
func (e *env) reached(at time.Duration) bool {
	if at > e.now {
		e.wake = min(e.wake, at)
	}
	return at <= e.now
}

// about returns a time from half of a wait ahead to one and a half.
func (e *env) about(wait time.Duration) time.Duration {
	return e.now + time.Duration((0.5+e.Rand.Float64())*float64(wait))
}

// backoff is a wait that doubles with each failure.
type backoff struct{ failures int }

func (b *backoff) next() time.Duration {
	const first, mostDoublings = 2 * time.Second, 7
	wait := first << b.failures
	b.failures = min(b.failures+1, mostDoublings)
	return wait
}

// backlog keeps the member from fetching from its peers what is coming by mail. Only
// mail that proves good renews the wait, so a hub cannot hold up sync with empty promises.
type backlog struct {
	*env
	deferring bool
	doubted   bool // the last wait brought nothing
}

const backlogWait = 5 * time.Second

func (b *backlog) mayCome() {
	if !b.doubted {
		b.isComing()
		b.doubted = true
	}
}

func (b *backlog) isComing() {
	b.deferring, b.doubted = true, false
	b.Owner.Defer(backlogWait)
}

func (b *backlog) ended() {
	if b.deferring {
		b.deferring = false
		b.Owner.Defer(0)
	}
}
