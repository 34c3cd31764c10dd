package web

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

func TestOnlyTheTokenOpensANode(t *testing.T) {
	t.Parallel()
	metrics := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "up 1") })
	ana := newSite(t, "Ana", nil, Config{Metrics: metrics})
	tracker, err := ana.AddPhone(t.Context(), "Bea")
	require.NoError(t, err)
	trackerToken := path.Base(path.Dir(tracker.Traccar))

	for _, route := range []string{"GET /", "GET /metrics", "GET /api/v1/status", "GET /api/v1/events", "POST /api/v1/sos", "GET /api/v1/tiles/0/0/0"} {
		method, url, _ := strings.Cut(route, " ")
		for _, token := range []string{"", "wrong", ana.Token + "x", trackerToken} {
			got := fetch(t, method, ana.Base+url+"?token="+token, nil, "Authorization", "Bearer "+token)
			assert.Equal(t, http.StatusUnauthorized, got.code, "%s with %q", route, token)
			assert.NotContains(t, got.body, "Ana")
		}
	}
	assert.Nil(t, ana.person(t, "Ana").SOS)
	assert.Equal(t, http.StatusUnauthorized, fetch(t, "GET", ana.Base+"/t/"+ana.Token+"/traccar", nil).code)
	assert.Equal(t, "up 1", fetch(t, "GET", ana.Base+"/metrics", nil, "Authorization", "Bearer "+ana.Token).body)
	assert.False(t, new(server).opens(""), "an empty token opens nothing")
}

func TestAnotherSiteCannotUseANode(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	status, err := ana.Status(t.Context())
	require.NoError(t, err)
	page := fetch(t, "GET", status.Page, nil)
	assert.Equal(t, http.StatusOK, page.code)
	assert.Empty(t, page.header.Values("Set-Cookie"), "a cookie would go to every port of the host")
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "frame-ancestors 'none'")

	origin := []string{"Origin", "http://elsewhere.example"}
	assert.Equal(t, http.StatusUnauthorized, fetch(t, "POST", ana.Base+"/api/v1/sos?token="+ana.Token, nil).code, "a form can set only the query")
	assert.Equal(t, http.StatusForbidden, ana.call(t, "POST", "/sos", nil, origin...).code)
	assert.Empty(t, fetch(t, "OPTIONS", ana.Base+"/api/v1/sos", nil, origin...).header.Get("Access-Control-Allow-Origin"))
	assert.Nil(t, ana.person(t, "Ana").SOS)
}

func TestBadRequestsAreExplainedAndChangeNothing(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	for _, c := range []struct {
		route, body string
		code        int
		says        string
	}{
		{"POST /messages", `{"too": "Bea", "texts": ["private"]}`, 400, "too"},
		{"POST /messages", `{"to": "Zed", "texts": ["hello"]}`, 400, "Zed"},
		{"POST /messages", `{"texts": ["fine", "` + strings.Repeat("x", 1001) + `"]}`, 400, "1000"},
		{"POST /messages", `{"texts": ["a"]} {"texts": ["b"]}`, 400, "more follows"},
		{"POST /messages", `{"texts": ["a"`, 400, "JSON"},
		{"POST /messages", `{}`, 400, "from 1 to 500"},
		{"POST /messages", strings.Repeat(" ", api.MaxBodyBytes+1), 413, "1 MiB"},
		{"POST /fix", `{"lat": 46}`, 400, "lon"},
		{"POST /fix", `{"lat": 91, "lon": 7}`, 400, "91"},
		{"POST /markers", `{"name": "Hut", "at": "46,55 7,98"}`, 400, "comma"},
		{"POST /sos/answer", `{"name": "Zed"}`, 400, "Zed"},
		{"DELETE /markers?name=Hut", ``, 400, "Hut"},
		{"GET /export?format=shp", ``, 400, "shp"},
		{"POST /import?as=Team&file=notes.txt", `hello`, 400, "notes.txt"},
		{"POST /import?as=Team", strings.Repeat(" ", content.MaxFileBytes+1), 413, "64 MiB"},
		{"GET /tiles/1/2/0", ``, 400, "tile"},
		{"GET /sos", ``, 404, "GET /sos"},
	} {
		method, url, _ := strings.Cut(c.route, " ")
		// Hiding the length makes the server find the limit by reading.
		got := ana.call(t, method, url, io.MultiReader(strings.NewReader(c.body)))
		assert.Equal(t, c.code, got.code, c.route)
		assert.Contains(t, got.body, c.says, c.route)
	}
	for _, list := range []string{"/messages", "/markers", "/phones", "/trails"} {
		assert.JSONEq(t, "[]", ana.call(t, "GET", list, nil).body, list)
	}
}

