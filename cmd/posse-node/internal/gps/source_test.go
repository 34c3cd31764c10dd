package gps

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const generous = time.Minute

// run runs s until the test ends.
func run(t *testing.T, s *Source) <-chan Report {
	reports, done := make(chan Report, 1000), make(chan struct{})
	go func() {
		defer close(done)
		s.Run(t.Context(), func(r Report) { reports <- r })
	}()
	t.Cleanup(func() { <-done })
	return reports
}

func start(t *testing.T, spec string) (*Source, <-chan Report) {
	s, err := Open(spec)
	require.NoError(t, err)
	return s, run(t, s)
}

func next(t *testing.T, reports <-chan Report) Report {
	t.Helper()
	select {
	case r := <-reports:
		return r
	case <-time.After(generous):
		require.FailNow(t, "no report")
		return Report{}
	}
}

// hear plays text as a live stream to a machine whose clock stands still.
func hear(t *testing.T, d decoder, clock time.Time, text string) (reports []Report, _ Status) {
	s := &Source{now: func() time.Time { return clock }, report: func(r Report) { reports = append(reports, r) }}
	require.ErrorIs(t, s.follow(t.Context(), io.NopCloser(strings.NewReader(text)), d, generous), io.EOF)
	return reports, s.Status()
}

func TestOpen(t *testing.T) {
	t.Parallel()
	for spec, kind := range map[string]string{
		"gpsd://127.0.0.1": "gpsd", "gpsd://[::1]:2947": "gpsd", "/dev/ttyUnplugged": "serial", "COM77": "serial", "33.5S 70W": "fixed",
		"32T MS 218 556": "fixed", "32T 421815mE 5155670mN": "fixed", "geo:46.55,7.98": "fixed", "https://maps.example/?q=46.55,7.98": "fixed",
	} {
		s, err := Open(spec)
		require.NoError(t, err)
		assert.Equal(t, Status{Kind: kind}, s.Status())
	}
	for spec, cause := range map[string]string{
		"tcp://127.0.0.1:1": "want gpsd://", "gpsd://127.0.0.1:99999": "port 99999", "46,5 7,9": "decimal commas",
		"2026-05-28.gpx": "a GPX or NMEA file", "": "a serial port", "source.go": "source.go: neither GPX",
		"MS 218 556": "give the zone", "my.walk.gpx": "a GPX or NMEA file",
	} {
		_, err := Open(spec)
		assert.ErrorContains(t, err, cause)
	}
}

func TestFixedPlaceIsReportedAfresh(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		_, reports := start(t, "46.55,7.98")
		first, second := next(t, reports), next(t, reports)
		assert.Equal(t, 46.55, second.Lat)
		assert.Equal(t, time.Second, second.Time.Sub(first.Time))
		assert.False(t, second.GPSTime)
	})
}

func TestReplayKeepsThePaceAsOfNowThenStops(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "walk.nmea")
	require.NoError(t, os.WriteFile(path, []byte(burst(noon)+burst(noon.Add(7*time.Second))), 0o600))
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		s, reports := start(t, path)
		assertBurst(t, began, next(t, reports).Fix)
		last := next(t, reports)
		assertBurst(t, began.Add(7*time.Second), last.Fix)
		assert.False(t, last.GPSTime)
		time.Sleep(time.Hour)
		assert.Empty(t, reports)
		assert.Equal(t, Status{Kind: "replay", LastFix: last.Fix, LastError: errReplayEnded.Error()}, s.Status())
	})
}

