package crew_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

func TestAPointFromTheFutureHidesNoTrueOne(t *testing.T) {
	for _, lead := range []time.Duration{30 * time.Second, 90 * time.Second, 10 * time.Minute, 23 * time.Hour, 400 * 24 * time.Hour} {
		for _, wrong := range []int{1, 3} { // a stray report, and a clock that is then put right
			t.Run(fmt.Sprint(lead, wrong), func(t *testing.T) {
				w := newWorld(t)
				ana, bo := w.pair(ip)
				slot, now := ana.addTracker("phone"), w.date().Truncate(time.Second)
				for range wrong {
					ana.report(slot, beacons.Fix{Position: place(1), Time: w.date().Add(lead)})
					w.run(time.Second)
				}
				ana.report(slot, beacons.Fix{Position: place(2), Time: now})
				assert.True(t, ana.seesAt("phone", place(2)))
				bo.awaitAt("phone", place(2))
				assert.Equal(t, now, bo.sees("phone").Fix.Time)
				if lead > time.Minute {
					assert.Equal(t, lead, ana.sees("phone").ClockLead)
				}
				w.run(time.Hour)
				assert.Zero(t, ana.sees("phone").ClockLead)
			})
		}
	}
}

func TestAStrayDateHidesNothingFromANodeWhoseClockIsSlow(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	ana.ClockError = -9 * time.Hour
	slot := ana.addTracker("phone")
	ana.report(slot, beacons.Fix{Position: place(1), Time: w.date().Add(20 * time.Hour)})
	w.run(time.Minute)
	ana.report(slot, beacons.Fix{Position: place(2), Time: w.date()})
	assert.Equal(t, &beacons.Fix{Position: place(2), Time: w.date()}, ana.sees("phone").Fix)
}

func TestAPoorFixBorrowsNoAccuracy(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio|ip, ip)
	slot := ana.addTracker("phone")
	for i, c := range []struct{ given, least, most float64 }{{6, 6, 6}, {2000, 2000, 2200}, {40, 0, 0}} {
		at := place(float64(10 * i))
		ana.report(slot, beacons.Fix{Position: at, Detail: beacons.Detail{AccuracyM: &c.given}})
		for _, m := range []*member{bo, cy} {
			m.awaitAt("phone", at)
			if shown := m.sees("phone").Fix.AccuracyM; c.most == 0 {
				assert.Nil(t, shown, "a radio leaves it out, and it is not another fix's")
			} else if assert.NotNil(t, shown) {
				assert.InDelta(t, (c.least+c.most)/2, *shown, (c.most-c.least)/2)
			}
		}
	}
}

func TestACallCarriesThePoorAccuracyOfItsFix(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	ana.report(0, beacons.Fix{Position: place(1), Detail: beacons.Detail{AccuracyM: new(300.0)}})
	ana.raise("")
	bo.awaitSOS("ana", true)
	assert.Equal(t, new(300.0), bo.sees("ana").Fix.AccuracyM)
}

func TestAHeartbeatRefreshesLastHeardAndNotTheFix(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, _ := w.pair(has)
		slot := ana.addTracker("phone")
		ana.report(slot, beacons.Fix{Position: place(1)})
		w.run(time.Hour)
		ana.must(func(m *crew.Member) error { return m.HearTracker(slot) })
		w.run(time.Minute)
		ana.restart()
		for _, m := range w.members {
			assert.Less(w, *m.sees("phone").HeardAge, 2*time.Minute, "at %s", m.Crew.Name)
			assert.Greater(w, *m.sees("phone").FixAge, time.Hour)
		}
	})
}

func TestAWipedDeviceDoesNotKeepItsNameByAClockThatWasAhead(t *testing.T) {
	w := newWorld(t)
	ana, wiped := w.add("ana", ip), w.add("bo", ip)
	wiped.ClockError = 400 * 24 * time.Hour
	w.meet(ana, wiped)
	wiped.Crash()
	w.run(time.Hour)
	bo := w.add("bo", ip)
	bo.Crew.Key = keyOf("bo again")
	start(bo)
	w.run(time.Minute)
	ana.awaitDelivery(ana.say("bo", "welcome back"))
}
