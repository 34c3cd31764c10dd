package crew_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/transport"
)

func TestFixTimeAndLastHeardAreTwoThings(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.add("ana", radio), w.add("bo", radio)
	var recorded []time.Time
	bo.Crew.OnFix = func(_ string, fix beacons.Fix) { recorded = append(recorded, fix.Time) }
	line(ana, bo)
	w.meet(ana, bo)
	stopped := w.date().Truncate(time.Second)
	ana.report(0, beacons.Fix{Position: place(1), Time: stopped})

	w.run(20 * time.Minute)
	ts := bo.sees("ana").TS
	w.until("the next beacon", func() bool { return bo.sees("ana").TS != ts })
	seen := bo.sees("ana")
	assert.Less(t, *seen.HeardAge, 10*time.Second)
	assert.Equal(t, w.date().Sub(stopped), *seen.FixAge)
	assert.Equal(t, stopped, seen.Fix.Time)
	assert.Equal(t, []time.Time{stopped}, recorded, "the track gets it once, at its own time")
}

func TestOurOwnEchoChangesNothing(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.add("ana", radio|ip), w.add("bo", radio|ip)
	ana.Crew.OnFix = func(string, beacons.Fix) { t.Error("an echo was recorded") }
	line(ana, bo)
	w.meet(ana, bo)
	precise := beacons.Position{Lat: 46.51234567, Lon: 8.21234567}
	ana.moveTo(precise)
	bo.awaitAt("ana", precise)
	require.NotEqual(t, precise, bo.sees("ana").Fix.Position)

	before, echo := ana.sees("ana"), ana.Member.LastBeacon()
	for _, echo.Carried = range []bool{false, true} {
		ana.hearBeacon(echo)
		ana.injectBeacon(echo)
	}
	assert.Equal(t, before, ana.sees("ana"))
	clashes, _ := ana.Member.Clashes()
	assert.Zero(t, clashes)
	ana.restart()
	assert.Equal(t, precise, ana.sees("ana").Fix.Position)
}

func TestAnOldBeaconNeverMovesTheView(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio | ip)
	ana.moveTo(place(1))
	bo.awaitAt("ana", place(1))
	old := ana.Member.LastBeacon()
	ana.moveTo(place(2))
	bo.awaitAt("ana", place(2))
	ana.Crash()
	w.run(10 * time.Minute)
	sameTS := beacons.Beacon{Source: old.Source, TS: bo.sees("ana").TS, Fix: old.Fix}

	for range 2 {
		before := bo.sees("ana")
		for _, b := range []beacons.Beacon{old, sameTS} {
			for _, b.Carried = range []bool{false, true} {
				bo.hearBeacon(b)
				bo.injectBeacon(b)
			}
		}
		assert.Equal(t, before, bo.sees("ana"), "nor when she was last heard")
		bo.restart()
		require.True(t, bo.seesAt("ana", place(2)))
	}
}

func TestTheLastPositionIsCarriedWithItsTrueAge(t *testing.T) {
	for name, has := range map[string]links{"radio": radio, "ip": ip} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ana, walker := w.pair(has)
			ana.moveTo(place(1))
			fixed := w.date()
			walker.awaitAt("ana", place(1))
			w.run(time.Second)
			ana.Crash()
			walker.Crash()

			w.run(3 * time.Hour)
			cy := w.add("cy", has)
			line(walker, cy)
			start(walker, cy)
			cy.awaitAt("ana", place(1))
			assert.InDelta(t, w.date().Sub(fixed).Seconds(), cy.sees("ana").FixAge.Seconds(), 2)
			assert.Greater(t, *cy.sees("ana").HeardAge, 3*time.Hour)
		})
	}
}

func TestABadFixIsRefused(t *testing.T) {
	ana, _ := newWorld(t).pair(ip)
	ana.moveTo(place(1))
	for _, at := range []beacons.Position{{}, {Lat: 91, Lon: 8}} {
		_, err := ana.Member.Report(0, beacons.Fix{Position: at}, true)
		assert.Error(t, err)
	}
	assert.True(t, ana.seesAt("ana", place(1)))
}

func TestDetailReachesTheCrewButSeldomTakesAirtime(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(radio, radio|ip, ip)
	detail := beacons.Detail{AltitudeM: new(2100.0), SpeedMPS: new(1.25), CourseDeg: new(90.0), AccuracyM: new(6.0), BatteryPct: new(71.0)}
	began := w.clock.Now()
	w.every(10*time.Second, func() {
		for _, m := range []*member{ana, cy} {
			m.report(0, beacons.Fix{Position: place(w.clock.Now().Minutes() / 2), Detail: detail})
		}
	})
	w.run(time.Hour)
	for _, seen := range []beacons.Detail{cy.sees("ana").Fix.Detail, ana.sees("cy").Fix.Detail} {
		seen.AccuracyM = detail.AccuracyM // Only the fix that it came with has it.
		assert.Equal(t, detail, seen)
	}

	for source, sender := range map[*member]*member{ana: ana, cy: gateway} {
		all, detailed := beaconsOf(source.short(), sender.onAir(began)), 0
		for _, b := range all {
			if b.Fix != nil && b.Fix.Detail != (beacons.Detail{}) {
				detailed++
			}
		}
		assert.Greater(t, detailed, 1)
		assert.Less(t, detailed, len(all)/2)
	}
}