func TestAnOversizedBodyIsRefusedUnread(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	for url, size := range map[string]int{"/messages": api.MaxBodyBytes + 1, "/import?as=Team": content.MaxFileBytes + 1} {
		conn, err := net.Dial("tcp", ana.server.Listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		fmt.Fprintf(conn, "POST /api/v1%s HTTP/1.1\r\nHost: node\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", url, ana.Token, size)
		line, err := bufio.NewReader(conn).ReadString('\n')
		require.NoError(t, err)
		assert.Contains(t, line, "413", url)
	}
}

// stalled is a browser that has stopped reading.
type stalled struct {
	*httptest.ResponseRecorder
	stuck chan<- struct{}
	until context.Context
}

func (w stalled) Write([]byte) (int, error) {
	w.stuck <- struct{}{}
	<-w.until.Done()
	return len("a line"), nil
}

func TestAStalledStreamHoldsUpNobodyElse(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	_, err := ana.Send(t.Context(), "", "first")
	require.NoError(t, err)

	ctx, release := context.WithCancel(t.Context())
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer release()
	for _, url := range []string{"/events", "/messages/follow"} {
		stuck := make(chan struct{}, 10)
		req := httptest.NewRequestWithContext(ctx, "GET", api.Prefix+url, nil)
		req.Header.Set("Authorization", "Bearer "+ana.Token)
		handlers.Go(func() {
			defer func() { assert.Contains(t, []any{nil, http.ErrAbortHandler}, recover()) }()
			ana.server.Config.Handler.ServeHTTP(stalled{httptest.NewRecorder(), stuck, ctx}, req)
		})
		<-stuck
	}

	ben := newSite(t, "Ben", ana, Config{})
	_, err = ben.Send(t.Context(), "Ana", "second")
	require.NoError(t, err)
	err = ana.Events(t.Context(), func(s api.State) error {
		if len(s.Messages) == 2 {
			return io.EOF
		}
		return nil
	})
	require.ErrorIs(t, err, io.EOF)
}

func TestPhonesAreGivenAnAddressThatTheyCanReach(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ listen, machine, base, warning string }{
		{"127.0.0.1:80", "192.168.4.1", "http://127.0.0.1:80", "--lan"},
		{"10.0.0.7:80", "192.168.4.1", "http://10.0.0.7:80", ""},
		{"[::]:80", "127.0.0.1 172.17.0.1 fd00::1 192.168.4.1", "http://192.168.4.1:80", ""},
		{"[::]:80", "::1 fe80::1 fd00::1", "http://[fd00::1]:80", ""},
		{"0.0.0.0:80", "", "http://127.0.0.1:80", "no network address"},
	} {
		base, warning := phoneBase(net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.listen)), func() []netip.Addr {
			return each(strings.Fields(c.machine), netip.MustParseAddr)
		})
		assert.Equal(t, c.base, base)
		assert.Contains(t, warning, c.warning)
		assert.Equal(t, c.warning == "", warning == "")
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{``, `{"lat":46.5,"lon":7.9,"time":"2026-01-01T00:00:00Z"}`, `{"at":"S33 E151"} 1`, `[`} {
		f.Add(seed)
	}
	s := &server{Config: Config{Node: newSite(f, "Ana", nil, Config{}).node}}
	f.Fuzz(func(t *testing.T, body string) {
		fix, err := read[api.Fix](httptest.NewRecorder(), httptest.NewRequest("POST", "/", strings.NewReader(body)))
		if err == nil {
			_, err = s.positionOf(fix.Place)
		}
		if err != nil {
			require.Less(t, refusalOf(err).Code, http.StatusInternalServerError)
		}
	})
}
