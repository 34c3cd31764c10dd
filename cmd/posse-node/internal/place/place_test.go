package place

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/beacons"
)

func TestAfterName(t *testing.T) {
	t.Parallel()
	for want, texts := range typed {
		for _, text := range texts {
			p, err := AfterName("Hut", strings.Fields(text))
			if text == "- 33.5, - 70.25" { // As in the name "Hut -".
				assert.Error(t, err)
			} else if assert.NoError(t, err, text) {
				assert.InDeltaSlice(t, want[:], []float64{p.Lat, p.Lon}, 1e-9, text)
			}
		}
	}
	for _, text := range []string{
		"E 46.55,7.98", "S 46.55,7.98", "N 46.55 7.98", "2 46.55N 7.98E", "2 46N 8E", "2 46 33 N 7 58 E", "- 46.55,7.98", "seen 46.55,7.98",
	} {
		_, err := AfterName("Hut", strings.Fields(text))
		assert.Error(t, err, text)
	}
	p, err := AfterName("Ridge", []string{"S 46.55,7.98"})
	assert.NoError(t, err)
	assert.Equal(t, "46.55000°S 7.98000°E", Text(p), "quotes show where the place begins")
}

func TestFar(t *testing.T) {
	t.Parallel()
	crew := []beacons.Position{{Lat: 36.5, Lon: -18.3}, {Lat: 40, Lon: -18.3}}
	assert.Empty(t, Far(beacons.Position{Lat: 1, Lon: 1}, nil))
	assert.Empty(t, Far(beacons.Position{Lat: 40.4, Lon: -18.3}, crew))
	assert.Equal(t, "That is far from the whole crew: the nearest is 111 km away.", Far(beacons.Position{Lat: 41, Lon: -18.3}, crew))
	for _, slip := range []beacons.Position{{Lat: 36.5, Lon: 18.3}, {Lat: -36.5, Lon: -18.3}, {Lat: -36.5, Lon: 18.3}, {Lat: -18.3, Lon: 36.5}} {
		assert.Contains(t, Far(slip, crew), "Did you mean 36.50000°N 18.30000°W?", slip)
	}
}

func TestAStrayNumberOrLetterIsNoPartOfAPlace(t *testing.T) {
	for _, text := range []string{"46.55,7.98(12)", "46.55,7.9[1]", "N46,33.5", "46, 33.5 N"} {
		_, err := Parse(text)
		assert.Error(t, err, text)
	}
	_, err := AfterName("Ridge", []string{"S", "46.55", "7.98E"})
	assert.ErrorContains(t, err, "may end the name")
	_, err = AfterName("Ridge", []string{"S", "46.55", "E", "7.98"})
	assert.NoError(t, err)
}
