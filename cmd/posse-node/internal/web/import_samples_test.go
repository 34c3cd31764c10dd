package web

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/node"
)

// planSample is what ogrinfo and GPSBabel read in a real file.
type planSample struct {
	File    string
	Ogrinfo struct {
		Geometries map[string]int `json:"by_geometry"`
		Vertices   int
		First      struct {
			beacons.Position
			Name string
		}
	}
	GPSBabel struct {
		Trkpt struct {
			Count int
			Last  struct {
				Ele  float64
				Time time.Time
			}
		}
	}
}

func TestSamplePlansAgreeWithTheirManifestOrAreRefusedByName(t *testing.T) {
	t.Parallel()
	const dir = "../../../../../shared/samples/plans"
	text, err := os.ReadFile(filepath.Join(dir, "manifest.json"))
	if err != nil {
		t.Skipf("third-party sample files are not part of the repository: %v", err)
	}
	var manifest struct{ Samples []planSample }
	require.NoError(t, json.Unmarshal(text, &manifest))
	require.NotEmpty(t, manifest.Samples)
	refusals := map[string]string{".fit": "a FIT file.*gpsbabel", ".tcx": "a TCX file.*gpsbabel", "qgis-projected.geojson": "projected.*3067.*EPSG:4326"}
	for _, sample := range manifest.Samples {
		t.Run(sample.File, func(t *testing.T) {
			file, err := os.ReadFile(filepath.Join(dir, sample.File))
			require.NoError(t, err)
			read, err := formats.Read(sample.File, strings.NewReader(string(file)))
			if refusal := cmp.Or(refusals[sample.File], refusals[filepath.Ext(sample.File)]); refusal != "" {
				require.Error(t, err)
				assert.Regexp(t, refusal, err.Error())
				return
			}
			require.NoError(t, err)
			sample.checkContent(t, read)
			sample.checkNode(t, string(file))
		})
	}
}

// counts are of track points, markers, areas and lines. The one collection among the samples is an area with a label point.
func (s planSample) counts() [4]int {
	g := s.Ogrinfo.Geometries
	if points := s.GPSBabel.Trkpt.Count; points > 0 {
		return [4]int{points}
	}
	return [4]int{0, g["Point"], g["Polygon"] + g["GeometryCollection"], g["LineString"]}
}

func (s planSample) checkContent(t *testing.T, read *content.Content) {
	var names []string
	var vertices []beacons.Position
	for _, m := range read.Markers {
		names, vertices = append(names, m.Name), append(vertices, m.Position)
	}
	for _, shape := range read.Shapes {
		names, vertices = append(names, shape.Name), append(vertices, shape.Points...)
	}
	for p := range read.Points {
		names, vertices = append(names, read.Tracks[0].Name), append(vertices, p.Position)
	}
	require.Len(t, vertices, s.Ogrinfo.Vertices-s.Ogrinfo.Geometries["GeometryCollection"])
	first := s.Ogrinfo.First
	assert.InDeltaSlice(t, []float64{first.Lat, first.Lon}, []float64{vertices[0].Lat, vertices[0].Lon}, 1e-6)
	assert.Equal(t, first.Name, names[0])
	if points := slices.Collect(read.Points); points != nil {
		assert.Equal(t, s.GPSBabel.Trkpt.Last.Time, points[len(points)-1].Time)
		assert.Equal(t, &s.GPSBabel.Trkpt.Last.Ele, points[len(points)-1].AltitudeM)
	}
}

func (s planSample) checkNode(t *testing.T, file string) {
	ana, first := newSite(t, "Ana", nil, Config{}), s.Ogrinfo.First
	require.Equal(t, s.counts(), added(ana.importText(t, s.File, file)))
	assert.Zero(t, added(ana.importText(t, s.File, file)), "the second time")
	markers, shapes := ana.node.Markers(), ana.node.Plan()
	assert.Equal(t, s.counts()[1], len(markers))
	assert.Equal(t, s.counts()[2]+s.counts()[3], len(shapes))
	assert.Len(t, ana.exportRows(t), s.counts()[0])
	if i := slices.IndexFunc(markers, func(m node.Marker) bool { return m.Name == first.Name }); len(markers) > 0 && assert.NotEqual(t, -1, i) {
		assert.Less(t, markers[i].DistanceM(first.Position), 0.1)
	} else if len(shapes) > 0 {
		i := slices.IndexFunc(shapes, func(shape node.Shape) bool { return shape.Name == cmp.Or(first.Name, "Area") })
		require.NotEqual(t, -1, i)
		assert.Less(t, shapes[i].Points[0].DistanceM(first.Position), 1.0)
	}
}
