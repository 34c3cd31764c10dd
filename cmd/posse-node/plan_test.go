package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func TestASearchIsPlannedRunAndReadFromTheCommandLine(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	running := u.run()
	u.do("area", "North 1", "-33.900,18.400", "-33.900,18.404", "S33.901 E18.404", "-33.901,18.400", "--note", "=steep")
	quiet := console{out: io.Discard, err: io.Discard}
	require.Zero(t, execute(t.Context(), []string{"--dir", u.dir, "line", "Path", "-33.9,18.4", "-33.91,18.4"}, quiet))
	u.do("assign", "north 1", "--to", "Ann", "--status", "searching", "--sweep", "55.5")
	start := time.Now().Add(-time.Hour).UTC()
	u.do("fix", "-33.9005,18.399", "--time", start.Format(time.RFC3339))
	u.do("fix", "-33.9005,18.405", "--time", start.Add(4*time.Minute).Format(time.RFC3339))
	u.do("mark", "glove", "-33.9005,18.401", "--kind", "Clue", "--note", "red")
	u.do("mark", "glove", "-33.9005,18.402", "--new")
	u.do("sos", "cold")
	u.do("sos", "--cancel")
	u.do("send", "=1+1")
	u.do("mark", "glove", "--note", "")
	u.do("line", "Path", "--rename", "Access")

	markers := ask[[]api.Marker](u, "mark")
	require.Len(t, markers, 2)
	assert.Equal(t, api.Marker{ID: markers[0].ID, Name: "glove", Lat: -33.9005, Lon: 18.401, By: "Ann", ByID: u.status().ID, Time: markers[0].Time, Kind: new("clue")}, markers[0])
	assert.Equal(t, "glove (2)", markers[1].Name)

	read := func(flags ...string) {
		plan := ask[[]api.Shape](u, append([]string{"plan"}, flags...)...)
		require.Len(t, plan, 2)
		area, line := plan[0], plan[1]
		assert.Equal(t, [][2]float64{{-33.9, 18.4}, {-33.9, 18.404}, {-33.901, 18.404}, {-33.901, 18.4}}, area.Points)
		assert.Equal(t, []string{"Ann"}, area.Assigned)
		assert.InEpsilon(t, 370*110.9, *area.AreaM2, 0.002)
		assert.InDelta(t, 0.5, *area.Swept, 0.01)
		assert.Equal(t, []string{"Access", "line", "planned"}, []string{line.Name, string(line.Shape), line.Status})
		assert.Nil(t, line.Swept)
		assert.Zero(t, *ask[[]api.Shape](u, append([]string{"plan", "--to", start.Add(-time.Hour).Format(time.RFC3339)}, flags...)...)[0].Swept)

		var kinds []string
		for _, e := range ask[[]api.Entry](u, append([]string{"log"}, flags...)...) {
			kinds = append(kinds, e.Kind)
		}
		assert.Equal(t, strings.Fields("shape shape assignment marker marker call cancel text marker shape"), kinds)
		rows, err := csv.NewReader(strings.NewReader(u.do(append([]string{"log", "--csv"}, flags...)...))).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, []string{"Ann", "All", "'=1+1"}, rows[8][1:])
		assert.Empty(t, ask[[]api.Entry](u, append([]string{"log", "--to", start.Format(time.RFC3339)}, flags...)...))
	}
	read()
	assert.Regexp(t, `North 1 +4\.1 ha +searching +Ann +(49|50)% at 55\.5 m +=steep`, u.do("plan"))
	assert.Regexp(t, `assignment +Ann +Ann +North 1: assigned to Ann; searching; sweep width 55\.5 m`, u.do("log"))

	u.do("crew", "new", "second")
	assert.Empty(t, ask[[]api.Shape](u, "plan"))
	assert.Empty(t, ask[[]api.Entry](u, "log"))
	read("--operation", "first")
	running.stop()
	read("--operation", "first")
}

