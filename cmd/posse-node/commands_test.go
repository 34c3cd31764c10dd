package main

import (
	"io"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

const (
	anyPort = "/ip4/127.0.0.1/tcp/0"
	walk    = `<gpx><trk><trkseg><trkpt lat="46.55" lon="7.98"><time>2026-05-28T10:00:00Z</time></trkpt>
<trkpt lat="46.551" lon="7.98"><time>2026-05-28T10:01:00Z</time></trkpt></trkseg></trk></gpx>`
)

func get(t *testing.T, url, token string) string {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, resp.StatusCode, "%s", body)
	return string(body)
}

func (u user) metrics() string {
	node, err := dataDir(u.dir).client()
	require.NoError(u, err)
	return get(u.T, node.Base+"/metrics", node.Token)
}

func TestACrewMeetsThroughAHub(t *testing.T) {
	t.Parallel()
	ann, bo, hub := newUser(t), newUser(t), newUser(t)
	ann.do("init", "--name", "Ann")
	alone := ann.run()
	topic := ann.status().Topic
	alone.stop()

	relay := hub.serve("relay", "--for", topic, "--listen", anyPort)
	addr := strings.Fields(relay.out.String())[0]
	bo.do("init", "--name", "Bo", "--invite", ann.do("invite", "--hub", addr))
	ann.run("--peer", addr)
	bo.run()

	ann.do("fix", "46.55,7.98")
	bo.until(func() bool { return strings.Contains(bo.do("who"), "46.5") })
	bo.do("send", "--to", "ann", "on my way")
	bo.until(func() bool { return strings.Contains(bo.do("messages"), "delivered") })
	assert.Regexp(t, `Bo +Ann +received +on my way`, ann.do("messages"))

	ann.do("sos", "broken", "ankle")
	bo.until(func() bool { return strings.Contains(bo.do("who"), "SOS, not answered: broken ankle") })
	bo.do("sos", "--answer", "Ann")
	ann.until(func() bool { return strings.Contains(ann.do("who"), "SOS, answered by Bo") })
	ann.do("sos", "--cancel")
	bo.until(func() bool { return !strings.Contains(bo.do("who"), "SOS") })

	assert.Contains(t, bo.do("status"), addr+": up")
	assert.Contains(t, bo.do("doctor"), "1 of 1 other members heard")
	assert.Regexp(t, `posse_frames_total\{direction="in",link="ip"\} [1-9]`, bo.metrics())

	hub.refused("another hub is running", "relay", "--for", topic, "--listen", anyPort)
	assert.Zero(t, relay.stop())
	_, id, _ := strings.Cut(addr, "/p2p/")
	assert.Contains(t, hub.serve("relay", "--for", topic, "--listen", anyPort).out.String(), "/p2p/"+id)
}

func TestRunMakesAPrivateMember(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	j := u.begin(nil, "run", "--http", "127.0.0.1:0")
	u.until(func() bool { return j.out.String() != "" })
	require.Len(t, u.who(), 1)
	assert.Equal(t, "[]", u.do("messages", "--json"))
	u.refused("already", "init", "--name", "Bo")
	u.refused("another node", "run", "--http", "127.0.0.1:0")
	assert.Nil(t, u.status().Radio, "the first node is still found")

	require.NoError(t, filepath.Walk(u.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" {
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
		return err
	}))
}

func TestNegativeCoordinates(t *testing.T) {
	t.Parallel()
	u := ann(t, "--gps", "-10,-20")
	u.until(func() bool { return u.who()[0].Lat != nil })
	assert.InDelta(t, -10, *u.who()[0].Lat, 1e-4)

	u = ann(t)
	for lat, words := range map[float64][]string{
		-31: {"-31,18.4"}, -32: {"--", "-32,18.4"}, -33: {"-33,", "18.4"}, -34: {"S34 E18.4"},
	} {
		u.do(append([]string{"fix"}, words...)...)
		assert.InDelta(t, lat, *u.who()[0].Lat, 1e-4, words)
	}
	u.do("mark", "Hut", "-33.9", "-18.4")
	assert.Regexp(t, `Hut +-33.90*,-18.40* +Ann`, u.do("mark"))
	u.do("mark", "--delete", "hut")
	assert.Equal(t, "[]", u.do("mark", "--json"))
}

