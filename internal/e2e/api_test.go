//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
)

// call asks a running member's HTTP API. Unlike [ask] it starts no process, so
// watching a large crew does not starve it.
func call[T any](m *member, method, route, body string) (answer T) {
	m.t.Helper()
	response, err := http.DefaultClient.Do(m.request(method, route, body))
	require.NoError(m.t, err)
	defer response.Body.Close()
	require.Equal(m.t, http.StatusOK, response.StatusCode)
	require.NoError(m.t, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}

func (m *member) request(method, route, body string) *http.Request {
	page, err := url.Parse(m.greeting)
	require.NoError(m.t, err)
	request, err := http.NewRequestWithContext(m.t.Context(), method, "http://"+page.Host+"/api/v1"+route, strings.NewReader(body))
	require.NoError(m.t, err)
	request.Header.Set("Authorization", "Bearer "+page.Query().Get("token"))
	return request
}

func (m *member) getStatus() status      { return call[status](m, http.MethodGet, "/status", "") }
func (m *member) getPeople() []person    { return call[[]person](m, http.MethodGet, "/people", "") }
func (m *member) getMessages() []message { return call[[]message](m, http.MethodGet, "/messages", "") }

func (m *member) postText(text string) {
	m.t.Helper()
	body, err := json.Marshal(map[string][]string{"texts": {text}})
	require.NoError(m.t, err)
	call[struct{}](m, http.MethodPost, "/messages", string(body))
}