func TestThePlansCommandsNameWhatIsWrong(t *testing.T) {
	t.Parallel()
	u := ann(t)
	u.do("area", "A", "46.55,7.98", "46.56,7.98", "46.56,7.99")
	u.refused("needs 3 different corners", "area", "B", "46.55,7.98", "46.56,7.98")
	u.refused("crosses itself", "area", "B", "46.0,8.0", "46.1,8.1", "46.1,8.0", "46.0,8.1")
	u.refused("quote a name that has spaces", "area", "North", "slope", "46.55,7.98", "46.56,7.98", "46.56,7.99")
	u.refused("want a name and then places", "line", "B")
	u.refused("no area or line called", "line", "B", "--delete")
	u.refused("want --to", "assign", "A")
	u.refused("nobody called", "assign", "A", "--to", "Ann", "--to", "Zed", "--status", "done")
	u.refused("planned, searching or done", "assign", "A", "--status", "finished")
	u.refused("from 1 to 1000", "assign", "A", "--sweep", "0")
	u.refused("no marker called", "mark", "glove", "--kind", "clue")
	u.refused("--to is before --from", "log", "--from", "2026-01-02T00:00:00Z", "--to", "2026-01-01T00:00:00Z")
	u.refused("can't be used together", "log", "--json", "--csv")
	assert.Len(t, ask[[]api.Entry](u, "log"), 1)

	u.do("import", "--as", "Dogs, west", u.write("dogs.gpx", `<gpx><trk><trkseg><trkpt lat="46.555" lon="7.981"/><trkpt lat="46.559" lon="7.981"/></trkseg></trk></gpx>`))
	u.do("assign", "A", "--to", "dogs, west", "--to", "Ann")
	plan := ask[[]api.Shape](u, "plan")
	assert.Equal(t, []string{"Ann", "Dogs, west"}, plan[0].Assigned)
	assert.Positive(t, *plan[0].Swept)
	assert.Empty(t, ask[api.Shape](u, "assign", "A", "--nobody").Assigned)
	u.do("area", "a", "--delete")
	assert.Equal(t, "[]", strings.TrimSpace(u.do("plan", "--json")))
}

func TestALongOutlineIsSimplifiedOrRefused(t *testing.T) {
	t.Parallel()
	u := ann(t)
	wavy := func(degrees float64) []string {
		args := []string{"line", "Stream"}
		for i := range 2000 {
			args = append(args, fmt.Sprintf("%.6f,%.6f", 46.5+float64(i)/1e4, 8+degrees*math.Sin(float64(i)*2)+0.01*math.Sin(float64(i)/200)))
		}
		return args
	}
	u.refused("without moving it over 10 m", wavy(0.001)...)
	u.do("line", "Stream", "46.55,7.98", "46.56,7.98")
	j := u.begin(nil, wavy(0.00001)...)
	require.Zero(t, j.wait())
	assert.Regexp(t, `replaced the line of that name, which had 2 points(.|\n)*keeps \d+ of its 2000 points, and has moved by at most \d m`, j.err.String())
}

// The base is nearer to the square 100 km east of the search than to the search.
func TestAShortReferenceGoesByTheMarkersToo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.run()
	u.do("fix", "36.6060,-117.70")
	u.do("mark", "IPP", "11S LA 8440 4890", "--kind", "start")
	u.do("area", "AA", "840 490", "850 490", "850 484", "840 484")
	u.do("mark", "glove", "844 486")
	assert.InDelta(t, -118.29, ask[[]api.Shape](u, "plan")[0].Points[0][1], 0.01)
	assert.InDelta(t, -118.29, ask[[]api.Marker](u, "mark")[0].Lon, 0.01)

	clues := filepath.Join(t.TempDir(), "clues.csv")
	require.NoError(t, os.WriteFile(clues, []byte("Name,UTM\ncap,11S 384410 4048901\n"), 0o600))
	imported := ask[api.Imported](u, "import", clues)
	assert.Equal(t, 1, imported.Markers)
	assert.Equal(t, []string{"“cap” is at 36.57858°N 118.29199°W. That is far from the whole crew: the nearest is 53 km away."}, imported.Notes)
}
