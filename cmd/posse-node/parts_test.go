package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/node"
)

func TestCalTopoGetsEachFixOnceAndStatusSaysWhenItFails(t *testing.T) {
	t.Parallel()
	var asked buffer
	var refusing atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.WriteString(&asked, r.URL.String()+"\n"); refusing.Load() {
			http.Error(w, r.URL.String(), http.StatusForbidden)
		}
	}))
	defer server.Close()
	u := newUser(t)
	u.do("init", "--name", "Ann-Marie")
	u.write("config.toml", "caltopo = 'SECRET'\ncaltopo_url = '"+server.URL+"'")
	first := u.run()
	u.do("fix", "36.5,-118.25")
	u.until(func() bool { return asked.String() != "" })
	assert.Nil(t, u.status().CalTopoError)
	first.stop()

	refusing.Store(true)
	u.run()
	u.do("fix", "36.6,-118.25")
	u.until(func() bool { return u.status().CalTopoError != nil })
	const report = "/api/v1/position/report/SECRET?id=Ann_Marie&lat="
	assert.Equal(t, []string{report + "36.500000&lng=-118.250000", report + "36.600000&lng=-118.250000"}, strings.Fields(asked.String())[:2])
	assert.Regexp(t, `CalTopo +failing: the server answers 403`, u.do("status"))
	assert.NotContains(t, u.do("status", "--json"), "SECRET")
}

func TestAFixIsAsOldAsTheTimerOrItsDateSays(t *testing.T) {
	t.Parallel()
	now := time.Now()
	person := func(dated, timed time.Duration) node.Person {
		return node.Person{Fix: &beacons.Fix{Time: now.Add(-dated)}, FixAge: &timed}
	}
	people := agedFixes([]node.Person{{Fix: &beacons.Fix{Time: now}}, person(0, time.Hour), person(time.Hour, 0), person(-time.Hour, 0)}, now)
	assert.Nil(t, people[0].Fix)
	for _, p := range people[1:] {
		assert.Equal(t, time.Hour, p.FixAge)
	}
}