func TestVoidFixesLeaveTheLastGoodOne(t *testing.T) {
	t.Parallel()
	reports, status := hear(t, &nmea{}, noon, burst(noon)+"$GPRMC,1*00\n"+burst(noon)+
		checked("GPRMC,120001,V,4700.0,N,00800.0,E,,,280526,,,N", "GPRMC,120002,A,0000.0,N,00000.0,E,,,280526,,,A"))
	require.Len(t, reports, 1)
	assertBurst(t, noon, reports[0].Fix)
	assert.Equal(t, Status{Connected: true, LastFix: reports[0].Fix, BadLines: 1}, status)

	reports, status = hear(t, &gpsd{}, noon, `{"class":"DEVICE","mode":"other"}
		{"class":"TPV","mode":2,"time":"2026-05-28T12:00:00Z","lat":0,"lon":32.5}
		{"class":"TPV","mode":1,"time":"2026-05-28T12:00:01Z","lat":1,"lon":2}
		{"class":"TPV","mode":3,"time":"2026-05-28T12:00:02Z","lat":0,"lon":0}
		{"class":"TPV","mode":3,"time":"2026-05-28T12:00:03Z","lat":1,"lon":2,"status":5}
		{"class":"TPV","mode":3,"time":"2026-05-28T12:00:04Z","lat":1}
		{"class":"TPV","mode":3,"lat":1,"lon":2}
		{"class":"TPV","mo`)
	require.Len(t, reports, 1)
	assert.Equal(t, 32.5, reports[0].Lon)
	assert.Equal(t, 1, status.BadLines)
}

func TestLiveTime(t *testing.T) {
	t.Parallel()
	unset, lastOn := time.Unix(0, 0), noon.AddDate(0, -2, 0)
	for name, c := range map[string]struct {
		receiver, clock time.Time
		fromGPS         bool
	}{
		"both right":               {noon, noon.Add(time.Second), true},
		"no clock":                 {noon, unset, true},
		"a clock in 2086":          {noon, noon.AddDate(60, 0, 0), true},
		"rolled over":              {noon.Add(-rollover), noon, true},
		"rolled over twice":        {noon.Add(-2 * rollover), noon, true},
		"corrected once too often": {noon.Add(rollover), noon, true},
		"rolled over, no clock":    {noon.Add(-rollover), unset, true},
		"rolled over, late clock":  {noon.Add(-rollover), lastOn, true},
		"years ahead":              {noon.AddDate(8, 0, 0), noon, false},
		"simply wrong":             {noon.AddDate(-11, 0, 0), noon, false},
	} {
		got, fromGPS := liveTime(c.receiver, c.clock)
		assert.Equal(t, noon, got, name)
		assert.Equal(t, c.fromGPS, fromGPS, name)
	}
}

// Not parallel: it takes over the log.
func TestRolloverWarnsOnce(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	early := noon.Add(-rollover)
	reports, _ := hear(t, &nmea{}, noon, burst(early)+burst(early.Add(time.Second)))
	require.Len(t, reports, 2)
	assertBurst(t, noon, reports[0].Fix)
	assert.Equal(t, 1, strings.Count(log.String(), "rollover"))
}

func TestSerialFindsItsSpeedAndSurvivesUnplugging(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		plug, unplug := context.WithCancel(t.Context())
		var tried []int
		r := &receiver{open: func(baud int) (io.ReadCloser, error) {
			if tried = append(tried, baud); len(tried) == 4 {
				plug = t.Context()
				return nil, os.ErrNotExist
			}
			port, wire := net.Pipe()
			go func(plug context.Context) {
				defer wire.Close()
				for err := error(nil); err == nil; {
					text := "\xf8$\x80\x00\n"
					if baud == 38400 {
						text = burst(time.Now())
					}
					if _, err = fmt.Fprint(wire, text); err == nil {
						err = sleep(plug, time.Second)
					}
				}
			}(plug)
			return port, nil
		}}
		s := &Source{now: time.Now}
		s.session = func(ctx context.Context) error { return r.listen(ctx, s) }
		reports := run(t, s)
		assert.True(t, next(t, reports).GPSTime)

		unplug()
		synctest.Wait()
		assert.False(t, s.Status().Connected)
		assert.Contains(t, s.Status().LastError, "connection lost")

		last := next(t, reports)
		assert.Equal(t, Status{Connected: true, LastFix: last.Fix}, s.Status())
		assert.Equal(t, []int{9600, 4800, 38400, 38400, 38400}, tried)
	})
}
