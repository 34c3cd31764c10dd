package web

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// as returns the site as whoever has a link sees it.
func (s *site) as(t testing.TB, p api.Phone) *site {
	t.Helper()
	link, err := url.Parse(p.Page)
	require.NoError(t, err)
	other := *s
	other.Token = link.Query().Get("token")
	return &other
}

func (s *site) withPhone(t testing.TB, name string) *site {
	t.Helper()
	p, err := s.AddPhone(t.Context(), name)
	require.NoError(t, err)
	return s.as(t, p)
}

func (s *site) withWatcher(t testing.TB, name string) *site {
	t.Helper()
	p, err := s.AddWatcher(t.Context(), name)
	require.NoError(t, err)
	return s.as(t, p)
}

// statusOf makes a request, and reads no more of the answer than its status.
func statusOf(t *testing.T, method, url, token string) int {
	t.Helper()
	body := "{}"
	if strings.HasSuffix(url, "/plan") {
		body = `{"name": "A", "status": "done"}`
	}
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	return resp.StatusCode
}

// admitted lists every route, with who besides the owner may use it.
var admitted = map[string]string{
	"GET /status": "phone watcher", "GET /events": "phone watcher", "GET /people": "phone watcher",
	"GET /messages": "phone watcher", "GET /messages/follow": "phone watcher", "GET /sos/ended": "phone watcher",
	"GET /markers": "phone watcher", "GET /plan": "phone watcher", "GET /sweeps": "phone watcher",
	"GET /place": "phone watcher", "GET /tracks": "phone watcher", "GET /trails": "phone watcher",
	"GET /map": "phone watcher", "GET /map/file": "phone watcher", "GET /tiles/{z}/{x}/{y}": "phone watcher",

	"GET /log": "watcher", "GET /export": "watcher",

	"POST /fix": "phone", "POST /messages": "phone", "POST /messages/shown": "phone",
	"POST /sos": "phone", "POST /sos/cancel": "phone", "POST /sos/answer": "phone",
	"POST /markers": "phone", "POST /markers/new": "phone", "DELETE /markers": "phone", "POST /plan": "phone",

	"POST /sos/close": "", "DELETE /plan": "", "POST /tracks/rename": "", "DELETE /tracks": "", "POST /import": "",
	"GET /crew": "", "POST /crew/lead": "", "POST /crew/follow": "", "POST /crew/away": "", "GET /crew/handover": "", "POST /crew/remove": "",
	"GET /operations": "", "POST /operations": "", "DELETE /operations": "",
	"GET /phones": "", "POST /phones": "", "DELETE /phones": "",
	"GET /guests": "", "GET /guests/invite": "", "POST /guests/admit": "", "POST /guests/ignore": "",
}

func TestEveryRouteWithEveryKindOfToken(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{Metrics: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})})
	bea, err := ana.AddPhone(t.Context(), "Bea")
	require.NoError(t, err)
	gone, goneWatcher := ana.withPhone(t, "Gone"), ana.withWatcher(t, "Old wall")
	require.NoError(t, ana.RemovePhone(t.Context(), "Gone"))
	require.NoError(t, ana.RemovePhone(t.Context(), "Old wall"))
	tokens := map[string]string{
		"owner": ana.Token, "phone": ana.as(t, bea).Token, "watcher": ana.withWatcher(t, "Wall").Token,
		"tracker": path.Base(path.Dir(bea.Traccar)), "removed phone": gone.Token, "removed watcher": goneWatcher.Token,
		"another node's phone": newSite(t, "Bo", ana, Config{}).withPhone(t, "Cat").Token, "wrong": "p-wrong", "none": "",
	}
	// A shape of Bea's, since a phone is refused any other whatever the route.
	require.Equal(t, http.StatusOK, ana.call(t, "POST", "/plan", strings.NewReader(`{"name": "A", "shape": "line", "points": [[46, 7], [46.01, 7]], "assigned": ["Bea"]}`)).code)

	var served []string
	for _, routes := range newServer(Config{Node: ana.node}).routes() {
		served = slices.AppendSeq(served, maps.Keys(routes))
	}
	require.ElementsMatch(t, served, slices.Collect(maps.Keys(admitted)))

	for kind, token := range tokens {
		isUser := kind == "owner" || kind == "phone" || kind == "watcher"
		check := func(route, target, others string) {
			method, _, _ := strings.Cut(route, " ")
			got, what := statusOf(t, method, ana.Base+target, token), fmt.Sprintf("%s with the token of %s", route, kind)
			switch {
			case !isUser:
				assert.Equal(t, http.StatusUnauthorized, got, what)
			case kind == "owner" || strings.Contains(others, kind):
				assert.Contains(t, []int{http.StatusOK, http.StatusNoContent, http.StatusBadRequest, http.StatusNotFound}, got, what)
			default:
				assert.Equal(t, http.StatusForbidden, got, what)
			}
		}
		for route, others := range admitted {
			_, target, _ := strings.Cut(strings.Replace(route, "{z}/{x}/{y}", "0/0/0", 1), " ")
			check(route, api.Prefix+target, others)
		}
		check("GET /", "/?token="+token, "phone watcher")
		check("GET /metrics", "/metrics", "")
		for _, app := range []string{"traccar", "osmand", "owntracks"} {
			got := statusOf(t, "POST", ana.Base+"/t/"+cmp.Or(token, "-")+"/"+app, token)
			assert.Equal(t, kind != "tracker", got == http.StatusUnauthorized, "%s with the token of %s", app, kind)
		}
	}
}

