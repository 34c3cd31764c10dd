package beacons_test

import (
	"encoding/hex"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/beacons"
)

const noon beacons.TS = 0x6A000000

var summit = beacons.Position{Lat: 45, Lon: -90}

// Radios in the field send these bytes, so later releases must read them.
var golden = map[string]beacons.Beacon{
	"000002" + "6a000000" + "ffffff" + "000000": {Source: 1, TS: noon},
	"ffffff" + "6a000000" + "bfffff" + "400000": {
		Source: beacons.MaxSource, Carried: true, TS: noon, Fix: &beacons.Fix{Position: summit, Time: noon.Time()},
	},
	"000002" + "6a000001" + "bfffff" + "400000" + "6a000000": {
		Source: 1, TS: noon + 1, Fix: &beacons.Fix{Position: summit, Time: noon.Time()},
	},
	"000002" + "6a000000" + "bfffff" + "400000" + "00000000": {Source: 1, TS: noon, Fix: &beacons.Fix{Position: summit}},
	"000002" + "6a000000" + "bfffff" + "400000" + "6a000000" + "07d0" + "06" + "2d" + "ff" + "50": {
		Source: 1, TS: noon, Fix: &beacons.Fix{Position: summit, Time: noon.Time(), Detail: beacons.Detail{
			AltitudeM: new(1000.0), SpeedMPS: new(1.5), CourseDeg: new(90.0), BatteryPct: new(80.0),
		}},
	},
}

func rounded(t require.TestingT, b beacons.Beacon) beacons.Beacon {
	got, err := beacons.Parse(b.Bytes())
	require.NoError(t, err)
	return got
}

func TestGolden(t *testing.T) {
	for text, want := range golden {
		assert.Equal(t, text, hex.EncodeToString(want.Bytes()))
		data, _ := hex.DecodeString(text)
		got, err := beacons.Parse(data)
		require.NoError(t, err)
		if want.Fix != nil {
			assert.Less(t, got.Fix.DistanceM(summit), 1.0)
			got.Fix.Position = summit
		}
		assert.Equal(t, want, got)
	}
}

func TestABeaconIsRoundedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		maybe := func(least, most float64) *float64 {
			return rapid.Ptr(rapid.Float64Range(least, most), true).Draw(t, "detail")
		}
		b := beacons.Beacon{
			Source:  beacons.Source(rapid.Uint32Max(uint32(beacons.MaxSource)).Draw(t, "source")),
			TS:      beacons.TS(rapid.Uint32().Draw(t, "ts")),
			Carried: rapid.Bool().Draw(t, "carried"),
			Fix: &beacons.Fix{
				Position: beacons.Position{Lat: rapid.Float64Range(-90, 90).Draw(t, "lat"), Lon: rapid.Float64Range(-180, 180).Draw(t, "lon")},
				Time:     time.Unix(rapid.Int64Range(1, math.MaxUint32).Draw(t, "time"), rapid.Int64Range(0, 1e9-1).Draw(t, "ns")),
				Detail: beacons.Detail{
					AltitudeM: maybe(-1e4, 1e5), SpeedMPS: maybe(0, 100), CourseDeg: maybe(0, 360),
					AccuracyM: maybe(0, 1000), BatteryPct: maybe(0, 100),
				},
			},
		}
		once := rounded(t, b)
		require.Equal(t, []any{b.Source, b.TS, b.Carried}, []any{once.Source, once.TS, once.Carried})
		require.Less(t, once.Fix.DistanceM(b.Fix.Position), 1.4)
		require.Equal(t, b.Fix.Time.Unix(), once.Fix.Time.Unix())
		require.Equal(t, once, rounded(t, once))
		require.Equal(t, b.Bytes(), once.Bytes())
		require.Equal(t, once.Plain(), rounded(t, b.Plain()))
	})
}

func TestTheEndsOfTheGlobeStayOnIt(t *testing.T) {
	for _, p := range []beacons.Position{{Lat: 90, Lon: 180}, {Lat: -90, Lon: -180}, {Lat: 1, Lon: 179.9999999}} {
		got := rounded(t, beacons.Beacon{Fix: &beacons.Fix{Position: p}})
		require.NotNil(t, got.Fix, "the pole is not taken for no fix")
		assert.NoError(t, got.Fix.Validate())
		assert.Less(t, got.Fix.DistanceM(p), 1.4)
	}
}

func TestDetailOffItsScaleIsHeldAtTheEnd(t *testing.T) {
	got := rounded(t, beacons.Beacon{Fix: &beacons.Fix{Position: summit, Detail: beacons.Detail{
		AltitudeM: new(math.Inf(-1)), SpeedMPS: new(300.0), CourseDeg: new(359.5), AccuracyM: new(math.NaN()),
	}}})
	assert.Equal(t, beacons.Detail{AltitudeM: new(-1000.0), SpeedMPS: new(63.5), CourseDeg: new(0.0)}, got.Fix.Detail)
}

func TestValidate(t *testing.T) {
	assert.NoError(t, summit.Validate())
	assert.ErrorContains(t, beacons.Position{Lat: 90.1, Lon: 1}.Validate(), "latitude 90.1")
	assert.ErrorContains(t, beacons.Position{Lat: math.NaN()}.Validate(), "latitude NaN")
	assert.ErrorContains(t, beacons.Position{Lon: -181}.Validate(), "longitude -181")
	assert.ErrorContains(t, beacons.Position{}.Validate(), "no fix")
}

func TestDistance(t *testing.T) {
	const degreeM = 111_195
	assert.InDelta(t, degreeM, beacons.Position{Lon: 179.5}.DistanceM(beacons.Position{Lon: -179.5}), 1)
	assert.InDelta(t, 180*degreeM, summit.DistanceM(beacons.Position{Lat: -45, Lon: 90}), 20)
}

func FuzzParse(f *testing.F) {
	for _, b := range golden {
		f.Add(b.Bytes())
	}
	f.Add(make([]byte, 14))
	f.Add(append(make([]byte, 20), 239, 0, 0)) // a course beyond 360 degrees
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := beacons.Parse(data)
		if n := len(data); n != 13 && n != 17 && n != 23 {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		require.LessOrEqual(t, len(b.Bytes()), len(data))
		require.Equal(t, b, rounded(t, b))
		if b.Fix != nil && b.Fix.Position != (beacons.Position{}) {
			require.NoError(t, b.Fix.Validate())
		}
	})
}

func TestAnAccuracyBeyondTheScaleIsNeverUnderstated(t *testing.T) {
	for metres := 509.0; metres < 500_000; metres *= 1.03 {
		sent := beacons.Beacon{Fix: &beacons.Fix{Position: beacons.Position{Lat: 1}, Detail: beacons.Detail{AccuracyM: &metres, CourseDeg: new(90.0)}}}.Bytes()
		got, err := beacons.Parse(sent)
		require.NoError(t, err)
		require.InDelta(t, 1.05*metres, *got.Fix.AccuracyM, 0.05*metres+1)
		require.Nil(t, got.Fix.CourseDeg)
		require.Equal(t, sent, got.Bytes())
	}
}
