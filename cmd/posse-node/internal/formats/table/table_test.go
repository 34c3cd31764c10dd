package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/formattest"
)

const (
	markers = "name,lat,lon,kind,note\nGlove,46.5,-7.25,clue,\"blue, left\"\nHut,46.75,7.5,,\n"
	walks   = "name,time,lat,lon,altitude_m\nAna,2026-05-28T12:00:00Z,1.5,2,30.5\nBen,2026-05-28T12:00:00Z,5,6,\nAna,2026-05-28T12:01:00Z,3,4,\n"
)

func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func TestMarkersHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	const want = "marker Glove [clue] (blue, left): 46.5,-7.25\nmarker Hut: 46.75,7.5"
	for _, file := range []string{
		markers,
		with(markers, "\n", "\r\n"),
		with(markers, "\n", "\r"),
		with(markers, ", ", ", ", ",", ";", ".", ","),
		with(markers, ", ", ", ", ",", "\t", `"`, ""),
		with(markers, ",", ", ", "blue, ", "blue, "),
		"Location,Eiger\n\"Day 1\n\n" + markers + ",,,,\n",
		with(markers, "name,lat,lon,kind,note", "Title,GPS Latitude (decimal degrees),LNG,Type,Description"),
		with(markers, "46.5,-7.25", `"46°30'00""N",7°15'W`),
		with(markers, "lat,lon", "lat,N/S,lon,E/W", "46.5,-7.25", "46.5,N,7.25,W", "46.75,7.5", "46.75,N,7.5,E"),
		with(markers, "lat,lon", "Position", "46.5,-7.25", "N46.5 W7.25", "46.75,7.5", `"46.75,7.5"`),
	} {
		formattest.Gives(t, Reader(), map[string]string{file: want})
	}
}

func TestTracksHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	const want = "track Ana: 1.5,2,30.5m@2026-05-28T12:00:00Z 3,4@2026-05-28T12:01:00Z\ntrack Ben: 5,6@2026-05-28T12:00:00Z"
	formattest.Gives(t, Reader(), map[string]string{
		walks:                              want,
		with(walks, "30.5", `"0,030.5 m"`): want,
		with(walks, ",", ";", ".", ","):    want,
		with(walks, "2026-05-28T12:00:00Z", "1779969600"):                want,
		with(walks, "time", "date,time", "-", "/", "T", ",", ":00Z", ""): want + "\nTimes with no zone, taken as UTC: 3.",
	})
}

func TestWhatRowsBecome(t *testing.T) {
	t.Parallel()
	const noon = "2026-05-28T12:00:00Z"
	const untimed = "\nThe rows are taken as markers, without their times. To be tracks, most must repeat a name and have no note of their own, and none be a clue or the like."
	formattest.Gives(t, Reader(), map[string]string{
		"lat,lon,time\n1,2," + noon + "\n3,4,\n":                   "track: 1,2@" + noon + " 3,4",
		"lat,lon,time\n1,2,\n3,4,\n":                               "marker: 1,2\nmarker: 3,4",
		"name,lat,lon,time\nA,1,2,1/2/26\nB,3,4,1/2/26":            "marker A: 1,2\nmarker B: 3,4" + untimed,
		"name,lat,lon,time,kind\nA,1,2,9:00,clue\nA,3,4,9:30,clue": "marker A [clue]: 1,2\nmarker A [clue]: 3,4" + untimed,
		"name,lat,lon\n'=A,1,2\nB,,\nC,0,0\nTotal,1,2":             "marker =A: 1,2\nRows with no position, left out: 2.\nPoints at 0,0, left out: 1.",
		"name,lat,lon\n" + `A,1°30'0"N,2°0'0"E`:                    "marker A: 1.5,2",

		"team,lat,lon,time,note\nA,1,2,9:00,glove\nA,3,4,9:30,shaft": "marker A (glove): 1,2\nmarker A (shaft): 3,4" + untimed,
		"lat,lon,time,note\n1,2," + noon + ",off\n3,4,,":             "track: 1,2@" + noon + " 3,4\nNotes of track points, left out: 1.",

		"name,time,lat,lon,battery_pct,segment\nA,,1,2,,1\nA,,3,4,,1\nA,,5,6,,2": "track A: 1,2 3,4 | 5,6",
		"lat,lon,time,ele\n1.5,2," + noon + ",\"2,061\"\n3,4,,": "track: 1.5,2@" + noon + " 3,4\n" +
			"Altitudes and other details that are not plain numbers, left out: 1.",
	})
}

func TestGridReferencesGoByThePlacesThatATableIsNear(t *testing.T) {
	t.Parallel()
	whitney := beacons.Position{Lat: 36.5786, Lon: -118.292}
	for _, file := range []string{
		"Name,UTM\nIPP,11S 384410 4048901\nCap,844 489",
		"Name,Zone,Easting,Northing\nIPP,11S,384410,4048901\nCap,11S,384450,4048950",
		"Name;Zone;Easting;Northing\nIPP;11S;384.410;4.048.901,5\nCap;11S;384 450;4,048,950",
	} {
		read, err := Reader(whitney)(strings.NewReader(file))
		require.NoError(t, err)
		require.Len(t, read.Markers, 2)
		for _, m := range read.Markers {
			assert.Less(t, m.DistanceM(whitney), 100.0)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	formattest.Refuses(t, Reader(), map[string]string{
		"no header":                     "46.5,7.9\n",
		"two columns":                   "lat,lon,lat,lon\n1,2,3,4",
		"line 2 has more cells":         "lat,lon\n46,5,7,9",
		"line 3: a latitude or a longi": with(markers, "46.75", ""),
		`line 3: position "n/a, 7.5"`:   with(markers, "46.75", "n/a"),
		"line 2: the brackets":          with(markers, "-7.25", "(7.25)"),
		"line 2: latitude 146.5":        with(markers, "46.5", "146.5"),
		"UTM needs its zone":            "Easting,Northing\n345942.7,6659883.4",
		"projected":                     "X,Y\n345942.7,6659883.4",
		"line 3: extraneous or missing": "title\n" + with(markers, `left"`, "left"),
		`line 2: time "05/06/2026T12`:   with(walks, "2026-05-28", "05/06/2026"),
		"line 1002: over the limit":     "lat,lon\n" + strings.Repeat("1,2\n", 2000),
		"a row is over 1 MiB":           "lat,lon\n" + strings.Repeat(",", 2<<20),
	})
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Reader(), markers, walks, "position\n32T 421815 5155670")
}
