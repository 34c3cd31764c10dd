//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// zigzag returns a GPX file whose one track ends at a latitude of 46.52, and takes over 4 kB to share.
func zigzag(t *testing.T) string {
	const points = 1000
	gpx, began := `<gpx version="1.1"><trk><trkseg>`, time.Date(2026, 5, 28, 10, 0, 0, 0, time.UTC)
	for i := 1; i <= points; i++ {
		at := began.Add(time.Duration(i) * time.Minute).Format(time.RFC3339)
		gpx += fmt.Sprintf(`<trkpt lat="%f" lon="%f"><time>%s</time></trkpt>`, 46.42+0.1*float64(i)/points, 7.9+float64(i%2)/1000, at)
	}
	file := filepath.Join(t.TempDir(), "zigzag.gpx")
	require.NoError(t, os.WriteFile(file, []byte(gpx+`</trkseg></trk></gpx>`), 0o600))
	return file
}

// posts sends a text, and waits until it is in a hub's mail.
func (m *member) posts(args ...string) (id string) {
	m.t.Helper()
	id = m.do("send", args...)
	until(m.t, m.name+" has "+id+" at a hub", func() bool { return m.message(id).AtHub })
	return id
}

// beaconsFrom reports a place, and waits until m, who is alone at the hub, has sent it.
func (m *member) beaconsFrom(at beacons.Position, h hub) {
	m.t.Helper()
	frames := func() int {
		n, err := strconv.Atoi(regexp.MustCompile(`posse_hub_frames_total\S* (\d+)`).FindStringSubmatch(h.get("/metrics"))[1])
		require.NoError(m.t, err)
		return n
	}
	m.fix(at)
	before := frames()
	until(m.t, m.name+" beacons", func() bool { return frames() > before+2 }) // The first may have been on their way.
}

func (m *member) shows(words, command string, args ...string) {
	m.t.Helper()
	until(m.t, fmt.Sprintf("%s's %s shows %q", m.name, command, words), func() bool { return strings.Contains(m.do(command, args...), words) })
}

func TestMailJoinsMembersWhoAreNeverUpTogether(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, topic, h := ana.invite("Bo"), ana.topic(), current(t).hubFor(ana)
	// swap has the hub killed while nobody is up.
	swap := func(out, in *member) {
		out.stop()
		h.kill()
		assert.Positive(t, h.crew(topic).MailBytes)
		h.again(topic)
		in.start(h.greeting)
	}

	ana.start(h.greeting)
	ana.do("mark", "Last seen", latLon(bridge))
	ana.do("sos", "Broken ankle")
	text := ana.posts("Anyone there?")
	assert.Empty(t, ana.message(text).HeldBy)
	assert.Contains(t, ana.do("messages"), "at a hub, waiting")
	ana.beaconsFrom(hut, h)
	before := h.crew(topic).MailBytes
	ana.do("import", "--as", "Dog team", zigzag(t))
	until(t, "the track is at the hub", func() bool { return h.crew(topic).MailBytes > before+4000 })

	swap(ana, bo)
	assert.Equal(t, message{ID: text, From: "Ana", Text: "Anyone there?", HeldBy: []string{"Bo"}, Delivered: true}, bo.gets(text))
	bo.seesAt(ana, hut)
	bo.shows("Broken ankle", "who")
	bo.shows("Last seen", "mark")
	bo.shows(`lat="46.52"`, "export")
	bo.beaconsFrom(summit, h)
	bo.do("sos", "--answer", "Ana")
	reply := bo.posts("--to", "Ana", "On my way")

	swap(bo, ana)
	assert.True(t, ana.learnsOf(text, bo).Delivered)
	assert.Equal(t, "On my way", ana.gets(reply).Text)
	ana.seesAt(bo, summit)
	ana.shows("answered by Bo", "who")
	ana.posts("Thank you")

	swap(ana, bo)
	bo.confirms(reply)
}
