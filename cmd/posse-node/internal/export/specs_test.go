package export

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func written(t *testing.T, f Format, all ...Track) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Write(&out, f, Search{Tracks: all}))
	return out.String()
}

// geometries returns the coordinates of each feature, as they are written.
func geometries(t *testing.T, all ...Track) (coordinates []string) {
	t.Helper()
	var file struct {
		Features []struct {
			Geometry struct{ Coordinates json.RawMessage }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(written(t, GeoJSON, all...)), &file))
	for _, f := range file.Features {
		coordinates = append(coordinates, string(f.Geometry.Coordinates))
	}
	return coordinates
}

func segmentColumn(t *testing.T, all ...Track) (segments []string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(written(t, CSV, all...))).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		segments = append(segments, row[len(row)-1])
	}
	return segments
}

// RFC 7946, section 3.1.9.
func TestGeoJSONIsCutAtTheAntimeridian(t *testing.T) {
	t.Parallel()
	var none time.Time
	assert.Equal(t, []string{
		"[[179.999,-16.8],[180,-16.801]]", "[[-180,-16.801],[-179.997,-16.804],[-180,-16.807]]", "[[180,-16.807],[179.997,-16.81]]",
	}, geometries(t, track("Taveuni", at(-16.8, 179.999, none), at(-16.804, -179.997, none), at(-16.81, 179.997, none))))
	assert.Equal(t, []string{"[[180,1],[180,1]]", "[[-180,1],[-180,2]]"}, geometries(t, track("along it", at(1, 180, none), at(2, -180, none))))
}

// The schema's longitudeType runs from -180 to below 180.
func TestGPXHasNoLongitude180(t *testing.T) {
	t.Parallel()
	assert.Contains(t, written(t, GPX, track("a", at(1, 180, ten))), `lon="-180"`)
}

func TestAPoorFixIsJoinedToNothing(t *testing.T) {
	t.Parallel()
	good, mast, next := at(46.55, 7.98, ten), at(46.56, 7.99, ten.Add(12*time.Second)), at(46.5501, 7.98, ten.Add(24*time.Second))
	good.AccuracyM, mast.AccuracyM = new(6.0), new(2000.0)
	walk := track("a", good, mast, next, at(46.5502, 7.98, ten.Add(36*time.Second)))
	assert.Equal(t, []string{"[7.98,46.55]", "[7.99,46.56]", "[[7.98,46.5501],[7.98,46.5502]]"}, geometries(t, walk))
	assert.Equal(t, []string{"1", "2", "3", "3"}, segmentColumn(t, walk))
	assert.Equal(t, 3, strings.Count(written(t, GPX, walk), "<trkseg>"))
}

func TestTracksOfOneNameShareNoSegment(t *testing.T) {
	t.Parallel()
	one := at(1, 2, ten)
	assert.Equal(t, []string{"1", "1", "2"}, segmentColumn(t, track("Team", one), track("other", one), track("Team", one)))
}
