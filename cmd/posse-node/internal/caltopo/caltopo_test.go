package caltopo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// fake is a crew, and a transport that dials nothing.
type fake struct {
	*Feed
	mu      sync.Mutex
	people  []Person
	answer  func(http.ResponseWriter, *http.Request) error
	reports []report
}

type report struct {
	*http.Request
	at time.Time
}

func (r report) id() string { return r.URL.Query().Get("id") }

// try runs a feed on a virtual clock, for a crew that has some fixes already.
func try(t *testing.T, held []Person, test func(*testing.T, *fake)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{people: held}
		var err error
		f.Feed, err = Open("https://tracking.test", "SECRET", f)
		require.NoError(t, err)
		f.Skip(held)
		go f.Run(t.Context(), f.crew)
		synctest.Wait()
		test(t, f)
	})
}

func (f *fake) crew() []Person {
	f.mu.Lock()
	defer f.mu.Unlock()
	people := slices.Clone(f.people)
	for i, p := range people {
		if p.Fix != nil {
			people[i].FixAge = time.Since(p.Fix.Time)
		}
	}
	return people
}

func (f *fake) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	f.reports = append(f.reports, report{r, time.Now()})
	answer := f.answer
	f.mu.Unlock()
	w := httptest.NewRecorder()
	if answer != nil {
		if err := answer(w, r); err != nil {
			return nil, err
		}
	}
	return w.Result(), nil
}

func (f *fake) serve(answer func(http.ResponseWriter, *http.Request) error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.answer = answer
}

// during gives the crew new fixes, and returns the reports of the time that follows.
func (f *fake) during(d time.Duration, people ...Person) []report {
	f.mu.Lock()
	if f.reports = nil; people != nil {
		f.people = people
	}
	f.mu.Unlock()
	time.Sleep(d)
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reports
}

func fixed(name string, age time.Duration) Person {
	return Person{ID: "id of " + name, Name: name, Fix: &beacons.Fix{Position: beacons.Position{Lat: 36.5, Lon: -118.25}, Time: time.Now().Add(-age)}}
}

func TestAFreshGoodFixIsReportedOnce(t *testing.T) {
	try(t, nil, func(t *testing.T, f *fake) {
		poor := fixed("Cho", 0)
		poor.Fix.AccuracyM = new(101.0)
		got := f.during(time.Minute, fixed("Ann & Zoë?id=+1", 0), fixed("Ben", MaxAge-timeout+time.Second), poor, Person{ID: "d", Name: "Dev"})
		require.Len(t, got, 1)
		assert.Equal(t, "https://tracking.test/api/v1/position/report/SECRET?id=Ann%20%26%20Zo%C3%AB%3Fid%3D%2B1&lat=36.500000&lng=-118.250000", got[0].URL.String())

		assert.Len(t, f.during(10*time.Second, fixed("Eli", 0)), 1)
		assert.Empty(t, f.during(10*time.Second, fixed("Eli", 20*time.Second)), "it was taken before the last")
		assert.Len(t, f.during(10*time.Second, fixed("Eli", 0)), 1, "it is new, though in the same place")
	})
}

func TestAFixFromBeforeARestartIsNotReportedAgain(t *testing.T) {
	ann := fixed("Ann", 0)
	ann.Fix.Time = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // when the virtual clock starts
	try(t, []Person{ann}, func(t *testing.T, f *fake) {
		assert.Empty(t, f.during(10*time.Second))
		assert.Len(t, f.during(10*time.Second, fixed("Ann", 0)), 1)
	})
}

func TestAnOutageIsRiddenOutAndLeavesNoBacklog(t *testing.T) {
	var logs bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logs, nil)))
	try(t, nil, func(t *testing.T, f *fake) {
		f.serve(func(_ http.ResponseWriter, r *http.Request) error { return errors.New("malformed " + r.URL.String()) })
		assert.Len(t, f.during(100*time.Second, fixed("Ann", 0), fixed("Ben", 0)), 8)
		require.ErrorContains(t, f.Err(), "cannot be reached")
		assert.NotContains(t, f.Err().Error(), "SECRET")

		f.serve(nil)
		people := f.crew()
		got := f.during(time.Minute, people[0], fixed("Ben", 0))
		require.Len(t, got, 1)
		assert.Equal(t, "Ben", got[0].id())
		assert.NoError(t, f.Err())
	})
	assert.Regexp(t, `^.*failing.*\n.*again.*\n$`, logs.String())
	assert.NotContains(t, logs.String(), "SECRET")
}

