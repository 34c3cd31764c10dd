package gps

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func gga(clock, quality string) string {
	return checked("GPGGA," + clock + ",4633.0000,N,00758.8000,E," + quality + ",08,1.0,2061.0,M,48.0,M,,")
}

func zda(clock, dayOfMay string) string {
	return checked("GPZDA," + clock + "," + dayOfMay + ",05,2026,00,00")
}

func TestLogsThatAStrictReaderRefuses(t *testing.T) {
	t.Parallel()
	const estimate = "$GPRMC,101500.00,A,4633.0000,N,00758.8000,E,1.2,90.0,010526,,,E*65\n"
	for text, estimated := range map[string]int{
		estimate + estimate: 1,
		"$GPZDA,101500.00,01,05,2026,00,00*61\n$GPGGA,101500.00,4633.0000,N,00758.8000,E,1,08,1.0,2061.0,M,48.0,M,,*59\n": 0,
		gga("101500.00", "6") + zda("101500.00", "01"):                                                                    1,
	} {
		got, err := read(text)
		require.NoError(t, err, text)
		points := slices.Collect(got.Points)
		require.Len(t, points, 1)
		assert.InDeltaSlice(t, []float64{46.55, 7.98}, []float64{points[0].Lat, points[0].Lon}, 1e-9)
		assert.Equal(t, time.Date(2026, 5, 1, 10, 15, 0, 0, time.UTC), points[0].Time)
		assert.Equal(t, estimated, got.Estimated)
		assert.Equal(t, estimated == 1, slices.Contains(got.Notes.Sentences(), "Points that the receiver marked as estimated: 1."))
	}
	reports, _ := hear(t, &nmea{}, noon, estimate)
	assert.Empty(t, reports, "an estimate does not say where someone is now")
}

func TestGGAFixesTakeTheRightDate(t *testing.T) {
	t.Parallel()
	for want, text := range map[string]string{
		"01 23:59, 02 00:00":           zda("235900", "01") + gga("235900", "1") + gga("000000", "1"),
		"02 23:59, 03 00:00":           gga("235900", "1") + gga("000000", "1") + zda("000000", "03"),
		"01 01:00, 01 11:00, 01 21:00": zda("010000", "01") + gga("010000", "1") + gga("110000", "1") + gga("210000", "1"),
		"01 17:00, 01 17:01, 04 09:00": gga("170000", "1") + zda("170000", "01") + gga("170100", "1") + gga("090000", "1") + zda("090100", "04"),
		"01 10:01":                     checked("GPZDA,,,,,,") + gga("100000", "0") + gga("100100", "1") + gga("100100", "1") + zda("100100", "01"),
	} {
		got, err := read(text)
		require.NoError(t, err, want)
		var times []string
		for p := range got.Points {
			times = append(times, p.Time.Format("02 15:04"))
		}
		assert.Equal(t, want, strings.Join(times, ", "))
	}
}

func TestWhatAFileLosesIsSaid(t *testing.T) {
	t.Parallel()
	for note, text := range map[string]string{
		"The log has no date in it, so its points have no times.": gga("101500", "1"),
		"GGA sentences without a fix, left out: 1.":               zda("101500", "01") + gga("101500", "1") + gga("101501", "0"),
		"GGA fixes without an RMC sentence, left out: 1.":         burst(noon) + gga("120001", "1"),
		"RMC sentences without a fix, left out: 1.":               burst(noon) + checked("GPRMC,,V,,,,,,,,,,N"),
		"Damaged lines, left out: 1.":                             burst(noon) + "$GPRMC,1200",
	} {
		got, err := read(text)
		require.NoError(t, err, note)
		assert.Equal(t, []string{note}, got.Notes.Sentences())
	}
}

func TestALogThatFollowsAnotherBeginsASegment(t *testing.T) {
	t.Parallel()
	log := burst(noon) + burst(noon.Add(time.Minute))
	got, err := read(log + log)
	require.NoError(t, err)
	var breaks []bool
	for p := range got.Points {
		breaks = append(breaks, p.Break)
	}
	assert.Equal(t, []bool{true, false, true, false}, breaks)
}
