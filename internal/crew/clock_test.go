package crew_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// setYear makes the machine's clock wrong from now on.
func (m *member) setYear(year int) {
	m.ClockError = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Sub(m.w.date())
}

func (m *member) date() (date time.Time) {
	m.Do(func() { date = m.Member.Date() })
	return date
}

func TestAFutureClockCanBeUndone(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	bo.setYear(1970)
	ana.setYear(2086)
	ana.moveTo(place(1))
	cy.awaitAt("ana", place(1))
	assert.Zero(t, bo.date(), "a member with no date does not borrow that one")
	assert.Equal(t, w.date(), cy.date())

	ana.ClockError = 0
	ana.moveTo(place(2))
	cy.awaitAt("ana", place(2))

	for _, m := range w.members {
		m.restart()
	}
	ana.moveTo(place(3))
	bo.awaitAt("ana", place(3))
	cy.awaitAt("ana", place(3))
	assert.WithinDuration(t, w.date(), cy.sees("ana").TS.Time(), time.Hour)
	assert.Equal(t, w.date(), cy.date())
}

func TestARebootSendsTheClockBack(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	ana.moveTo(place(1))
	before := ana.say("", "before")
	bo.await(before)
	bo.awaitAt("ana", place(1))
	ts := ana.Member.LastBeacon().TS

	ana.setYear(1970)
	ana.restart()
	ana.moveTo(place(2))
	after := ana.say("", "after")
	bo.await(after)
	bo.awaitAt("ana", place(2))
	assert.True(t, bo.sees("ana").TS.After(ts))
	assert.Greater(t, bo.text(after).Count, bo.text(before).Count)
	assert.Zero(t, bo.text(after).Time, "1970 is not passed off as the date")

	bo.Crash()
	queued := ana.say("bo", "queued in 1970")
	ana.ClockError = 0
	w.run(time.Hour)
	start(bo)
	ana.awaitDelivery(queued)
	w.run(time.Minute)
	assert.Len(t, ana.numbered(ana.onAir(0)), len(ana.numbered(ana.pulled)), "no frame counter was used twice")
}

func TestAgesRunOnWhenTheClockIsSteppedBack(t *testing.T) {
	// The same hour is played twice, and in one the clock is stepped.
	type outcome struct {
		fixAge, heardAge, ownAge, airtime time.Duration
		retries                           []time.Duration
	}
	play := func(step time.Duration) (o outcome) {
		w := &world{T: t, rand: newRand()}
		ana, bo := w.pair(radio)
		ana.moveTo(place(1))
		bo.moveTo(place(2))
		ana.awaitAt("bo", place(2))
		bo.Crash()
		ana.raise("")
		w.run(10 * time.Minute)

		ana.ClockError = step
		stepped := w.clock.Now()
		w.run(50 * time.Minute)
		for _, sent := range ana.aired {
			if sent.start > stepped {
				o.retries = append(o.retries, sent.start)
			}
		}
		o.fixAge, o.heardAge, o.ownAge = *ana.sees("bo").FixAge, *ana.sees("bo").HeardAge, *ana.sees("ana").FixAge
		o.airtime = ana.Flood.Stats(w.clock.Now()).Airtime
		return o
	}
	t.Parallel()
	steady := play(0)
	require.NotEmpty(t, steady.retries)
	assert.InDelta(t, 1, steady.heardAge.Hours(), 0.1)
	assert.Equal(t, steady, play(-3*time.Hour))
}

func TestAMemberWithNoClockBorrowsTheDate(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	bo.setYear(1970)
	bo.restart()
	bo.moveTo(place(1))
	fixed := w.date()
	require.Zero(t, bo.sees("bo").Fix.Time)

	w.every(time.Second, func() { ana.report(0, beacons.Fix{Position: place(2)}) })
	w.until("bo has a date", func() bool { return !bo.date().IsZero() })
	assert.WithinDuration(t, w.date(), bo.date(), time.Minute)
	assert.WithinDuration(t, fixed, bo.sees("bo").Fix.Time, time.Minute, "the earlier fix is dated afterwards")
}

func TestABorrowedDateCanBeCorrected(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	bo.setYear(1970)
	ana.setYear(2070)
	w.every(time.Second, func() { cy.report(0, beacons.Fix{Position: place(2)}) })
	ana.moveTo(place(1))
	bo.awaitAt("ana", place(1))
	ana.Crash()
	w.run(30 * time.Minute)
	assert.WithinDuration(t, w.date(), bo.date(), time.Minute)
}

func TestGPSTimeStandsInForTheMachines(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	ana.ClockError = -9 * time.Hour
	ana.must(func(m *crew.Member) error {
		m.SetGPSTime(w.date())
		m.SetGPSTime(w.date().AddDate(0, 0, -7168)) // a week rollover
		return nil
	})
	w.run(time.Hour)
	assert.Equal(t, w.date(), ana.date())
}
