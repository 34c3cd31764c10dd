package web

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func (s *site) exportRows(t *testing.T) [][]string {
	t.Helper()
	var file strings.Builder
	require.NoError(t, s.Export(t.Context(), api.Scope{}, "csv", &file))
	rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	require.NoError(t, err)
	return rows[1:]
}

func TestUnknownValuesAreNullAndListsAreNot(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	_, err := ana.Send(t.Context(), "", "hello")
	require.NoError(t, err)
	for url, want := range map[string]map[string]string{
		"/people":   {"name": `"Ana"`, "lat": "null", "lon": "null", "fix_time": "null", "via": `"self"`, "sos": "null"},
		"/messages": {"from": `"Ana"`, "to": "null", "held_by": "[]", "missing": "[]", "delivered": "false"},
	} {
		var got []map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(ana.call(t, "GET", url, nil).body), &got))
		require.Len(t, got, 1)
		for key, value := range want {
			assert.Equal(t, value, string(got[0][key]), "%s of %s", key, url)
		}
	}
	status := ana.call(t, "GET", "/status", nil).body
	assert.Contains(t, status, `"radio":null`)
	assert.Contains(t, status, `"peers":[]`)
}

func TestFollowGivesTheHistoryAndThenEachNewText(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ids, err := ana.Send(t.Context(), "", "one", "two")
	require.NoError(t, err)
	var seen []string
	err = ana.Follow(t.Context(), func(m api.Message) error {
		if seen = append(seen, m.ID); len(seen) == 2 {
			more, err := ana.Send(t.Context(), "", "three")
			ids = append(ids, more...)
			return err
		} else if m.Text == "three" {
			return ana.node.Close()
		}
		return nil
	})
	require.ErrorIs(t, err, api.ErrStopped)
	assert.Equal(t, ids, seen)
}

func TestAPhonesLatePointsJoinItsTrackAndLeaveItsMarker(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	bea, err := ana.AddPhone(t.Context(), "Bea")
	require.NoError(t, err)
	assert.Contains(t, *bea.Warning, "loopback")

	start := time.Now().Add(-time.Hour).Truncate(time.Second).UTC()
	at := func(minute int) time.Time { return start.Add(time.Duration(minute) * time.Minute) }
	for _, step := range []struct{ sent, shown int }{{30, 30}, {0, 30}, {31, 31}, {1, 31}} {
		url := fmt.Sprintf("%s?lat=46.5%02d&lon=7.9&timestamp=%d&batt=%d", bea.Traccar, step.sent, at(step.sent).Unix(), 90-step.sent)
		require.Equal(t, http.StatusOK, fetch(t, "POST", url, nil).code)
		assert.WithinDuration(t, at(step.shown), *ana.person(t, "Bea").FixTime, 0)
	}
	const battery = 8
	assert.Equal(t, []string{"90", "89", "60", "59"}, each(ana.exportRows(t), func(row []string) string { return row[battery] }))

	trails, err := ana.Trails(t.Context())
	require.NoError(t, err)
	require.Len(t, trails, 1)
	assert.Len(t, trails[0].Segments, 2, "nothing is known of the half hour between")
	assert.InDelta(t, time.Since(start).Seconds(), trails[0].Segments[0][0][2], 60)
	assert.Contains(t, fetch(t, "POST", bea.OwnTracks, strings.NewReader(`{"_type":"status"}`)).body, "[")

	require.NoError(t, ana.RemovePhone(t.Context(), "Bea"))
	assert.Equal(t, http.StatusUnauthorized, fetch(t, "POST", bea.Traccar, nil).code)
}

func TestAWipedMemberIsToldApartFromItsOldSelf(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	old := newSite(t, "Ben", ana, Config{})
	oldID := old.node.Status().ID
	require.NoError(t, old.node.Close())
	_, err := ana.Send(t.Context(), "Ben", "for the old key")
	require.NoError(t, err)

	newID := newSite(t, "Ben", ana, Config{}).node.Status().ID
	assert.NotEqual(t, ana.person(t, oldID).Name, ana.person(t, newID).Name)
	_, err = ana.Send(t.Context(), ana.person(t, newID).Name, "for the new")
	require.NoError(t, err)
	var messages []api.Message
	eventually(t, "the new one has both", func() bool {
		messages, err = ana.Messages(t.Context())
		require.NoError(t, err)
		return messages[1].Delivered && len(messages[0].HeldBy) == 1
	})
	assert.False(t, messages[0].Delivered)
}

func TestAnImportedTrackIsExportedWithItsOwnTimes(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	const gpx = `<gpx><trk><trkseg><trkpt lat="46.5" lon="7.9"><time>2015-06-01T10:00:00Z</time></trkpt></trkseg></trk></gpx>`
	for _, added := range []int{1, 0} {
		got, err := ana.Import(t.Context(), "Team 3 & co", "a.gpx", strings.NewReader(gpx))
		require.NoError(t, err)
		assert.Equal(t, []any{"Team 3 & co", 1, added}, []any{got.Name, got.Points, got.Added})
	}
	assert.Equal(t, []string{"Team 3 & co", "2015-06-01T10:00:00Z"}, ana.exportRows(t)[0][:2])

	refusal := new(api.Error)
	require.ErrorAs(t, ana.Export(t.Context(), api.Scope{}, "shp", io.Discard), &refusal)
	assert.Equal(t, http.StatusBadRequest, refusal.Code)
}
