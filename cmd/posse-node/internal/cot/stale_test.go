package cot

import (
	"encoding/xml"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// tablet does with events what ATAK does.
type tablet struct {
	board
	shown map[string]string
	// greys is when each turns grey: half as long again as from start to stale, after receipt.
	greys map[string]time.Time
}

func newTablet() tablet { return tablet{board{}, map[string]string{}, map[string]time.Time{}} }

func (tab tablet) feed(t *testing.T, now time.Time, people ...Person) {
	tab.show(now, Snapshot{People: people}.events(false))
	require.NoError(t, tab.send(now, func(data []byte) error {
		var e struct {
			UID   string    `xml:"uid,attr"`
			Start time.Time `xml:"start,attr"`
			Stale time.Time `xml:"stale,attr"`
		}
		require.NoError(t, xml.Unmarshal(data, &e))
		require.False(t, e.Stale.Before(e.Start))
		tab.shown[e.UID], tab.greys[e.UID] = string(data), now.Add(e.Stale.Sub(e.Start)*3/2)
		return nil
	}))
}

func TestAFixTurnsGreyOnTimeHoweverOftenItIsSent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fixed time.Time
		live  time.Duration
	}{
		"new":                {ten, 5 * time.Minute},
		"2 minutes old":      {ten.Add(-2 * time.Minute), 3 * time.Minute},
		"a day old":          {ten.Add(-24 * time.Hour), 0},
		"ahead of our clock": {ten.AddDate(1, 0, 0), 5 * time.Minute},
		"undated":            {time.Time{}, 0},
	} {
		tab, p := newTablet(), ann
		p.Fix.Time = c.fixed
		for since := time.Duration(0); since < 20*time.Minute; since += 10 * time.Second {
			now := ten.Add(since)
			tab.feed(t, now, p)
			require.Equal(t, since < c.live, tab.greys["posse-a3"].After(now), "%s, after %v", name, since)
		}
	}
}

func TestAnOldFixStaysAsALastKnownPosition(t *testing.T) {
	t.Parallel()
	tab, p := newTablet(), Person{ID: "b1", Name: "Bo", Fix: ann.Fix, SOS: true}
	tab.feed(t, ten, p)
	assert.NotContains(t, tab.shown, "posse-b1-last")

	tab.feed(t, ten.Add(time.Hour), p)
	assert.Regexp(t, `type="b-m-p-s-m".*lat="46.55012".*callsign="Bo, last known 2026-05-28T10:00:00Z"`, tab.shown["posse-b1-last"])
	assert.Contains(t, tab.shown["posse-b1-9-1-1"], "<remarks>Fix time: 2026-05-28T10:00:00Z</remarks>")

	p.Fix.Time = ten.Add(time.Hour)
	tab.feed(t, p.Fix.Time, p)
	assert.Contains(t, tab.shown["posse-b1-last-delete"], `<link uid="posse-b1-last"`)

	tab.feed(t, p.Fix.Time, Person{ID: "c1", Name: "Cy", SOS: true})
	assert.Contains(t, tab.shown["posse-c1-9-1-1"], "<remarks>Position unknown</remarks>")
}

func TestValuesKeepToTheSchema(t *testing.T) {
	t.Parallel()
	tab, p := newTablet(), ann
	p.Fix.Detail = beacons.Detail{AltitudeM: new(2061.0), AccuracyM: new(0.0), CourseDeg: new(360.0), SpeedMPS: new(1.0)}
	tab.feed(t, ten, p)
	assert.Contains(t, tab.shown["posse-a3"], `course="0"`, "a course is under 360")
	assert.Contains(t, tab.shown["posse-a3"], `hae="9999999.0" ce="9999999.0"`, "sea level is not the ellipsoid, and no fix is perfect")
}

func TestAReportedPositionIsNeverGivenAFixTime(t *testing.T) {
	t.Parallel()
	tab, p := newTablet(), Person{ID: "g1", Name: "Gus", Fix: ann.Fix, Reported: ten.Add(time.Hour), SOS: true, SOSText: "Fell"}
	tab.feed(t, p.Reported.Add(2*time.Minute), p)
	assert.Equal(t, p.Reported.Add(personLife), tab.greys["posse-g1"])
	assert.Contains(t, tab.shown["posse-g1"], "<remarks>Position reported 2026-05-28T11:00:00Z, fix time unknown</remarks>")
	assert.Contains(t, tab.shown["posse-g1-9-1-1"], "<remarks>Fell&#xA;Position reported 2026-05-28T11:00:00Z")

	tab.feed(t, p.Reported.Add(personLife), p)
	assert.Contains(t, tab.shown["posse-g1-last"], `callsign="Gus, last reported 2026-05-28T11:00:00Z"`)
}
