package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/transport/libp2p"
)

var someTopic = libp2p.Topic([32]byte{1})

// operator returns a user whose directory has only a hub.toml.
func operator(t *testing.T, settings string) user {
	u := newUser(t)
	require.NoError(t, os.Mkdir(u.dir, 0o700))
	u.write("hub.toml", settings)
	return u
}

func hubFor(topic string) string { return fmt.Sprintf("for = %q\nlisten = %q\n", topic, anyPort) }

func (u user) hubStatus(flags ...string) api.Hub {
	return ask[api.Hub](u, append([]string{"status"}, flags...)...)
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]size{
		"0": 0, "0 MB": 0, "256MiB": 256 << 20, "1GB": 1e9, "500 MB": 500e6, " 1.5 gib ": 3 << 29, "64k": 64e3, "4096": 4096,
	} {
		var got size
		require.NoError(t, got.UnmarshalText([]byte(text)), text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "256", "0.5", "-1MB", "1,5GB", "lots", "MB", "5 parsecs", "9EiB", "99EB"} {
		assert.ErrorContains(t, new(size).UnmarshalText([]byte(text)), "want a size", text)
	}
	assert.ErrorContains(t, new(size).UnmarshalText([]byte("300B")), "at least 1kB")
}

func TestRelayNamesWhatIsWrongWithItsSettings(t *testing.T) {
	t.Parallel()
	invite := ann(t).do("invite")
	for settings, want := range map[string]string{
		"":                                   "a hub needs --for TOPIC and --listen MULTIADDR, or `for` and `listen` in ",
		"listen = '" + anyPort + "'":         "a hub needs --for TOPIC, or `for` in ",
		"for = '" + invite + "'":             "hub.toml: for: want a crew's topic",
		"mail = 256":                         "hub.toml: mail: want a size with its unit",
		"mail = 256MiB":                      "hub.toml:1: mail = 256MiB: ",
		"radio = 'x'":                        `hub.toml: unknown key "radio"; the keys are for, lead, listen, announce, peer, mail, metrics, log-level`,
		"announce = 'hub.example.org'":       "hub.toml: announce: want an address that members can dial",
		"announce = '/ip4/0.0.0.0/tcp/4001'": "hub.toml: announce: want",
	} {
		j := operator(t, settings).begin(nil, "relay")
		assert.Equal(t, exitUsage, j.wait(), settings)
		assert.Contains(t, j.err.String(), want)
		assert.NotContains(t, j.err.String(), invite)
	}
	operator(t, hubFor(someTopic)).refused("behind a web proxy", "relay", "--listen", anyPort+"/tls/ws")
}

func TestFlagsOverruleHubToml(t *testing.T) {
	t.Parallel()
	u := operator(t, hubFor(someTopic)+"mail = '1 MB'\nannounce = '/dns/localhost/tcp/443/wss'")
	relay := u.serve("relay", "--mail", "0")
	s := u.hubStatus()
	assert.Zero(t, *s.MailQuotaBytes)
	assert.Equal(t, []string{"`mail` in hub.toml has no effect until the hub is restarted without --mail"}, s.Warnings)
	assert.Regexp(t, `^/dns/localhost/tcp/443/wss/p2p/12D3\w+\n/ip4/127.0.0.1/`, strings.Join(s.Addrs, "\n"))
	assert.NoDirExists(t, filepath.Join(u.dir, "mail"))
	assert.Zero(t, relay.stop())
	assert.Equal(t, s.Addrs, strings.Fields(relay.out.String()))

	u.serve("relay")
	assert.EqualValues(t, 1e6, *u.hubStatus().MailQuotaBytes)
}

func TestStatusAndDoctorOfAHubRunByFlags(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.refused("there is no hub", "status", "--hub")
	relay := u.serve("relay", "--for", someTopic, "--listen", anyPort)
	running := u.hubStatus()
	assert.Equal(t, api.Hub{
		Hub: true, Running: true, Addrs: strings.Fields(relay.out.String()), Crews: []api.Crew{{Topic: someTopic, ConfiguredTopic: someTopic}},
		Peers: []api.Peer{}, MailQuotaBytes: new(int64(256 << 20)), Warnings: []string{},
	}, running)
	assert.Regexp(t, `(?s)^Hub +running\n.*`+someTopic+`: 0 connected, 0 B of mail\nMail +up to 256 MiB`, u.do("status"))
	assert.Regexp(t, `^ok +hub +running\nwarning +address +only this machine.*\nwarning +crew .*nobody is connected[^\n]*$`, u.do("doctor"))

	relay.stop()
	running.Running, running.MailQuotaBytes = false, nil
	assert.Equal(t, running, u.hubStatus())
	assert.Regexp(t, "^warning +hub .*`posse-node relay`.\nwarning +settings .*needs flags[^\n]*$", u.do("doctor"))
}

func TestDoctorTriesAStoppedHubsSetup(t *testing.T) {
	t.Parallel()
	peer := operator(t, hubFor(someTopic)).serve("relay")
	settings := hubFor(someTopic) + fmt.Sprintf("peer = %q\n", strings.TrimSpace(peer.out.String()))
	u := operator(t, settings)
	assert.Regexp(t, `^warning +hub .*\nok +address .*\nok +peer +/ip4[^\n]*$`, u.do("doctor"))

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	peer.stop()
	u.write("hub.toml", settings+fmt.Sprintf("metrics = %q", taken.Addr()))
	u.write("hub.key", "short")
	report, status := u.doctor()
	assert.Equal(t, exitFailed, status)
	assert.Regexp(t, `problem +address .*`+taken.Addr().String()+`.*\nproblem +peer .*unreachable.*\nproblem +data .*hub.key is damaged`, report)

	u.write("hub.toml", "mail = 'lots'")
	report, _ = u.doctor()
	assert.Regexp(t, `problem +settings .*hub.toml: mail: want a size`, report)
}

func TestHubWithoutItsMailSaysSo(t *testing.T) {
	t.Parallel()
	u := operator(t, hubFor(someTopic))
	u.write("mail", "a file in the way")
	u.serve("relay")
	assert.Regexp(t, `Mail +failing: .*mail`, u.do("status"))
	report, status := u.doctor()
	assert.Equal(t, exitFailed, status)
	assert.Regexp(t, `problem +mail `, report)
}

func TestAMemberSharesAHubsDirectory(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.write("hub.toml", hubFor(u.do("invite", "--topic")))
	u.write("config.toml", "interval = '90s'")
	relay := u.serve("relay")
	assert.True(t, u.hubStatus().Hub)
	assert.Regexp(t, `Member +stopped`, u.do("status"))
	assert.Regexp(t, `(?s)warning +node +it is not running.*ok +hub +running`, u.do("doctor"))

	u.run("--peer", strings.TrimSpace(relay.out.String()))
	u.until(func() bool { return u.hubStatus("--hub").Crews[0].Members == 1 })
	assert.Equal(t, "Ann", u.status().Name)
	assert.False(t, u.hubStatus().Hub)
	assert.Contains(t, u.do("status"), "status --hub")
	assert.Regexp(t, `(?s)ok +node +running as Ann.*ok +crew +posse-\w+: 1 connected`, u.do("doctor"))
}