func TestAPhoneActsForNobodyElse(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	bea, ben := ana.withPhone(t, "Bea"), ana.withPhone(t, "Ben")
	require.NoError(t, ben.RaiseSOS(t.Context(), "", "cold"))
	_, err := ana.Send(t.Context(), "", "in the first")
	require.NoError(t, err)
	require.NoError(t, ana.node.BeginOperation(t.Context(), "second"))
	assert.Contains(t, ana.call(t, "GET", "/messages?after=1", nil).body, "in the first")
	assert.JSONEq(t, "[]", bea.call(t, "GET", "/messages?after=1", nil).body)
	require.NoError(t, ana.Mark(t.Context(), "Hut", hut))
	for route, body := range map[string]string{
		"POST /sos": `{"name": "Ana"}`, "POST /sos/cancel": `{"name": "Ben"}`, "POST /fix": `{"for": "Team 4", "lat": 1, "lon": 1}`,
		"POST /markers": `{"name": "Hut", "lat": 1, "lon": 1}`, "DELETE /markers?name=Hut": ``,
		"POST /plan":                    `{"name": "A", "shape": "line", "points": [[46, 7], [46.01, 7]]}`,
		"GET /messages?operation=first": ``, "GET /plan?operation=first": ``,
	} {
		method, target, _ := strings.Cut(route, " ")
		assert.Equal(t, http.StatusForbidden, bea.call(t, method, target, strings.NewReader(body)).code, route)
	}
	require.NoError(t, bea.Fix(t.Context(), hut, time.Time{}))
	require.NoError(t, bea.AnswerSOS(t.Context(), "Ben"))
	assert.Equal(t, []string{"Bea"}, ana.person(t, "Ben").Call.AnsweredBy)
	assert.Equal(t, &hut.Lat, ana.person(t, "Bea").Lat)
	assert.Nil(t, ana.person(t, "Ana").Lat)
	assert.Nil(t, ana.person(t, "Ana").SOS)
}

func TestNoAnswerHoldsAnothersSecrets(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	bo := newSite(t, "Bo", ana, Config{})
	bea, ben, wall := ana.withPhone(t, "Bea"), ana.withPhone(t, "Ben"), ana.withWatcher(t, "Wall")
	for to, text := range map[string]string{"": "for all", "Ana": "only for Ana", "Bea": "only for Bea", "Ben": "only for Ben"} {
		eventually(t, "Bo knows them", func() bool { return bo.person(t, "Ben").ID != "" && bo.person(t, "Bea").ID != "" })
		_, err := bo.Send(t.Context(), to, text)
		require.NoError(t, err)
	}
	for _, s := range []*site{ana, bea, ben} {
		eventually(t, "the texts arrive", func() bool { all, _ := s.Messages(t.Context()); return len(all) == 2 })
	}
	status := ana.node.Status()
	secrets := map[*site][]string{
		ana: {"only for Ana", ana.Token, status.Topic, status.Addrs[0]}, bea: {"only for Bea"}, ben: {"only for Ben"},
	}
	for _, reader := range []*site{ana, bea, wall} {
		var all strings.Builder
		for route := range admitted {
			if target, ok := strings.CutPrefix(route, "GET "); ok {
				all.WriteString(firstOf(t, reader, target))
			}
		}
		for _, target := range []string{"/messages?after=0", "/messages?limit=9", "/log?format=csv", "/export?format=geojson"} {
			all.WriteString(firstOf(t, reader, target))
		}
		assert.Contains(t, all.String(), "for all")
		for holder, words := range secrets {
			for _, secret := range words {
				assert.Equal(t, holder == reader, strings.Contains(all.String(), secret), secret)
			}
		}
		for _, other := range []*site{bea, ben, wall} {
			assert.Equal(t, reader == ana, strings.Contains(all.String(), other.Token))
		}
	}
}

