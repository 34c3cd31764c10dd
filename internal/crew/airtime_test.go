package crew_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

const (
	radioLink mvds.LinkID = 0
	budget                = 360 * time.Second // in an hour, at a duty of 10%
)

func TestInternetTrafficDoesNotSwampTheRadio(t *testing.T) {
	w := newWorld(t)
	ana, gateway := w.add("ana", radio), w.add("gateway", radio|ip)
	line(ana, gateway)
	w.meet(ana, gateway)

	// The 200 are played by their messages, which is all that a gateway sees.
	var newest beacons.TS
	var profiles []mvds.Message
	var sources []beacons.Source
	for i := range 200 {
		key := keyOf(fmt.Sprint("remote ", i))
		profiles, sources = append(profiles, gateway.Member.ForgeProfile(key, fmt.Sprint("r", i))), append(sources, crew.ShortID(key))
	}
	gateway.inject("any", profiles...)
	w.every(time.Second, func() {
		newest = beacons.TS(w.date().Unix())
		var reports []mvds.Message
		for i, source := range sources {
			b := beacons.Beacon{Source: source, TS: newest, Fix: &beacons.Fix{Position: place(float64(i)), Time: newest.Time()}}
			reports = append(reports, mvds.Message{Group: gateway.Member.Group(), Body: b.Bytes()})
		}
		gateway.inject("any", reports...)
	})
	aired := map[beacons.Source]bool{}
	gateway.OnPull = func(f transport.Frame) {
		if b, err := beacons.Parse(f.Data); f.Brief && err == nil && slices.Contains(sources, b.Source) {
			require.Equal(t, newest, b.TS, "only the newest fix is queued")
			aired[b.Source] = true
		}
	}

	w.run(12 * time.Minute)
	assert.Len(t, aired, len(sources), "nobody is starved")

	began := w.clock.Now()
	gateway.raise("gateway on fire")
	ana.awaitSOS("gateway", true)
	next := slices.IndexFunc(gateway.aired, func(t transmission) bool { return t.start > began+50*time.Millisecond })
	if next >= 0 {
		gateway.aired = gateway.aired[:next+1]
	}
	assert.True(t, slices.ContainsFunc(gateway.onAir(began), carrying("gateway on fire")), "it takes the next slot")
	assert.LessOrEqual(t, gateway.busiestHour(), budget)
}

func TestTheDutyCycleIsKeptAndExplained(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(radio, radio|ip, ip)
	usual, stretched := gateway.Member.Interval(radioLink)
	require.False(t, stretched)

	// Each text takes some five seconds of air, so this asks for 25%.
	var written int
	var last mvds.ID
	w.every(20*time.Second, func() {
		gateway.Do(func() {
			written++
			last, _ = gateway.Member.Send("", fmt.Sprint(written, strings.Repeat(".", 400)))
		})
		gateway.report(0, beacons.Fix{Position: place(float64(written) / 10)})
	})
	w.run(10 * time.Minute)
	slowed, stretched := gateway.Member.Interval(radioLink)
	assert.True(t, stretched && slowed > usual, "beacons slow first")
	assert.Greater(t, len(ana.reads()), written/2, "while texts still flow")

	w.run(40 * time.Minute)
	status := gateway.Flood.Stats(w.clock.Now())
	assert.Greater(t, status.Floor, transport.Live, "status says what is held back")
	assert.Greater(t, status.Airtime, status.Budget*3/4)

	w.run(10 * time.Minute)
	gateway.restart()
	w.run(55 * time.Minute)
	gateway.raise("")
	assert.Less(t, ana.awaitSOS("bo", true), time.Minute, "an SOS still has room")
	w.run(5*time.Minute + 5*time.Second)

	assert.LessOrEqual(t, gateway.busiestHour(), budget)
	assert.Greater(t, gateway.busiestHour(), budget*3/4)
	assert.Less(t, len(ana.reads()), written, "the radio was overloaded")
	assert.True(t, cy.Member.Holds(last), "and IP was not")
	assert.Less(t, *cy.sees("bo").FixAge, 2*usual)
}

func TestAGatewayAirsAMessageOnlyIfARadioPeerLacksIt(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(radio|ip, radio|ip, ip)
	w.run(10 * time.Minute)
	onRadio := func(words string) bool {
		return slices.ContainsFunc(slices.Concat(ana.onAir(0), gateway.onAir(0)), carrying(words))
	}
	cy.awaitDelivery(cy.say("", "everyone has IP"))
	w.run(10 * time.Minute)
	assert.False(t, onRadio("everyone has IP"))

	ana.Publish = nil
	ana.restart()
	cy.awaitDelivery(cy.say("", "ana has only her radio"))
	assert.True(t, onRadio("ana has only her radio"))
}

func TestTracksNeverGoOnRadio(t *testing.T) {
	w := newWorld(t)
	ana, gateway, cy := w.trio(radio, radio|ip, ip)
	for _, m := range w.members {
		for range 2 {
			m.must(func(m *crew.Member) error {
				return m.ShareStretch(m.TrackKey(0), time.Unix(1800000000, 0), []byte("points"))
			})
		}
	}
	assert.ErrorContains(t, ana.Member.ShareStretch(cy.Member.TrackKey(0), w.date(), nil), "not ours")
	assert.Error(t, ana.Member.ShareStretch(ana.Member.TrackKey(0)+"-\x1b[2J", w.date(), nil), "a suffix is a slot or a name")
	tracks := func(m *member) (names []string) {
		for _, r := range m.records() {
			if key, data, ok := m.Member.Stretch(r); ok && string(data) == "points" {
				names = append(names, m.Member.TrackName(key))
			}
		}
		return names
	}
	w.run(time.Hour)
	assert.ElementsMatch(t, []string{"bo", "cy"}, tracks(cy))
	assert.Equal(t, []string{"ana"}, tracks(ana))
	assert.False(t, slices.ContainsFunc(slices.Concat(ana.onAir(0), gateway.onAir(0)), carrying("points")))
	assert.Zero(t, ana.Member.Stats().Pending, "nor are they waited for")

	imported, err := ana.Member.ImportKey("dog handler")
	require.NoError(t, err)
	ana.must(func(m *crew.Member) error { return m.ShareStretch(imported, w.date(), []byte("points")) })
	ana.Publish = ana.publish
	ana.restart()
	w.until("they fill in over IP", func() bool { return len(tracks(ana)) == 4 && len(tracks(cy)) == 4 })
	assert.ElementsMatch(t, []string{"ana", "bo", "cy", "dog handler"}, tracks(cy))
}
