package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func TestThePlansRoutesAnswerEachRequestInTurn(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	const line = `"shape": "line", "points": [[46, 8], [46.1, 8]]`
	for _, step := range []struct {
		request, body string
		code          int
		answer        string
	}{
		{"POST /plan", "", http.StatusBadRequest, "no area or line"},
		{"POST /plan", `{"name": "A", "points": [[46, 8], [46.1, 8]]}`, http.StatusBadRequest, "together with"},
		{"POST /plan", `{"name": "A", "shape": "line", "points": [[46, 8], [46.1]]}`, http.StatusBadRequest, "point 2"},
		{"POST /plan", `{"name": "A", "new": true}`, http.StatusBadRequest, "a new shape has"},
		{"POST /plan", `{"id": "0123456789", ` + line + `}`, http.StatusBadRequest, "no area or line"},
		{"POST /plan", `{"name": "A", "assigned": ["ana"], ` + line + `}`, http.StatusOK, `"ours":true`},
		{"POST /plan", `{"name": "A", "new": true, ` + line + `}`, http.StatusOK, `"name":"A (2)"`},
		{"GET /plan?from=yesterday", "", http.StatusBadRequest, "must be a date"},
		{"DELETE /plan?name=a", "", http.StatusNoContent, ""},
		{"DELETE /plan", "", http.StatusBadRequest, "no area or line"},
		{"GET /plan", "", http.StatusOK, `"area_m2":null,"length_m":11115`},
		{"POST /markers", `{"name": "glove"}`, http.StatusBadRequest, "give a place"},
		{"POST /markers/new", `{"name": "glove", "kind": "clue"}`, http.StatusBadRequest, "give a place"},
		{"POST /markers/new", `{"name": "glove", "at": "46.0,8.0"}`, http.StatusOK, `"kind":null,"note":null`},
		{"POST /markers", `{"id": "0123456789", "at": "46.0,8.0"}`, http.StatusBadRequest, "no marker"},
		{"POST /markers", `{"name": "glove", "kind": "a very long kind of thing"}`, http.StatusBadRequest, "at most 20 bytes"},
		{"POST /markers", `{"name": "glove", "kind": "clue"}`, http.StatusNoContent, ""},
		{"GET /log?format=xml", "", http.StatusBadRequest, "want json or csv"},
		{"GET /log?format=csv", "", http.StatusOK, "glove: clue\r\n"},
		{"GET /log?to=2001-01-01T00:00:00Z", "", http.StatusOK, "[]"},
	} {
		method, path, _ := strings.Cut(step.request, " ")
		got := ana.call(t, method, path, strings.NewReader(step.body))
		assert.Equal(t, step.code, got.code, "%s %s", step.request, step.body)
		assert.Contains(t, got.body, step.answer, "%s %s", step.request, step.body)
	}
}

func TestAnEventLeavesOutAListThatHasNotChanged(t *testing.T) {
	var told []api.Shape
	require.NotNil(t, unlessTold([]api.Shape{}, &told), "the first is told, even if it is empty")
	assert.Nil(t, unlessTold([]api.Shape{}, &told))
	assert.Len(t, unlessTold([]api.Shape{{Name: "A"}}, &told), 1)
	assert.Nil(t, unlessTold([]api.Shape{{Name: "A"}}, &told))
	assert.NotNil(t, unlessTold([]api.Shape{}, &told))
}
