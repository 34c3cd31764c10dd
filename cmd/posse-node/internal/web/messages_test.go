package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func (s *site) page(t *testing.T, query string) (texts []string, last api.Message) {
	t.Helper()
	got := s.call(t, "GET", "/messages?"+query, nil)
	require.Equal(t, http.StatusOK, got.code, got.body)
	var page []api.Message
	require.NoError(t, json.Unmarshal([]byte(got.body), &page))
	for _, last = range page {
		texts = append(texts, last.Text)
	}
	return texts, last
}

func TestALateTextAndTheWholeHistoryCanBeReached(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	var texts []string
	for i := range latestMessages + 50 {
		texts = append(texts, fmt.Sprint("text ", i))
	}
	ids, err := ana.Send(t.Context(), "", texts...)
	require.NoError(t, err)
	_, read := ana.page(t, "limit=1")

	bo := newSite(t, "Bo", ana, Config{})
	bo.node.SetGPSTime(time.Now().Add(-time.Hour))
	_, err = bo.Send(t.Context(), ana.node.Status().ID, "written an hour ago")
	require.NoError(t, err)
	state := ana.ownersState
	eventually(t, "it arrives", func() bool { return state().LastSeq > read.Seq })
	assert.Equal(t, read.ID, state().Messages[latestMessages-1].ID)

	unread, late := ana.page(t, fmt.Sprint("after=", read.Seq))
	assert.Equal(t, []string{"written an hour ago"}, unread)
	assert.Equal(t, bo.node.Status().ID, late.FromID)
	assert.Equal(t, new(ana.node.Status().ID), late.ToID)
	first, _ := ana.page(t, "after=0&limit=2")
	assert.Equal(t, texts[:2], first)
	earlier, _ := ana.page(t, "limit=3&before="+ids[2])
	assert.Equal(t, []string{"written an hour ago", "text 0", "text 1"}, earlier)

	for _, query := range []string{"limit=0", "limit=1001", "limit=x", "after=-1", "before=abc", "after=1&before=" + ids[2]} {
		assert.Equal(t, http.StatusBadRequest, ana.call(t, "GET", "/messages?"+query, nil).code, query)
	}
}

func TestASendThatIsRepeatedWithItsKeyArrivesOnce(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	send := func(key string) answer {
		return ana.call(t, "POST", "/messages", strings.NewReader(`{"texts": ["OK"]}`), "Idempotency-Key", key)
	}
	first := send("one")
	require.Equal(t, http.StatusOK, first.code)
	assert.Equal(t, first.body, send("one").body)
	assert.NotEqual(t, first.body, send("two").body)
	texts, _ := ana.page(t, "")
	assert.Equal(t, []string{"OK", "OK"}, texts)
}
