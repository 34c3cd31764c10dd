package export

import (
	"encoding/csv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readBy gives a search to another program, in a file, and returns what that prints. It must not complain.
func readBy(t *testing.T, f Format, s Search, program string, args func(path string) []string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program, "is not installed")
	}
	path := filepath.Join(t.TempDir(), "search"+f.Extension())
	require.NoError(t, os.WriteFile(path, []byte(file(t, f, s)), 0o600))
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args(path)...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	require.NoError(t, err, complaints.String())
	assert.Empty(t, complaints.String())
	return string(out)
}

// patchy adds a track of which one point has no time.
func patchy(s Search) Search {
	s.Tracks = append(s.Tracks, track("patchy", at(5, 6, ten), at(5, 6.0001, time.Time{}), at(5, 6.0002, ten.Add(time.Minute))))
	return s
}

func TestGDALReadsEachFormat(t *testing.T) {
	t.Parallel()
	const ring, text = "(7 46,7.1 46.0,7.0 46.1,7 46)", " (String) = " + markup + "\n"
	for f, want := range map[Format][]string{
		GPX: {"name" + text, "desc" + text, "type (String) = clue", "type (String) = area", "LINESTRING " + ring,
			"MULTILINESTRING ((-0.0000001 46.5501234,0.0001 46.5502),(0.01 46.56))"},
		GeoJSON: {"name" + text, "note" + text, "marker_kind (String) = clue", "sweep_m (Real) = 2.5", "POLYGON (" + ring},
		KML: {"Name" + text, "note" + text, "marker_kind (String) = clue", "status (String) = searching", "POLYGON (" + ring,
			`description (String) = =1+1, "&lt;b&gt;Zoë&lt;/b&gt;" &amp; ]]&gt;`, "MULTILINESTRING ((2 1,3 1))",
			"MULTILINESTRING Z ((-0.0000001 46.5501234 -2.5,0.0001 46.5502 0),(0.01 46.56 0))", "6.0001 5"},
		CalTopo: {"title" + text, "description" + text, "status (String) = INPROGRESS", "POLYGON (" + ring,
			"LINESTRING Z (-0.0000001 46.5501234 -2.5,0.0001 46.5502 0)"},
	} {
		t.Run(string(f), func(t *testing.T) {
			t.Parallel()
			got := readBy(t, f, patchy(search()), "ogrinfo", func(path string) []string { return []string{"-ro", "-al", "-q", path} })
			for _, part := range want {
				assert.Contains(t, got, part)
			}
		})
	}
}

func TestGPSBabelReadsEachFormat(t *testing.T) {
	t.Parallel()
	for f, reader := range map[Format]string{GPX: "gpx", GeoJSON: "geojson", KML: "kml", CalTopo: "geojson"} {
		t.Run(string(f), func(t *testing.T) {
			t.Parallel()
			got := readBy(t, f, patchy(search()), "gpsbabel", func(path string) []string {
				return []string{"-i", reader, "-f", path, "-x", "transform,wpt=trk", "-x", "transform,wpt=rte", "-o", "unicsv,utc=0", "-F", "-"}
			})
			rows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
			require.NoError(t, err)
			var places []string
			for _, row := range rows[1:] {
				places = append(places, row[1]+" "+row[2])
			}
			assert.ElementsMatch(t, []string{
				"3.000000 4.000000", "46.000000 7.000000", "46.000000 7.100000", "46.100000 7.000000",
				"46.550123 -0.000000", "46.550200 0.000100", "46.560000 0.010000", "1.000000 2.000000", "1.000000 3.000000",
				"5.000000 6.000000", "5.000000 6.000100", "5.000000 6.000200",
			}, slices.Compact(slices.Sorted(slices.Values(places))))
			assert.Contains(t, slices.Concat(rows...), markup)
			if reader != "geojson" { // It knows no times there.
				assert.Contains(t, got, "2026/05/28,10:00:01.250")
			}
		})
	}
}
