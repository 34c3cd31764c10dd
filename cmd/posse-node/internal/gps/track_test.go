package gps

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

var noon = time.Date(2026, 5, 28, 12, 0, 0, 0, time.UTC)

// checked makes NMEA lines of sentence bodies.
func checked(bodies ...string) (lines string) {
	for _, body := range bodies {
		var sum byte
		for _, c := range []byte(body) {
			sum ^= c
		}
		lines += fmt.Sprintf("$%s*%02X\r\n", body, sum)
	}
	return lines
}

// burst is what a receiver at 46.55,7.98 says at one time.
func burst(t time.Time) string {
	clock := t.UTC().Format("150405.00")
	return checked(
		"GPRMC,"+clock+",A,4633.0000,N,00758.8000,E,3.6,140.0,"+t.UTC().Format("020106")+",,,A",
		"GPGGA,"+clock+",4633.0000,N,00758.8000,E,1,08,0.9,2061.0,M,50.0,M,,")
}

func assertBurst(t *testing.T, when time.Time, fix beacons.Fix) {
	t.Helper()
	assert.WithinDuration(t, when, fix.Time, 0)
	require.NotContains(t, []*float64{fix.AltitudeM, fix.SpeedMPS, fix.CourseDeg}, (*float64)(nil))
	assert.InDeltaSlice(t, []float64{46.55, 7.98, 2061, 1.852, 140},
		[]float64{fix.Lat, fix.Lon, *fix.AltitudeM, *fix.SpeedMPS, *fix.CourseDeg}, 1e-6)
}

func read(text string) (*content.Content, error) {
	return content.Read(strings.NewReader(text), chooseReader)
}

func TestUnreadableLogsGetTheCause(t *testing.T) {
	t.Parallel()
	for cause, text := range map[string]string{
		"empty":                " \n",
		"neither GPX nor NMEA": "lat,lon\n1,2\n",
		"no checksum":          "$GPRMC,,V\n",
		"no position":          checked("GPRMC,,V,,,,,,,,,,N"),
		"<kml>, not GPX":       "<kml/>",
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, cause)
	}
}

func TestNMEALog(t *testing.T) {
	t.Parallel()
	midnight := noon.Add(12 * time.Hour)
	rmc, gga, _ := strings.Cut(burst(midnight), "\n")
	got, err := read("# logged by hand\n" +
		burst(midnight.Add(-time.Second)) + burst(midnight.Add(-time.Second)) +
		gga + "NMEA," + strings.TrimSpace(rmc) + ",1780000000\n" +
		strings.Replace(burst(noon), "4633", "4733", 2) +
		checked(
			"GPRMC,000001,V,4633.0000,N,00758.8000,E,,,290526,,,A",
			"GPRMC,000002,A,4633.0000,N,00758.8000,E,,,290526,,,N",
			"GPRMC,000003,A,0000.0000,N,00000.0000,E,,,290526,,,A",
			"PGRMC,000004,A,4633.0000,N,00758.8000,E,,,290526,,,A",
			"GPRMC,000005,A,8960.0000,N,00758.8000,E,,,290526,,,A",
		) + strings.Repeat("x", 3*maxLineBytes) + "\n$GPRMC,0000")
	require.NoError(t, err)
	points := slices.Collect(got.Points)
	require.Len(t, points, 2)
	assertBurst(t, midnight.Add(-time.Second), points[0].Fix)
	assertBurst(t, midnight, points[1].Fix)
	assert.Equal(t, 4, got.Skipped)
}

func FuzzReadNMEA(f *testing.F) {
	f.Add(burst(noon))
	f.Fuzz(func(t *testing.T, text string) {
		track, err := ReadNMEA(strings.NewReader(text))
		if err != nil {
			return
		}
		for p := range track.Points {
			require.NoError(t, p.Validate())
		}
	})
}

// FuzzDecoders gets past the checksum, which FuzzReadNMEA rarely would.
func FuzzDecoders(f *testing.F) {
	f.Add("GNRMC,120000.5,A,4633.0,S,00758.8,W,3.6,140.0,2208-1,,,A")
	f.Add("GPGGA,120000,4633.0,N,00758.8,E,1,08,0.9,2061.0,M,50.0,M,,")
	f.Add(`{"class":"TPV","mode":3,"time":"2026-05-28T12:00:00Z","lat":1,"lon":2}`)
	f.Fuzz(func(t *testing.T, text string) {
		for line, d := range map[string]decoder{checked(text): &nmea{}, text: &gpsd{}} {
			err := d.decode(line)
			d.flush()
			for _, fix := range d.take() {
				require.NoError(t, err)
				require.NoError(t, fix.Validate())
				when, _ := liveTime(fix.Time, noon)
				require.False(t, when.Before(released))
			}
		}
	})
}