// firstOf returns an answer or, of a stream, all that comes before a text that it then sends.
func firstOf(t *testing.T, s *site, target string) string {
	t.Helper()
	if target != "/events" && target != "/messages/follow" {
		return s.call(t, "GET", target, nil).body
	}
	lines, all := s.open(t, target), ""
	mark := rand.Text()
	_, err := s.node.Send(t.Context(), "", mark)
	require.NoError(t, err)
	for !strings.Contains(all, mark) {
		require.True(t, lines.Scan())
		all += lines.Text()
	}
	return all
}

// open begins a stream.
func (s *site) open(t *testing.T, target string) *bufio.Scanner {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	req, err := http.NewRequestWithContext(ctx, "GET", s.Base+api.Prefix+target, nil)
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+s.Token)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	t.Cleanup(func() { cancel(); resp.Body.Close() })
	require.Equal(t, http.StatusOK, resp.StatusCode)
	return bufio.NewScanner(resp.Body)
}

func TestRemovalEndsOnlyThatTokensStreams(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	users := map[string]*site{"Bea": ana.withPhone(t, "Bea"), "Wall": ana.withWatcher(t, "Wall")}
	stays := ana.withPhone(t, "Ben").open(t, "/messages/follow")
	for name, s := range users {
		streams := []*bufio.Scanner{s.open(t, "/events"), s.open(t, "/messages/follow")}
		require.NoError(t, ana.RemovePhone(t.Context(), strings.ToUpper(name)))
		_, err := ana.Send(t.Context(), "", "after "+name)
		require.NoError(t, err)
		for _, lines := range streams {
			for lines.Scan() {
				assert.NotContains(t, lines.Text(), "after "+name)
			}
			assert.NotErrorIs(t, lines.Err(), context.DeadlineExceeded)
		}
		require.True(t, stays.Scan())
		assert.Contains(t, stays.Text(), "after "+name)
	}
}

func TestEachUserHasIdempotencyKeysOfItsOwn(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	users := []*site{ana, ana.withPhone(t, "Bea"), ana.withPhone(t, "Ben")}
	for _, s := range append(users, users...) {
		assert.Equal(t, http.StatusOK, s.call(t, "POST", "/messages", strings.NewReader(`{"texts": ["OK"]}`), "Idempotency-Key", "1").code)
	}
	all, err := ana.Messages(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"Ana", "Bea", "Ben"}, each(all, func(m api.Message) string { return m.From }))
}

func TestAStreamSaysNoMoreOnceItsPhoneIsRemovedByOtherMeans(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	lines := ana.withPhone(t, "Bea").open(t, "/messages/follow")
	require.NoError(t, ana.node.RemoveTracker(t.Context(), "Bea"))
	_, err := ana.Send(t.Context(), "", "after")
	require.NoError(t, err)
	assert.False(t, lines.Scan())
	assert.NotErrorIs(t, lines.Err(), context.DeadlineExceeded)
}

// removing is a client whose token is removed as soon as its answer has begun.
type removing struct {
	*httptest.ResponseRecorder
	remove func()
}

func (w removing) Write(p []byte) (int, error) {
	w.remove()
	return w.ResponseRecorder.Write(p)
}

func TestAnAnswerIsCutShortOnceItsTokenIsRemoved(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	_, err := ana.Send(t.Context(), "", append(slices.Repeat([]string{strings.Repeat("x", 1000)}, 10), "the last")...)
	require.NoError(t, err)
	req := httptest.NewRequest("GET", api.Prefix+"/messages", nil)
	req.Header.Set("Authorization", "Bearer "+ana.withWatcher(t, "Wall").Token)
	w := removing{httptest.NewRecorder(), sync.OnceFunc(func() { require.NoError(t, ana.RemovePhone(t.Context(), "Wall")) })}
	assert.PanicsWithValue(t, http.ErrAbortHandler, func() { ana.server.Config.Handler.ServeHTTP(w, req) })
	assert.Contains(t, w.Body.String(), "xxx")
	assert.NotContains(t, w.Body.String(), "the last")
}