func TestBeaconsComeSoonerWhenMovingAndLaterWhenStill(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(radio)
	inAnHour := func(metresPerSecond float64) int {
		began := w.clock.Now()
		defer w.every(5*time.Second, func() {
			ana.report(0, beacons.Fix{Position: place(metresPerSecond * (w.clock.Now() - began).Seconds() / 100)})
		})()
		w.run(time.Hour)
		return len(beaconsOf(ana.short(), ana.onAir(began)))
	}
	still, strolling, driving := inAnHour(0), inAnHour(0.5), inAnHour(15)
	assert.Positive(t, still)
	assert.Greater(t, strolling, still*5/4)
	assert.Greater(t, driving, strolling*5/4)
}

func TestATrackerIsASourceOfItsOwn(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	slot := ana.addTracker("dog")
	ana.report(slot, beacons.Fix{Position: place(3)})
	ana.moveTo(place(1))
	bo.awaitAt("dog", place(3))
	bo.awaitAt("ana", place(1))
	assert.Equal(t, "ana", bo.sees("dog").Owner)
	assert.Equal(t, ana.Member.TrackKey(slot), bo.sees("dog").ID)
	_, err := bo.Member.AddTracker("Dog")
	assert.ErrorContains(t, err, "already")

	ana.must(func(m *crew.Member) error { return m.RaiseSOS(slot, "") })
	bo.awaitSOS("dog", true)
	assert.Nil(t, bo.sees("ana").SOS)
	ana.restart()
	assert.True(t, ana.seesAt("dog", place(3)))
	ana.must(func(m *crew.Member) error { return m.CancelSOS(slot) })
	bo.awaitSOS("dog", false)

	ana.must(func(m *crew.Member) error { return m.RemoveTracker(slot) })
	w.until("bo drops it", func() bool { return len(bo.people()) == 2 })
	_, err = ana.Member.Report(slot, beacons.Fix{Position: place(4)}, false)
	assert.ErrorContains(t, err, "no such tracker")
	ana.restart()
	assert.NotEqual(t, slot, ana.addTracker("dog"), "a slot is used again only when none is left")
}

func TestALateFixNeverMovesATracker(t *testing.T) {
	for name, clockError := range map[string]time.Duration{"true clock": 0, "slow clock": -9 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ana, bo := w.pair(ip)
			ana.ClockError = clockError
			slot := ana.addTracker("phone")
			ana.report(slot, beacons.Fix{Position: place(2), Time: w.date()})
			w.run(time.Second)
			ana.report(slot, beacons.Fix{Position: place(1), Time: w.date().Add(-30 * time.Minute)})
			w.run(10 * time.Minute)
			assert.True(t, ana.seesAt("phone", place(2)))
			assert.True(t, bo.seesAt("phone", place(2)))
		})
	}
}

func TestARestartDoesNotMakeATrackerLookAlive(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	ana.report(ana.addTracker("phone"), beacons.Fix{Position: place(1)})
	w.run(2 * time.Hour)
	require.Greater(t, *bo.sees("phone").HeardAge, time.Hour)
	ana.restart()
	w.run(10 * time.Minute)
	assert.Greater(t, *bo.sees("phone").HeardAge, time.Hour)
}

func TestAFixNotYetSentCanBeSaved(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", 0)
	start(ana)
	ana.report(0, beacons.Fix{Position: place(1)})
	ana.report(0, beacons.Fix{Position: place(2)})
	ana.Do(ana.Member.SaveFixes)
	w.run(time.Second)
	ana.restart()
	assert.True(t, ana.seesAt("ana", place(2)))
}

func TestSourcesTakeTurnsAtAScarceRepairBudget(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	for i, name := range []string{"first", "second"} {
		bo.report(bo.addTracker(name), beacons.Fix{Position: place(float64(i))})
		ana.awaitAt(name, place(float64(i)))
	}
	bo.Crash()
	request := func(name string) { ana.hearBeacon(beacons.Beacon{Source: ana.sees(name).Short, TS: beacons.FirstTS}) }
	w.every(time.Minute, func() {
		for source := range beacons.Source(30) { // With so many to share it, ana's budget is four repairs an hour.
			ana.hearBeacon(beacons.Beacon{Source: 1 + source, TS: beacons.TS(w.date().Unix())})
		}
	})
	w.every(5*time.Minute, func() { request("first") })
	w.run(2 * time.Hour) // What the budget had saved up is spent.

	second := ana.sees("second")
	repair := beacons.Beacon{Source: second.Short, TS: second.TS, Carried: true, Fix: second.Fix}.Plain().Bytes()
	ana.pulled = nil
	request("second")
	took := w.until("ana answers", func() bool {
		return slices.ContainsFunc(ana.pulled, func(f transport.Frame) bool { return bytes.Contains(f.Data, repair) })
	})
	assert.Less(t, took, 30*time.Minute)
}
