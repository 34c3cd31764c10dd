package web

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

const (
	smallPlan = `{"type":"FeatureCollection","features":[
{"type":"Feature","properties":{"class":"Clue","title":"<b>Glove","description":"blue & <wet>"},"geometry":{"type":"Point","coordinates":[7.901,46.503,0,0]}},
{"type":"Feature","properties":{"class":"Assignment","title":"AA","status":"COMPLETED","description":"steep"},"geometry":{"type":"Polygon","coordinates":
 [[[7.9,46.5],[7.91,46.5],[7.91,46.51],[7.9,46.5]],[[7.905,46.501],[7.906,46.501],[7.906,46.502],[7.905,46.501]]]}},
{"type":"Feature","properties":{"class":"Shape","title":"Path"},"geometry":{"type":"LineString","coordinates":[[7.9,46.5],[7.89,46.52]]}}]}`

	twoTeams = "name,time,lat,lon,altitude_m\n" +
		"Dogs,2015-06-01T10:00:00Z,46.5,7.9,900\nDogs,2015-06-01T10:00:01.5Z,46.5001,7.9,\nDogs,2015-06-01T12:00:00Z,46.51,7.9,\n" +
		"Boat,2015-06-01T10:00:00Z,46.6,7.8,\nBoat,2015-06-01T10:01:00Z,46.6001,7.8,\n"
)

func (s *site) importText(t *testing.T, file, text string) api.Imported {
	t.Helper()
	got, err := s.Import(t.Context(), "", file, strings.NewReader(text))
	require.NoError(t, err)
	return got
}

func added(got api.Imported) [4]int { return [4]int{got.Added, got.Markers, got.Areas, got.Lines} }

// contents describes a node's markers, shapes and track points, less what differs from node to node.
func (s *site) contents(t *testing.T) (plan []string, points [][]string) {
	t.Helper()
	for _, m := range s.node.Markers() {
		plan = append(plan, fmt.Sprintf("%s [%s] %q %.5f", m.Name, m.Kind, m.Note, m.Position))
	}
	for _, shape := range s.node.Plan() {
		plan = append(plan, fmt.Sprintf("%s [%s] %q %v %.5f", shape.Name, shape.Status, shape.Note, shape.Area, shape.Points))
	}
	return plan, s.exportRows(t)
}

func TestAPreviewTellsWhatAnImportThenDoesOnce(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	for file, want := range map[string][4]int{smallPlan: {0, 1, 1, 1}, twoTeams: {5, 0, 0, 0}} {
		plan, points := ana.contents(t)
		preview, err := ana.PreviewImport(t.Context(), "", "a/day 1.txt", strings.NewReader(file))
		require.NoError(t, err)
		planAfter, pointsAfter := ana.contents(t)
		assert.Equal(t, []any{plan, points}, []any{planAfter, pointsAfter}, "a preview changes nothing")

		got := ana.importText(t, "a/day 1.txt", file)
		assert.Equal(t, want, added(got))
		assert.Equal(t, "day 1", got.Name)
		got.Added = 0
		for i := range got.Tracks {
			got.Tracks[i].ID = ""
		}
		assert.Equal(t, got, preview)
		assert.Zero(t, added(ana.importText(t, "a copy", file)))
	}
	plan, _ := ana.contents(t)
	assert.Equal(t, []string{
		`<b>Glove [clue] "blue & <wet>" {46.50300 7.90100}`,
		`AA [done] "steep" true [{46.50000 7.90000} {46.50000 7.91000} {46.51000 7.91000}]`,
		`Path [planned] "" false [{46.50000 7.90000} {46.52000 7.89000}]`,
	}, plan)
	assert.Equal(t, http.StatusBadRequest, ana.call(t, "POST", "/import?preview=maybe", strings.NewReader(smallPlan)).code)
}

