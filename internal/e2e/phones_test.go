//go:build unix

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// post uses the API as whoever has a page's link.
func post(t *testing.T, page, route, body string) {
	t.Helper()
	base, token, _ := strings.Cut(page, "/?token=")
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, base+"/api/v1"+route, strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	require.Less(t, resp.StatusCode, http.StatusMultipleChoices, route)
}

func TestAReleasedNodeShowsWhatOurPhonesSay(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy := ana.inviteOn(released(t), "Bo"), ana.invite("Cy")
	bo.start()
	ana.start(bo.addr())
	cy.start(bo.addr())
	ana.meets(bo, cy)
	bea, ben := ask[status](ana, "phone", "add", "Bea").Page, ask[status](ana, "phone", "add", "Ben").Page
	bo.do("phone", "add", "Old")
	bo.do("sos")
	until(t, "Ana has the call", func() bool { return ana.sees(bo).SOS == "raised" && ana.sees(&member{name: "Old"}).Name != "" })
	_, err := ana.try("", "send", "--to", "Old", "Nobody could read this")
	require.ErrorContains(t, err, "upgrades")

	post(t, bea, "/messages", `{"to": "Ben", "texts": ["Between us"]}`)
	post(t, bea, "/messages", `{"texts": ["At the hut"]}`)
	post(t, bea, "/messages", `{"to": "Bo", "texts": ["Coming"]}`)
	post(t, bea, "/markers", `{"name": "Glove", "kind": "clue", "lat": 46.5, "lon": 7.9}`)
	post(t, bea, "/sos/answer", `{"name": "Bo"}`)
	post(t, ben, "/sos/answer", `{"name": "Bo"}`)
	ana.do("fix", "--for", "Team 4", latLon(summit))
	ana.confirms(ana.do("send", "Bea: not from Bea"))

	bo.seesAt(&member{name: "Team 4"}, summit)
	until(t, "Bo has it all", func() bool {
		return len(bo.texts()) == 3 && bo.sees(bo).SOS == "answered" && strings.Contains(bo.do("mark"), "Glove")
	})
	assert.ElementsMatch(t, []string{"Bea: At the hut", "Bea: Coming", "Bea: not from Bea"}, bo.texts())
	until(t, "Cy has it all", func() bool { return len(cy.texts()) == 2 && strings.Contains(cy.do("who"), "answered by Bea, Ben") })
	from := map[string]string{}
	for _, m := range cy.messages() {
		from[m.Text] = m.From
	}
	assert.Equal(t, map[string]string{"At the hut": "Bea", "Bea: not from Bea": "Ana"}, from)
}
