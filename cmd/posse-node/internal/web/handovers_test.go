package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func TestAPreviewSortsEveryoneOut(t *testing.T) {
	crew := []api.Member{
		{ID: "a", Name: "Ana"}, {ID: "b", Name: "Ben", State: api.Away, OldRelease: true}, {ID: "c", Name: "Cy"},
		{ID: "d", Name: "Di", NeedsInvite: true}, {ID: "e", Name: "Ed", State: api.Removed},
	}
	people := []node.Person{{ID: "b", Name: "Ben", SOS: &node.SOS{}}, {ID: "c", Name: "Cy", SOS: &node.SOS{}}, {ID: "c1", Name: "Dog", Owner: "Cy"}}
	assert.Equal(t, api.Handover{Removes: &crew[2], Recipients: []string{"a", "b"}, Effects: []api.Effect{
		{Text: "Will get the new secret", Names: []string{"Ana", "Ben"}},
		{Text: "Cannot follow until upgraded", Names: []string{"Ben"}},
		{Text: "Removed, and will not get it", Names: []string{"Cy", "Ed"}},
		{Text: "Will not get it without a new invite", Names: []string{"Di"}},
		{Text: "Phones that leave with their member", Names: []string{"Dog"}},
		{Text: "SOS that will no longer show or sound", Names: []string{"Cy"}},
		{Text: "SOS that stays raised", Names: []string{"Ben"}},
	}}, preview(crew, people, "c"))
}

func TestTheCrewsRoutesAnswerEachRequestInTurn(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	for _, step := range []struct {
		request, body string
		code          int
	}{
		{"GET /crew/handover", "", http.StatusBadRequest},
		{"GET /crew/handover?remove=Ana&operation=x", "", http.StatusBadRequest},
		{"POST /crew/remove", "", http.StatusBadRequest},
		{"POST /operations", "", http.StatusBadRequest},
		{"POST /operations?name=next", "", http.StatusBadRequest},
		{"POST /operations", `{"name": "next", "recipients": []}`, http.StatusConflict},
		{"GET /messages?operation=next", "", http.StatusBadRequest},
		{"POST /operations", `{"name": "next"}`, http.StatusNoContent},
		{"GET /messages?operation=first&limit=1", "", http.StatusOK},
		{"DELETE /operations", "", http.StatusBadRequest},
		{"DELETE /operations?name=first", "", http.StatusNoContent},
		{"GET /export?format=gpx&operation=first", "", http.StatusBadRequest},
	} {
		method, path, _ := strings.Cut(step.request, " ")
		got := ana.call(t, method, path, strings.NewReader(step.body))
		assert.Equal(t, step.code, got.code, "%s %s: %s", step.request, step.body, got.body)
	}
}
