package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoPartOfARequestIsDropped(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	require.NoError(t, ana.Mark(t.Context(), "Hut", hut))
	require.NoError(t, ana.RaiseSOS(t.Context(), "", ""))
	for _, c := range []struct{ method, path, body, cause string }{
		{"POST", "/messages", `{"texts": ["one"], "texts": ["two"]}`, `\"texts\" is given twice`},
		{"POST", "/messages", `{"to": "Bo", "texts": ["private"], "To": ""}`, `\"To\" is given twice`},
		{"POST", "/messages", "{\"texts\": [\"caf\xe9\"]}", "not UTF-8"},
		{"POST", "/messages?to=Bo", `{"texts": ["private"]}`, "no query"},
		{"POST", "/sos/cancel?name=Bea", "", "no query"},
		{"POST", "/markers", `{"name": "Hut", "lat": 1, "lon": 2, "lat": 3}`, `\"lat\" is given twice`},
		{"DELETE", "/markers?name=Hut&name=Clue", "", `\"name\" is given twice`},
		{"DELETE", "/markers?name=Hut&name=50%", "", "query"},
		{"GET", "/export?format=csv&format=gpx", "", `\"format\" is given twice`},
		{"GET", "/place?at=46.55;7.98", "", "semicolon"},
	} {
		got := ana.call(t, c.method, c.path, strings.NewReader(c.body))
		assert.Equal(t, http.StatusBadRequest, got.code, c)
		assert.Contains(t, got.body, c.cause, c)
	}
	messages, err := ana.Messages(t.Context())
	require.NoError(t, err)
	assert.Empty(t, messages)
	assert.NotNil(t, ana.person(t, "Ana").SOS)
	require.Len(t, ana.node.Markers(), 1)
	assert.Equal(t, hut, ana.node.Markers()[0].Position)

	assert.Equal(t, http.StatusNoContent, ana.call(t, "POST", "/markers", strings.NewReader(`{"name": "A", "name": "A", "at": "1.5,2.5"}`)).code)
	assert.Equal(t, http.StatusNoContent, ana.call(t, "DELETE", "/markers?name=A&name=A", nil).code)
}
