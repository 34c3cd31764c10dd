package main

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/certificate"
)

// openPage fetches a page over TLS, trusting only the certificate in a file, and returns that.
func openPage(t *testing.T, page, trusted string) *x509.Certificate {
	t.Helper()
	pem, err := os.ReadFile(trusted)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(pem))
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	resp, err := (&http.Client{Transport: transport}).Get(page)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	assert.Equal(t, http.StatusOK, resp.StatusCode)
	assert.Equal(t, "HTTP/2.0", resp.Proto)
	return resp.TLS.PeerCertificates[0]
}

func TestLinksAndTheCertificateOutlastARestart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	var before []string
	for _, first := range []bool{true, false} {
		running := u.run("--https", "127.0.0.1:0")
		if first {
			assert.Contains(t, u.do("phone", "add", "Bea"), "The browser will warn")
			assert.NotContains(t, u.do("phone", "add", "Wall", "--watch"), "Traccar")
		}
		var lasting []string
		for _, p := range ask[[]api.Phone](u, "phone", "list") {
			assert.Regexp(t, `^https://127.0.0.1:\d+/\?token=[\w-]+$`, p.Page)
			assert.Equal(t, p.Name == "Wall", p.Watch)
			assert.Equal(t, !p.Watch, strings.HasPrefix(p.Traccar, "http://"), "tracker apps cannot accept a certificate")
			assert.Contains(t, *p.Warning, "--https :")
			cert := openPage(t, p.Page, filepath.Join(u.dir, "https.pem"))
			assert.Contains(t, *p.Notice, fmt.Sprintf("% X", sha256.Sum256(cert.Raw)))
			page, _ := url.Parse(p.Page)
			lasting = append(lasting, page.RawQuery, *p.Notice)
		}
		if require.Len(t, lasting, 4); !first {
			assert.Equal(t, before, lasting)
		}
		before = lasting
		require.Zero(t, running.stop())
	}
}

func TestTheUsersOwnCertificateIsServedWithoutAWarning(t *testing.T) {
	t.Parallel()
	u, elsewhere := newUser(t), t.TempDir()
	u.do("init", "--name", "Ann")
	_, err := certificate.SelfSigned(elsewhere)
	require.NoError(t, err)
	own := filepath.Join(elsewhere, "https.pem")
	u.refused("needs --https", "run", "--https-cert", own)
	u.refused("needs --https-cert", "run", "--https", "127.0.0.1:0", "--https-key", own)
	u.refused("as PEM", "run", "--https", "127.0.0.1:0", "--https-cert", u.write("cert.pem", "nothing"))

	pem, err := os.ReadFile(own)
	require.NoError(t, err)
	fromNotepad := u.write("cert.pem", "\uFEFF"+strings.ReplaceAll(string(pem), "\n", "\r\n"))
	u.run("--https", "127.0.0.1:0", "--https-cert", fromNotepad, "--https-key", own)
	p := ask[api.Phone](u, "phone", "add", "Bea")
	openPage(t, p.Page, own)
	assert.Nil(t, p.Notice)
	assert.NoFileExists(t, filepath.Join(u.dir, "https.pem"))
}

func TestPhonesAndWatchersShareNoName(t *testing.T) {
	t.Parallel()
	u := ann(t)
	assert.Contains(t, u.do("phone", "add", "Bea"), "--https", "it says why the page will report no position")
	u.do("phone", "add", "--watch", "Wall")
	u.refused("already", "phone", "add", "--watch", "bea")
	u.refused("already", "phone", "add", "--watch", " wall")
	u.refused("already", "phone", "add", "WALL")
	u.refused("already", "fix", "--for", "Wall", "46.55,7.98")
	u.refused("empty", "phone", "add", "--watch", " ")
	assert.Len(t, u.who(), 2, "a watcher is nobody on the map")
	u.do("phone", "remove", "wall")
	u.refused("Wall", "phone", "remove", "Wall")
	assert.Len(t, ask[[]api.Phone](u, "phone", "list"), 1)
}

func TestAVoiceTeamIsPlottedAndRemoved(t *testing.T) {
	t.Parallel()
	u := ann(t)
	u.refused("name", "fix", "--for", " ", "46.55,7.98")
	u.refused("already", "fix", "--for", "ann", "46.55,7.98")
	u.refused("future", "fix", "--for", "Team 4", "--time", "2098-01-01T00:00:00Z", "46.55,7.98")
	assert.Len(t, u.who(), 1)

	assert.Contains(t, u.said("fix", "--for", "Team 4", "46.55,7.98"), "a new team")
	assert.NotContains(t, u.said("fix", "--for", "team 4", "46.56,7.98"), "a new team")
	assert.Contains(t, u.said("fix", "--for", "Team 4", "--time", "2026-01-01T00:00:00Z", "46.57,7.98"), "only joins its track")
	people := u.who()
	require.Len(t, people, 2)
	assert.Nil(t, people[0].Lat)
	assert.Equal(t, new(46.56), people[1].Lat)
	assert.Equal(t, new("Ann"), people[1].ReportedBy)
	assert.Contains(t, u.do("who"), "reported by voice, to Ann")
	assert.Empty(t, ask[[]api.Phone](u, "phone", "list"))
	u.do("phone", "remove", "Team 4")
	assert.Len(t, u.who(), 1)
}