func TestARefusedFileChangesNothing(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	var crowd strings.Builder
	for i := range maxTrackNames + 1 {
		fmt.Fprintf(&crowd, `<trk><name>%d</name><trkpt lat="1" lon="2"/></trk>`, i)
	}
	for cause, c := range map[string]struct{ as, file string }{
		"feature 3":   {"", strings.Replace(smallPlan, "46.52", "146.52", 1)},
		"line 6":      {"", strings.Replace(twoTeams, "46.6001", "north", 1)},
		"501 names":   {"", "<gpx>" + wpt("Hut", 46) + crowd.String() + "</gpx>"},
		"limit is 64": {strings.Repeat("x", 65), "<gpx>" + wpt("Hut", 46) + trk(7, 2, longAgo, 0) + "</gpx>"},
	} {
		_, err := ana.Import(t.Context(), c.as, "f", strings.NewReader(c.file))
		assert.ErrorContains(t, err, cause)
	}
	plan, points := ana.contents(t)
	assert.Empty(t, plan)
	assert.Empty(t, points)
}

func TestAPlanOfHundredsOfAreasGoesIn(t *testing.T) {
	t.Parallel()
	const crossed = `{"type":"Polygon","coordinates":[[[7,45],[7.01,45.01],[7.01,45],[7,45.01]]]}`
	file := strings.Repeat(crossed, 12)
	for i := range 300 {
		file += fmt.Sprintf(`{"type":"Polygon","coordinates":[[[7,46.%03d],[7.01,46.%03[1]d],[7.01,46.%03d]]]}`, i, i+1)
	}
	got := newSite(t, "Ana", nil, Config{}).importText(t, "f", file)
	assert.Equal(t, 300, got.Areas)
	assert.Equal(t, &[4]float64{7, 46, 7.01, 46.3}, got.Bounds)
	require.Len(t, got.Notes, maxListed+3)
	assert.Contains(t, got.Notes[0], "An area with no name is left out")
	assert.Equal(t, "Others that are left out: 2.", got.Notes[maxListed])
	assert.Contains(t, got.Notes[maxListed+1], "“Area (10)”, and 290 more.")
	assert.Equal(t, &got.Notes[maxListed+2], got.Warning)
}

func TestWhatAShapeLosesIsSaid(t *testing.T) {
	t.Parallel()
	file := strings.NewReplacer(`"Path"`, `"Path","sweep_m":50,"assigned":["Bo"]`, "steep", strings.Repeat("x", 301)).Replace(smallPlan)
	ana := newSite(t, "Ana", nil, Config{})
	assert.Subset(t, ana.importText(t, "f", file).Notes, []string{
		"Notes cut to 300 bytes: 1.",
		"Areas and lines whose people are not taken from the file: 1.",
	})
	assert.Contains(t, ana.call(t, "GET", "/plan", nil).body, `"sweep_m":50`)
}

func TestOurExportsImportAgainWithoutLossOrDoubling(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ana.importText(t, "plan", smallPlan)
	ana.importText(t, "teams", twoTeams)
	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	plan, points := ana.contents(t)
	require.Len(t, points, 6)
	for _, format := range []string{"gpx", "geojson", "kml", "caltopo", "csv"} {
		var file bytes.Buffer
		require.NoError(t, ana.Export(t.Context(), api.Scope{}, format, &file))
		assert.Zero(t, added(ana.importText(t, "export", file.String())), format)

		other := newSite(t, "Ben", nil, Config{})
		other.importText(t, "export", file.String())
		gotPlan, gotPoints := other.contents(t)
		assert.ElementsMatch(t, points, gotPoints, format)
		switch format {
		case "csv":
			assert.Empty(t, gotPlan)
		case "gpx": // It has no place for a status.
			assert.Equal(t, strings.Replace(fmt.Sprint(plan), "done", "planned", 1), fmt.Sprint(gotPlan))
		default:
			assert.Equal(t, plan, gotPlan, format)
		}
	}
}
