//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const anyPort = "/ip4/127.0.0.1/tcp/0"

// hub is a directory on which relay runs. It takes commands as a member's does.
type hub struct{ *member }

type (
	hubStatus struct {
		Hub   bool
		Addrs []string
		Crews []crewStatus
	}
	crewStatus struct {
		Topic     string
		Members   int
		MailBytes int64 `json:"mail_bytes"`
	}
)

func (p program) newHub(t testing.TB) hub {
	return hub{&member{t: t, program: p, name: "the hub", dir: t.TempDir()}}
}

func (m *member) topic() string { return m.do("invite", "--topic") }

// hubFor returns a running hub of m's crew.
func (p program) hubFor(m *member) hub {
	h := p.newHub(m.t)
	h.relay("--for", m.topic(), "--listen", anyPort, "--metrics", "127.0.0.1:0")
	return h
}

func (h hub) relay(flags ...string) {
	h.t.Helper()
	h.daemon = h.program.launch(h.t, h.name, h.dir, "relay", flags...)
}

// again starts a hub of one crew that has stopped, at the address that it had.
func (h hub) again(topic string) {
	h.t.Helper()
	listen, _, _ := strings.Cut(h.greeting, "/p2p/")
	h.relay("--for", topic, "--listen", listen, "--metrics", "127.0.0.1:0")
}

func (h hub) configure(lines ...string) {
	require.NoError(h.t, os.WriteFile(filepath.Join(h.dir, "hub.toml"), []byte(strings.Join(lines, "\n")), 0o600))
}

// reload has the hub read new settings, and waits until it logs the given words once more.
func (h hub) reload(words string, lines ...string) {
	h.t.Helper()
	h.configure(lines...)
	before := strings.Count(h.log.String(), words)
	require.NoError(h.t, h.cmd.Process.Signal(syscall.SIGHUP))
	until(h.t, "the hub logs "+words, func() bool { return strings.Count(h.log.String(), words) > before })
}

func (h hub) logs(words string) {
	h.t.Helper()
	until(h.t, "the hub logs "+words, func() bool { return strings.Contains(h.log.String(), words) })
}

func (h hub) crew(topic string) crewStatus {
	return find(ask[hubStatus](h.member, "status").Crews, func(c crewStatus) bool { return c.Topic == topic })
}

func (h hub) counts(topic string, members int) {
	h.t.Helper()
	until(h.t, fmt.Sprint("the hub has ", members, " members"), func() bool { return h.crew(topic).Members == members })
}

// get returns the body of one of the routes of --metrics.
func (h hub) get(path string) string {
	h.t.Helper()
	h.logs("serving metrics")
	resp, err := http.Get(regexp.MustCompile(`http://[0-9.:]+`).FindString(h.log.String()) + path)
	require.NoError(h.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(h.t, err)
	require.Equal(h.t, http.StatusOK, resp.StatusCode)
	return string(body)
}

func TestHangupReloadsAHubAndDropsNobody(t *testing.T) {
	t.Parallel()
	ana, cy := newCrew(t, "Ana"), newCrew(t, "Cy")
	bo, dee := ana.invite("Bo"), cy.invite("Dee")
	first, second := ana.topic(), cy.topic()
	listen, metrics := fmt.Sprintf("listen = %q", anyPort), `metrics = "127.0.0.1:0"`
	one, both := fmt.Sprintf("for = %q", first), fmt.Sprintf("for = [%q, %q]", first, second)
	h := current(t).newHub(t)
	h.configure(one, listen, metrics)
	h.relay()
	for _, m := range []*member{ana, bo, cy, dee} {
		m.start(h.greeting)
	}
	h.counts(first, 2)

	h.reload("reloaded", both, listen, metrics, `mail = "1MiB"`)
	cy.meets(dee)
	cy.confirms(cy.do("send", "Through at last"))
	h.counts(second, 2)
	figures := h.get("/metrics")
	assert.Contains(t, figures, fmt.Sprintf("posse_hub_members{topic=%q} 2\n", second))
	assert.Regexp(t, fmt.Sprintf(`posse_hub_frames_total\{topic=%q\} [1-9]`, second), figures)
	assert.Contains(t, figures, "posse_hub_mail_quota_bytes 1.048576e+06\n")
	assert.Equal(t, "ok\n", h.get("/healthz"))

	h.reload("changed nothing", one, listen, metrics, `mail = "lots"`)
	assert.Len(t, ask[hubStatus](h.member, "status").Crews, 2)
	report, err := h.try("", "doctor")
	assert.Error(t, err)
	assert.Regexp(t, `warning +settings +the last reload failed.*\nproblem +settings .*hub.toml: mail: want a size`, report)

	h.reload("`metrics` in hub.toml has changed, which needs a restart", one, listen)
	assert.Zero(t, h.crew(second))
	ana.meets(bo)
	ana.confirms(ana.do("send", "Still here"))

	_, id, _ := strings.Cut(ana.addr(), "/p2p/")
	events := func(what string) int {
		return len(regexp.MustCompile("member "+what+".*"+first+".*"+id).FindAllString(h.log.String(), -1))
	}
	assert.Equal(t, 1, events("joined"))
	assert.Zero(t, events("left"))
	ana.stop()
	until(t, "the hub logs that Ana has left", func() bool { return events("left") == 1 })
	assert.Equal(t, 1, h.crew(first).Members)
}

func TestReleasedAndCurrentMeetThroughEitherHub(t *testing.T) {
	t.Parallel()
	old, now := released(t), current(t)
	t.Run("current hub", func(t *testing.T) { throughAHub(t, now, old) })
	t.Run("released hub", func(t *testing.T) { throughAHub(t, old, now) })
}

// throughAHub has the hub and Cy on one program, and Ana and Bo on the other.
func throughAHub(t *testing.T, one, other program) {
	t.Parallel()
	cy := one.newMember(t, "Cy")
	ana, bo := cy.inviteOn(other, "Ana"), cy.inviteOn(other, "Bo")
	h := one.hubFor(cy)
	crew := []*member{ana, bo, cy}
	for i, m := range crew {
		m.start(h.greeting)
		m.meets(crew[:i]...)
	}
	for i, m := range crew {
		next := crew[(i+1)%len(crew)]
		m.confirms(m.do("send", "From "+m.name))
		m.confirms(m.do("send", "--to", next.name, "For "+next.name))
	}
	ana.fix(hut)
	bo.seesAt(ana, hut)
	cy.seesAt(ana, hut)
}

func TestHubCountsReleasedMembers(t *testing.T) {
	t.Parallel()
	ana := released(t).newMember(t, "Ana")
	h := current(t).hubFor(ana)
	ana.run("--peer", h.greeting)
	h.counts(ana.topic(), 1)
	ana.kill()
	h.counts(ana.topic(), 0)
}
