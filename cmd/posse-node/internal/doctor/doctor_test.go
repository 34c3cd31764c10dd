package doctor

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

var noon = time.Date(2026, 5, 28, 12, 0, 0, 0, time.UTC)

type patient struct {
	api.Status
	us, other api.Person
}

func healthy() *patient {
	return &patient{
		Status: api.Status{
			Radio: &api.Radio{Up: true, HeardTime: &noon},
			IP:    api.IP{Peers: []api.Peer{{Up: true}}},
			GPS:   &api.GPS{Connected: true, FixTime: &noon},
			Clock: api.Clock{Machine: noon, Date: &noon},
		},
		us:    api.Person{Name: "Ann", Ours: true, Lat: new(46.5), FixAgeS: new(1.0)},
		other: api.Person{Name: "Bo", HeardAgeS: new(1.0), FixTime: &noon},
	}
}

func (p *patient) complaints() []Finding {
	return slices.DeleteFunc(Running(p.Status, []api.Person{p.us, p.other}), func(f Finding) bool { return f.Level == OK })
}

func TestEachFaultIsNamedAlone(t *testing.T) {
	require.Empty(t, healthy().complaints())
	hour := time.Hour.Seconds()
	for _, c := range []struct {
		want  Finding
		cause func(*patient)
	}{
		{Finding{"disk", Problem, "disk is full"}, func(p *patient) { p.StoreError = new("disk is full") }},
		{Finding{"disk", Problem, "move messages.db"}, func(p *patient) { p.StoreError = new("cannot save: messages.db: the file is damaged") }},
		{Finding{"data", Warning, "set aside"}, func(p *patient) { p.Warnings = []string{"a file is set aside"} }},
		{Finding{"radio", Warning, "a spare"}, func(p *patient) { p.Radio.Warnings = []string{"Use a spare radio."} }},
		{Finding{"clock", Problem, "1970"}, func(p *patient) { p.Clock = api.Clock{Machine: time.Unix(0, 0)} }},
		{Finding{"clock", Warning, "GPS"}, func(p *patient) { p.Clock.Machine = noon.Add(-time.Hour) }},
		{Finding{"clock", Warning, "Bo is dated 1h"}, func(p *patient) { p.other.FixTime = new(noon.Add(time.Hour)) }},
		{Finding{"radio", Problem, "permission"}, func(p *patient) { p.Radio = &api.Radio{Error: new("permission denied")} }},
		{Finding{"radio", Warning, "antenna"}, func(p *patient) { p.Radio.HeardTime = nil }},
		{Finding{"radio", Warning, "invite"}, func(p *patient) { p.Radio.HeardTime, p.Radio.Foreign = nil, 9 }},
		{Finding{"radio", Warning, "out of range"}, func(p *patient) { p.Radio.HeardTime = new(noon.Add(-time.Hour)) }},
		{Finding{"airtime", Warning, "every 200 s"}, func(p *patient) { p.Radio.Slowed, p.Radio.IntervalS = new("busy"), 200 }},
		{Finding{"peer", Problem, "refused"}, func(p *patient) { p.IP.Peers[0] = api.Peer{Error: new("refused")} }},
		{Finding{"gps", Problem, "no such port"}, func(p *patient) { p.GPS = &api.GPS{Error: new("no such port")} }},
		{Finding{"gps", Warning, "open sky"}, func(p *patient) { p.GPS.FixTime = nil }},
		{Finding{"gps", Warning, "rollover"}, func(p *patient) { p.GPS.WrongDate = true }},
		{Finding{"caltopo", Warning, "403"}, func(p *patient) { p.CalTopoError = new("403") }},
		{Finding{"tak", Problem, "refused"}, func(p *patient) { p.CoTError = new("refused") }},
		{Finding{"fix", Warning, "--gps"}, func(p *patient) { p.us.Lat = nil }},
		{Finding{"fix", Warning, "1h0m old"}, func(p *patient) { p.us.FixAgeS = &hour }},
		{Finding{"crew", Warning, "nobody heard"}, func(p *patient) { p.other.HeardAgeS = &hour }},
		{Finding{"identity", Problem, "cloned"}, func(p *patient) { p.Clashes, p.ClashAgeS = 3, new(5.0) }},
		{Finding{"identity", Warning, "2h0m ago"}, func(p *patient) { p.Clashes, p.ClashAgeS = 3, new(2*hour) }},
	} {
		p := healthy()
		c.cause(p)
		got := p.complaints()
		if assert.Len(t, got, 1, c.want) {
			assert.Contains(t, got[0].Text, c.want.Text)
			got[0].Text = c.want.Text
			assert.Equal(t, c.want, got[0])
		}
	}
}
