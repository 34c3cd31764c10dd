package radiocheck

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

func settings(t *testing.T, text string) meshcore.Settings {
	s, err := meshcore.ParseSettings(text)
	require.NoError(t, err)
	return s
}

// assertOnly checks that there is one warning with a text, or none if that is empty.
func assertOnly(t *testing.T, text string, warnings []string, name any) {
	t.Helper()
	assert.Len(t, warnings, min(len(text), 1), name)
	assert.Contains(t, strings.Join(warnings, ""), text, name)
}

func TestLaw(t *testing.T) {
	for _, c := range []struct {
		settings string
		dBm      *int
		want     string
	}{
		{"eu-433", nil, "usually 22 dBm, and in Europe this band allows 10 dBm"},
		{"eu-433", new(11), "at 11 dBm, and in Europe this band allows 10 dBm ERP. Give --tx-power 10,"},
		{"eu-433", new(10), ""},
		{"eu-narrow", nil, ""},
		{"eu-narrow", new(30), "allows 27 dBm"},
		{"868.1,125,7,5", nil, "allows 14 dBm"},
		{"us", nil, "500 kHz of bandwidth without hopping, and these settings use 62.5 kHz"},
		{"us-socal", nil, "15.247"},
		{"915,250,10,5", nil, "15.247"},
		{"915,500,10,5", nil, ""},
		{"au", nil, ""},
		{"nz", nil, ""},
	} {
		assertOnly(t, c.want, Radio(radio.Info{Settings: settings(t, c.settings), PowerDBm: c.dBm}, 0, ""), c.settings)
	}
	assertOnly(t, "50% is above this band's legal limit of 10%", Radio(radio.Info{Settings: settings(t, "nl")}, 0.5, ""), "duty")
}

func TestACompanionsRegion(t *testing.T) {
	for ours, want := range map[string]string{"": "no region", "Alps": `"Alps"`, "alps": "", "#alps": ""} {
		assertOnly(t, want, Radio(radio.Info{Region: "alps"}, 0, ours), ours)
	}
	assert.Empty(t, Radio(radio.Info{}, 0, "alps"), "most owners set none")
}

func TestInvite(t *testing.T) {
	narrow, wide := settings(t, "eu-narrow"), settings(t, "eu-wide")
	for _, c := range []struct {
		ours, invite Channel
		want         string
	}{
		{Channel{}, Channel{narrow, "alps"}, ""},
		{Channel{narrow, "alps"}, Channel{}, ""},
		{Channel{Settings: settings(t, "869.618,62.5,8,5")}, Channel{Settings: narrow}, ""},
		{Channel{Settings: wide}, Channel{Settings: narrow}, "cannot hear us"},
		{Channel{Region: "jura"}, Channel{Region: "alps"}, `"jura", and the invite gives the region "alps"`},
		{Channel{Region: "jura"}, Channel{Settings: narrow}, "the invite gives no region"},
	} {
		assertOnly(t, c.want, Invite(c.ours, c.invite), c)
	}
}