func TestARefusalIsTriedAgainWhenTheServerSays(t *testing.T) {
	for code, cause := range map[int]string{http.StatusTooManyRequests: "429 Too Many", http.StatusFound: "redirects"} {
		try(t, nil, func(t *testing.T, f *fake) {
			f.serve(func(w http.ResponseWriter, _ *http.Request) error {
				w.Header().Set("Retry-After", "45")
				w.Header().Set("Location", "https://elsewhere.test")
				w.WriteHeader(code)
				return nil
			})
			got := f.during(time.Minute, fixed("Ann", 0))
			assert.ErrorContains(t, f.Err(), cause)
			assert.Equal(t, "tracking.test", got[1].URL.Host)
			if code == http.StatusTooManyRequests {
				assert.Equal(t, 45*time.Second, got[1].at.Sub(got[0].at))
			}
		})
	}
}

func TestASlowServerGetsNothingStaleAndNothingTwice(t *testing.T) {
	try(t, nil, func(t *testing.T, f *fake) {
		f.serve(func(_ http.ResponseWriter, r *http.Request) error {
			httptrace.ContextClientTrace(r.Context()).WroteHeaders()
			<-r.Context().Done()
			return context.Cause(r.Context())
		})
		assert.Len(t, f.during(time.Minute, fixed("Ann", 0)), 1)
		assert.ErrorContains(t, f.Err(), "no answer came in time")

		f.serve(func(http.ResponseWriter, *http.Request) error { time.Sleep(9 * time.Second); return nil })
		taken := time.Now()
		got := f.during(time.Hour, crowd(50)...)
		assert.Len(t, got, 13)
		assert.LessOrEqual(t, got[12].at.Sub(taken), MaxAge-timeout)
	})
}

func crowd(size int) (people []Person) {
	for i := range size {
		people = append(people, fixed(strconv.Itoa(i), 0))
	}
	return people
}

func TestACrowdTakesTurnsAtABoundedRate(t *testing.T) {
	for size, each := range map[int]int{1: 16, 200: 2} {
		try(t, nil, func(t *testing.T, f *fake) {
			counts := map[string]int{}
			for range 80 {
				for _, r := range f.during(time.Second, crowd(size)...) {
					counts[r.id()]++
				}
			}
			assert.Len(t, counts, size)
			total := 0
			for id, count := range counts {
				assert.InDelta(t, each, count, 1, id)
				total += count
			}
			assert.LessOrEqual(t, total, 5*80)
		})
	}
}

func TestDeviceIDsAreDistinctAndHaveNoHyphen(t *testing.T) {
	var people []Person
	for i, name := range []string{"K-9", "Ann-Marie", "Ann_Marie", "ann-marie"} {
		people = append(people, Person{ID: fmt.Sprint("same-start-", i), Name: name})
	}
	assert.Equal(t, "K_9", deviceID(people[0], people))
	pieces := map[string]bool{}
	for _, p := range people[1:] {
		id := deviceID(p, people)
		require.Regexp(t, `^(?i)ann_marie#[0-9a-f]{8}$`, id)
		pieces[id[10:]] = true
	}
	assert.Len(t, pieces, 3)
}

func TestTheServerAndTheKeyAsTheyAreTyped(t *testing.T) {
	for server, want := range map[string]string{
		"":                        "https://caltopo.com",
		" http://base.test:8080/": "http://base.test:8080",
		"http://base.test/topo/api/v1/position/report/": "http://base.test/topo",
	} {
		got, err := reportURL(server, " a/b?c\n")
		require.NoError(t, err)
		assert.Equal(t, want+"/api/v1/position/report/a%2Fb%3Fc", got)
	}
	const whole = "https://base.test/api/v1/position/report/SECRET"
	for _, given := range [][2]string{{"", whole}, {whole, "k"}, {"SECRET", "k"}, {"http://base.test/?SECRET", "k"}, {"", " "}} {
		_, err := reportURL(given[0], given[1])
		require.Error(t, err, given)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}
