package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// publicName can never be looked up. Only the tunnel knows where it is.
const publicName = "hub.invalid"

// newWebProxy returns a proxy that ends TLS before a backend, and a file with its certificate.
func newWebProxy(t *testing.T, backend string) (addr *net.TCPAddr, roots string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{DNSNames: []string{publicName}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	roots = filepath.Join(t.TempDir(), "roots.pem")
	require.NoError(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))

	proxy := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: backend}))
	proxy.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	proxy.Config.ErrorLog = log.New(t.Output(), "", 0)
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().(*net.TCPAddr), roots
}

// newTunnel returns the URL of an HTTPS_PROXY that leads from publicName to addr, and nowhere else.
func newTunnel(t *testing.T, addr string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != publicName+":443" {
			http.Error(w, "not allowed", http.StatusForbidden)
			return
		}
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		far, err := net.Dial("tcp", addr)
		if err != nil {
			return
		}
		defer far.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go io.Copy(near, far) //nolint:errcheck // Either end's closing ends it.
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (m *member) runWith(env ...string) {
	cmd := m.program.command(m.t.Context(), m.dir, "run", "--http", "127.0.0.1:0")
	cmd.Env = env
	m.daemon = launch(m.t, m.name, cmd)
}

// Only on Linux does SSL_CERT_FILE make a process trust the proxy.
func TestHubBehindAWebProxy(t *testing.T) {
	t.Parallel()
	founder, h := newCrew(t, "Founder"), current(t).newHub(t)
	settings := fmt.Sprintf("for = %q\nlisten = %q", founder.topic(), anyPort+"/ws")
	h.configure(settings)
	h.relay()
	proxy, roots := newWebProxy(t, "127.0.0.1:"+strings.Split(h.greeting, "/")[4])
	trust := "SSL_CERT_FILE=" + roots

	byNumber := fmt.Sprintf("/ip4/127.0.0.1/tcp/%d/wss", proxy.Port)
	h.reload("reloaded", settings, fmt.Sprintf("announce = [%q, %q]", byNumber, "/dns/"+publicName+"/tcp/443/tls/ws"))
	addrs := ask[hubStatus](h.member, "status").Addrs
	join := func(name, addr string) *member {
		return current(t).newMember(t, name, "--invite", founder.do("invite", "--hub", addr))
	}
	ana, bo := join("Ana", addrs[0]), join("Bo", addrs[1])
	ana.runWith(trust)
	bo.runWith(trust, "HTTPS_PROXY="+newTunnel(t, proxy.String()))
	ana.meets(bo)
	ana.confirms(ana.do("send", "Through the proxy"))
	bo.confirms(bo.do("send", "--to", "Ana", "And through the tunnel"))
	h.counts(founder.topic(), 2)

	h.reload("reloaded", settings, fmt.Sprintf("announce = %q", byNumber))
	assert.Regexp(t, `warning +address .* does not lead to the hub from here: .*certificate`, h.do("doctor"))
	doctor := h.program.command(t.Context(), h.dir, "doctor")
	doctor.Env = []string{trust}
	report, err := output(doctor)
	require.NoError(t, err)
	assert.Regexp(t, `ok +address +`+byNumber+`/p2p/\w+ leads to the hub`, string(report))
}