func TestBadInputGetsOneClearError(t *testing.T) {
	t.Parallel()
	stopped, running := newUser(t), ann(t)
	for args, want := range map[string]string{
		"who":                                    "no node is running",
		"invite":                                 "posse-node init",
		"export --format gpx":                    "posse-node init",
		"init":                                   "--name",
		"init --name Bo --invite nonsense":       "invite",
		"init --name Bo --invite=":               "invite",
		"run --duty 0":                           "--duty: want a percentage above 0",
		"run --duty NaN":                         "--duty: want",
		"run --max-hops -1":                      "--max-hops: want a whole number from 0 to 15",
		"run --interval 30":                      "--interval: want a time of at least 1s, with its unit",
		"run --interval 500ms":                   "--interval: want",
		"run --lora mars":                        "--lora: ",
		"run --http 7677":                        "--http: want HOST:PORT",
		"run --listen 4001":                      "--listen: want",
		"run --peer /ip4/127.0.0.1/tcp/1":        "--peer: want",
		"run --gps absent.gpx":                   "absent.gpx",
		"run --map absent.mbtiles":               "absent.mbtiles",
		"run --cot tak":                          "udp://",
		"run --http 127.0.0.1:0 --radio ftp://x": "kiss+tcp://",
		"relay --for crew --listen " + anyPort:   "topic",
		"send -5C":                               "put -- before",
	} {
		stopped.refused(want, strings.Fields(args)...)
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	port := strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)
	stopped.refused(port, "run", "--http", taken.Addr().String())
	stopped.refused(port, "run", "--http", "127.0.0.1:0", "--listen", "/ip4/127.0.0.1/tcp/"+port)
	stopped.do("init", "--name", "Bo") // No failure has made a member.

	for args, want := range map[string]string{
		"fix 0,0":                           "0,0",
		"fix 91,7":                          "latitude",
		"fix 46,7 --time 10:00":             "--time: want",
		"send --to Nobody hello":            "Nobody",
		"send --to= hello":                  "--to wants a name",
		"send " + strings.Repeat("x", 1001): "1000",
		"send \xff":                         "UTF-8",
		"sos --cancel --answer Bo":          "together",
		"sos --answer=":                     "",
		"mark Hut":                          "LAT,LON",
		"mark --delete Hut":                 "Hut",
		"export --format shp":               "gpx",
		"import --as Bo .":                  "posse-node: read .",
		"import --as Bo absent.gpx":         "absent.gpx",
	} {
		running.refused(want, strings.Fields(args)...)
	}
	assert.Empty(t, running.messages())
	assert.Nil(t, running.who()[0].SOS)
}

func TestTracksWithTheNodeStoppedAndRunning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	file := u.write("walk.gpx", walk)
	assert.Contains(t, u.do("import", "--as", "Team 3", file), "2 new")
	u.refused("notes.txt", "import", "--as", "Team 3", u.write("notes.txt", "no track"))
	csv := u.do("export", "--format", "csv")
	assert.Regexp(t, `^name,time,lat,lon.*\nTeam 3,2026-05-28T10:00:00Z,46.55,7.98.*\nTeam 3,.*$`, csv)

	u.run()
	assert.Contains(t, u.do("import", "--as", "Team 3", file), "0 new")
	assert.Equal(t, csv, u.do("export", "--format", "csv"))
}

func TestAPhoneReachesTAK(t *testing.T) {
	t.Parallel()
	tak, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tak.Close()
	u := ann(t, "--cot", "udp://"+tak.LocalAddr().String())
	assert.Regexp(t, `(?s)Traccar.*Allow external configuration.*OsmAnd.*height`, u.do("phone", "add", "Bea"))
	url := ask[[]api.Phone](u, "phone", "list")[0].Traccar
	assert.Contains(t, u.do("phone", "list"), url)
	get(t, url+"?lat=46.55&lon=7.98", "")
	u.do("mark", "Hut", "46.56,7.99")

	require.NoError(t, tak.SetDeadline(time.Now().Add(patience)))
	for events, buf := "", make([]byte, 4096); !strings.Contains(events, `"Bea"`) || !strings.Contains(events, `"Hut"`); {
		n, _, err := tak.ReadFrom(buf)
		require.NoError(t, err)
		events += string(buf[:n])
	}
	u.do("phone", "remove", "Bea")
	assert.Len(t, u.who(), 1)
}
