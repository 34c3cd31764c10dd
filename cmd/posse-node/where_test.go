package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type located struct {
	Lat, Lon  float64
	UTM, MGRS string
}

func TestWhereNeedsNoNode(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	assert.JSONEq(t, `{"lat": 46.55012, "lon": 7.98034, "utm": "32T 421831 5155677", "mgrs": "32T MS 21831 55677"}`,
		u.do("where", "46.55012,7.98034", "--json"))
	assert.JSONEq(t, `{"lat": -85, "lon": -45, "utm": null, "mgrs": null}`, u.do("where", "-85", "-45", "--json"))
	assert.Equal(t, "Degrees  46.55012°N 7.98033°E\nUTM      32T 421831 5155677\nMGRS     32T MS 21831 55677", u.do("where", "32T", "421831", "5155677"))
	u.refused("give the zone and the square", "where", "218", "556")
}

func TestWhereReadsItsOwnBandSAndSaysSo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	utm := ask[located](u, "where", "36.57858,-118.29199").UTM
	require.Equal(t, "11S 384409 4048901", utm)
	j := u.begin(strings.NewReader(""), "where", utm)
	require.Zero(t, j.wait())
	assert.Contains(t, j.out.String(), "36.57858°N 118.29200°W")
	assert.Contains(t, j.err.String(), `If it means south, write "11F 384409 4048901"`)
}

func TestGridReferencesGoByTheCrew(t *testing.T) {
	t.Parallel()
	u := ann(t)
	u.refused("19F 545000 3927239", "fix", "19S", "545000", "3927239")
	assert.Equal(t, "We are at 54.80000°S 68.29999°W (19F EV 45000 27239).\n", u.said("fix", "19F", "EV", "45000", "27239"))
	assert.InDelta(t, -54.8, ask[located](u, "where", "19S 545000 3927239").Lat, 1e-5)
	assert.Equal(t, "19F EV 45150 27350", ask[located](u, "where", "451", "273").MGRS)
	assert.Contains(t, u.said("fix", "451", "273"), "(19F EV 45150 27350)")
	u.do("mark", "Glove", "EV", "452", "274")
	assert.InDelta(t, ask[located](u, "where", "19FEV452274").Lat, ask[[]located](u, "mark")[0].Lat, 1e-7)
}
