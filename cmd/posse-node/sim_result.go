package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/internal/sim"
)

type simResult struct {
	Freshness   float64 `json:"freshness"`
	Reach       float64 `json:"reach"`
	AirtimeS    float64 `json:"airtime_s"`
	Beacons     int     `json:"beacons"`
	WorstSource float64 `json:"worst_source"`
	WorstHourS  float64 `json:"worst_hour_s"`

	WorstFreshness float64  `json:"worst_freshness"`
	PositionAgeS   *float64 `json:"position_age_s"`
	SpreadS        *float64 `json:"spread_s"`
	ConfirmedS     *float64 `json:"confirmed_s"`
	SOSS           *float64 `json:"sos_s"`
	NewTextS       *float64 `json:"new_text_s"`
	Timely         *float64 `json:"timely"`
	Held           *float64 `json:"held"`
}

func newSimResult(r sim.Result) simResult {
	seconds := func(d time.Duration) *float64 {
		if d == sim.Never {
			return nil
		}
		return new(d.Seconds())
	}
	return simResult{
		Freshness: r.Freshness, Reach: r.Reach, AirtimeS: r.Airtime.Seconds(), Beacons: r.Beacons,
		WorstSource: r.WorstSource, WorstHourS: r.WorstHour.Seconds(),
		WorstFreshness: r.WorstFreshness, PositionAgeS: seconds(cmp.Or(r.Age, sim.Never)),
		SpreadS: seconds(r.Spread), ConfirmedS: seconds(r.Confirmed), SOSS: seconds(r.SOS), NewTextS: seconds(r.NewText),
		Timely: r.Timely, Held: r.Held,
	}
}

// simRows has the figures that apply to a scenario.
func simRows(s sim.Scenario, r sim.Result) [][]string {
	percent := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	seconds := func(d time.Duration) string {
		if d == sim.Never {
			return "never"
		}
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	freshFor, hour := "5 minutes", "hour"
	if s.Scaled(time.Hour) != time.Hour {
		freshFor, hour = seconds(s.Scaled(5*time.Minute)), seconds(s.Scaled(time.Hour))
	}
	rows := [][]string{
		{"freshness", percent(r.Freshness), "of the time, a position was at most " + freshFor + " old"},
		{"worst source", percent(r.WorstSource), "the same, for the member seen least well"},
		{"worst freshness", percent(r.WorstFreshness), "the same, for the worst " + freshFor + " of the run"},
		{"position age", seconds(cmp.Or(r.Age, sim.Never)), "the mean age of the positions shown"},
		{"reach", percent(r.Reach), "of beacons reached each other member"},
		{"beacons", fmt.Sprint(r.Beacons), "made in the simulated " + hour},
		{"airtime", seconds(r.Airtime), "of all stations together"},
		{"worst hour", seconds(r.WorstHour), "the most that one member used"},
	}
	add := func(row ...string) { rows = append(rows, row) }
	if r.Held != nil {
		add("held", percent(*r.Held), "of the messages had reached each other member at the end")
		add("spread", seconds(r.Spread), "until every member held them all")
		add("confirmed", seconds(r.Confirmed), "until every author knew that")
	}
	if r.Timely != nil {
		add("timely", percent(*r.Timely), "of texts reached each other member within "+freshFor)
	}
	if s.Workload == sim.Backlog {
		add("new text", seconds(r.NewText), "until every member held it")
	}
	if s.SOS {
		add("SOS", seconds(r.SOS), "until every member held it")
	}
	return rows
}
