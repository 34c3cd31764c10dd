//go:build unix

package e2e

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
)

// news is one of each thing that a member can tell the crew.
type news struct {
	from               *member
	text, marker, call string
	directID           string
	at                 beacons.Position
}

// tells has m make news, with a direct text for another.
func (m *member) tells(to *member, words string, at beacons.Position) news {
	n := news{from: m, text: "text " + words, marker: "marker " + words, call: "call " + words, at: at}
	m.fix(at)
	m.do("mark", n.marker, latLon(at))
	m.do("sos", n.call)
	m.do("send", n.text)
	n.directID = m.do("send", "--to", to.name, "direct "+words)
	return n
}

// shown says, for each way in which m's commands could show some news, whether they do.
func (n news) shown(m *member) map[string]bool {
	export := m.do("export")
	return map[string]bool{
		"text":     slices.Contains(m.texts(), n.text),
		"marker":   strings.Contains(export, n.marker),
		"call":     strings.Contains(m.do("who")+m.do("sos", "--ended"), n.call),
		"position": near(m.sees(n.from).Position, n.at),
		"track":    strings.Contains(export, fmt.Sprintf(`<trkpt lat="%.2f`, n.at.Lat)),
	}
}

// stored is shown for the bytes of m's files. A carrier cannot read a direct text, but has its ID.
func (n news) stored(m *member) map[string]bool {
	id, err := hex.DecodeString(n.directID)
	require.NoError(m.t, err)
	return map[string]bool{
		"text":        m.stores([]byte(n.text)),
		"marker":      m.stores([]byte(n.marker)),
		"call":        m.stores([]byte(n.call)),
		"direct text": m.stores(id),
	}
}

func (m *member) stores(data []byte) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.files())), func(file []byte) bool { return bytes.Contains(file, data) })
}

func (m *member) learns(all ...news) {
	m.t.Helper()
	whole := func(parts map[string]bool) bool { return !slices.Contains(slices.Collect(maps.Values(parts)), false) }
	for _, n := range all {
		until(m.t, m.name+" learns all about "+n.text, func() bool { return whole(n.stored(m)) && whole(n.shown(m)) })
	}
}

func (m *member) knowsNothingOf(all ...news) {
	m.t.Helper()
	for _, n := range all {
		for part, found := range n.shown(m) {
			assert.False(m.t, found, "%s shows %s's %s", m.name, n.from.name, part)
		}
		for part, found := range n.stored(m) {
			assert.False(m.t, found, "%s has stored %s's %s", m.name, n.from.name, part)
		}
	}
}

// unopened counts the packets that m's radio could not open. One secret in 256 gives its channel
// the same one-byte name as the last, and its packets then count as damaged, not as foreign.
func (m *member) unopened() (packets int) {
	request := m.request(http.MethodGet, "", "")
	request.URL.Path = "/metrics"
	response, err := http.DefaultClient.Do(request)
	require.NoError(m.t, err)
	defer response.Body.Close()
	figures, err := io.ReadAll(response.Body)
	require.NoError(m.t, err)
	counts := regexp.MustCompile(`cause="(?:foreign|damaged)",link="radio"} (\d+)`).FindAllSubmatch(figures, -1)
	require.Len(m.t, counts, 2)
	for _, count := range counts {
		n, _ := strconv.Atoi(string(count[1]))
		packets += n
	}
	return packets
}

// All that Bo and Cy tell each other crosses both the hub and the air, and Eve listens to both.
// Wit has only the old invite. What it and Eve tell each other shows that a link has had its time.
//
//	Bo == hub == Ana ~~ Cy
//	        \\    ~    ~
//	          == Eve ~
func TestARemovedNodeListensAndLearnsNothingNew(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy, eve, wit := ana.invite("Bo"), ana.invite("Cy"), ana.invite("Eve"), ana.invite("Wit")
	first, h := ana.topic(), current(t).hubFor(ana)
	newAir(t, air.Config{RangeM: 1, Instant: true}, ana, cy, eve, wit)
	cy.start()
	for _, m := range []*member{ana, bo, eve} {
		m.start(h.greeting)
	}
	ana.gathers(bo, cy, eve)
	bo.gathers(cy)
	north := func(steps float64) beacons.Position { return beacons.Position{Lat: 46.502 + steps/100, Lon: 8} }
	eve.learns(bo.tells(cy, "of Bo before", north(1)), cy.tells(bo, "of Cy before", north(2)))
	bo.do("sos", "--cancel")
	cy.do("sos", "--cancel")

	ana.do("crew", "remove", "Eve")
	second := ana.topic()
	require.NotEqual(t, first, second)
	ana.leads(bo, cy)
	h.follows(second)
	eve.isCutOff()
	assert.Contains(t, eve.do("status"), `"Ana" has removed this node`)
	assert.Equal(t, standing{Name: "Eve", State: "removed"}, ana.standingOf(eve))

	unopened := eve.unopened()
	eves := eve.tells(ana, "of Eve", north(3))
	bos, cys := bo.tells(cy, "of Bo after", north(4)), cy.tells(bo, "of Cy after", north(5))
	cy.learns(bos)
	bo.learns(cys)
	assert.Greater(t, eve.unopened(), unopened, "Eve hears packets that she cannot open")
	wit.start()
	eve.gets(wit.do("send", "later, on the air"))
	wit.reads(eves.text)
	wit.stop()
	wit.radio = nil
	wit.start(h.greeting)
	eve.gets(wit.do("send", "later, through the hub"))
	wit.gets(eve.do("send", "more of Eve's"))
	bo.confirms(bo.do("send", "later, among the crew"))
	eve.knowsNothingOf(bos, cys)
	for _, m := range []*member{ana, bo, cy} {
		m.knowsNothingOf(eves)
		assert.NotContains(t, m.do("who"), "Eve")
	}

	// Now only the mail has Ana's last text.
	for _, m := range []*member{bo, cy, eve, wit} {
		m.stop()
	}
	mailed := ana.posts("by mail")
	ana.stop()
	h.kill()
	h.again(first)
	assert.Positive(t, h.crew(second).MailBytes)
	for _, m := range []*member{eve, bo, wit} {
		m.start(h.greeting)
	}
	bo.gets(mailed)
	eve.gets(wit.do("send", "later than the mail"))
	assert.Contains(t, eve.do("status"), `"Ana" has removed this node`)
	eve.knowsNothingOf(bos, cys)
	bo.knowsNothingOf(eves)
	assert.Zero(t, eve.message(mailed))
	assert.False(t, eve.stores([]byte("by mail")))
	assert.Equal(t, first, eve.topic())
}
