package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

func virtualRadio(t *testing.T) *air.Radio {
	a := air.New(air.Config{Instant: true})
	t.Cleanup(a.Close)
	r, err := a.AddRadio("radio", air.Place{})
	require.NoError(t, err)
	return r
}

func (u user) doctor(flags ...string) (report string, status int) {
	j := u.begin(nil, append([]string{"doctor"}, flags...)...)
	status = j.wait()
	return j.out.String(), status
}

func TestDoctorTriesAStoppedNodesSetup(t *testing.T) {
	t.Parallel()
	u, radio := newUser(t), virtualRadio(t)
	report, status := u.doctor()
	assert.Equal(t, exitFailed, status)
	assert.Regexp(t, `problem +data .*posse-node init`, report)
	assert.NoDirExists(t, u.dir)

	u.do("init", "--name", "Ann")
	hub := newUser(t).serve("relay", "--for", u.do("invite", "--topic"), "--listen", anyPort)
	u.write("config.toml", "radio = '"+radio.Addr()+"'\npeer = '"+strings.TrimSpace(hub.out.String())+"'")
	report, status = u.doctor("--lora", "eu-narrow", "--gps", "46.5,7.9")
	assert.Zero(t, status, report)
	assert.Regexp(t, `ok +radio .*869.618,62.5,8,8\nok +peer .*\nok +gps +fixed`, report)

	hub.stop()
	report, status = u.doctor("--gps", "absent.gpx", "--map", "absent.mbtiles")
	assert.Equal(t, exitFailed, status)
	assert.Regexp(t, `(?s)problem +settings .*absent.mbtiles.*problem +radio .*--lora.*problem +peer .*unreachable.*problem +gps .*absent.gpx`, report)
}

func TestConfigSetsUpARadioAndDoctorWatchesIt(t *testing.T) {
	t.Parallel()
	u, radio := newUser(t), virtualRadio(t)
	u.do("init", "--name", "Ann")
	u.write("config.toml", "duty = 0")
	u.refused("config.toml: duty: want a percentage", "run")

	u.write("config.toml", `radio = "`+radio.Addr()+`"
lora = "eu-narrow"
tx-power = -3
region = "alps"
path-hash-size = 2
duty = 5
max-hops = 0
listen = ["`+anyPort+`", "/ip4/127.0.0.1/udp/0/quic-v1"]
peer = []
lan = false
interval = "90s"
log-level = "info"
`)
	u.run("--duty", "1")
	u.until(func() bool { return u.status().Radio.Up })
	status := u.status()
	assert.InDelta(t, 36, status.Radio.BudgetS, 0.01)
	assert.InDelta(t, 90, status.IP.IntervalS, 0.01)
	assert.Len(t, status.Addrs, 2)
	assert.Regexp(t, `(?s)posse_radio_budget_seconds 36\n.*posse_radio_up 1\n`, u.metrics())
	assert.Regexp(t, `(?s)warning +radio +nobody has been heard.*warning +fix +we have no fix`, u.do("doctor"))

	radio.Unplug()
	u.until(func() bool { return !u.status().Radio.Up })
	report, code := u.doctor()
	assert.Equal(t, exitFailed, code)
	assert.Regexp(t, `problem +radio`, report)
}

func TestZeroHopsMeansNever(t *testing.T) {
	var s settings
	require.NoError(t, s.MaxHops.UnmarshalText([]byte("0")))
	assert.Negative(t, s.nodeConfig("dir").Radio.MaxHops)
}

func TestDoctorChangesNoRadioAndSaysWhatDiffers(t *testing.T) {
	t.Parallel()
	sky := air.New(air.Config{Instant: true})
	t.Cleanup(sky.Close)
	owners := air.Prefs{Settings: meshcore.Settings{FrequencyHz: 433_175_000, BandwidthHz: 250_000, SF: 11, CR: 5}, PowerDBm: 22, Region: "jura"}
	companion, err := sky.AddCompanion("companion", air.Place{}, owners)
	require.NoError(t, err)
	lead, u := newUser(t), newUser(t)
	lead.do("init", "--name", "Ann")
	u.do("init", "--name", "Bo", "--invite", lead.do("invite", "--lora", "eu-433", "--region", "alps"))

	report := u.do("doctor", "--radio", companion.Addr(), "--tx-power", "14")
	assert.Equal(t, owners, companion.Prefs())
	for _, want := range []string{
		`is on 433.175,250,11,5, and the crew's settings are 433.65,62.5,8,8`, `is set to 22 dBm`,
		`owner floods in the region "jura", and we flood in the region "alps"`, `at 14 dBm.* allows 10 dBm`, `direct messages`,
	} {
		assert.Regexp(t, `warning +radio .*`+want, report)
	}

	modem := virtualRadio(t)
	before := modem.Settings()
	report = u.do("doctor", "--radio", modem.Addr(), "--lora", "us", "--region", "Alps")
	assert.Equal(t, before, modem.Settings())
	for _, want := range []string{`the invite's are 433.65`, `"Alps", and the invite gives the region "alps"`, `500 kHz`} {
		assert.Regexp(t, `warning +radio .*`+want, report)
	}
	assert.NotContains(t, report, "direct messages")

	u.run("--radio", companion.Addr())
	u.until(func() bool { return u.status().Radio.Up })
	assert.Regexp(t, `(?s)running as Bo.*at 22 dBm.* allows 10 dBm.*"jura".*direct messages`, u.do("doctor"))
}

func TestDoctorNamesDamagedTracksStoppedAndRunning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.do("doctor")
	require.NoError(t, os.Truncate(filepath.Join(u.dir, "tracks.db"), 5000))
	assert.Regexp(t, `warning +data +tracks.db was damaged`, u.do("doctor"))
	u.run()
	assert.Regexp(t, `(?s)running as Ann.*warning +data +tracks.db was damaged`, u.do("doctor"))
}

func TestDoctorsAdviceMendsADamagedStore(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.do("doctor")
	store := filepath.Join(u.dir, "messages.db")
	require.NoError(t, os.Truncate(store, 5000))
	report, status := u.doctor()
	assert.Equal(t, exitFailed, status)
	assert.Regexp(t, `problem +data .*move messages.db`, report)
	assert.NotContains(t, report, "Free some space")

	require.NoError(t, os.Rename(store, store+".old"))
	u.do("doctor")
}

func TestDoctorNamesAFlippedBitStoppedAndRunning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	node := u.run()
	u.do("send", "Meet at the north hut")
	node.stop()
	assert.NotContains(t, u.do("doctor"), "damaged")

	store := filepath.Join(u.dir, "messages.db")
	stored, err := os.ReadFile(store)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(store, bytes.ReplaceAll(stored, []byte("north"), []byte("nortj")), 0o600))
	assert.Regexp(t, `warning +data +There are damaged messages`, u.do("doctor"))
	u.run()
	assert.Regexp(t, `(?s)running as Ann.*warning +data +There are damaged messages`, u.do("doctor"))
}
