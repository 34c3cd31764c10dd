package hubstate

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/hubstate/leadtest"
)

const ana, eve leadtest.Lead = 1, 2

var (
	first  = handover.TopicOf([32]byte{1})
	second = handover.TopicOf(ana.Secret(1))
	// followed is where a hub stands once it has had Ana's first handover.
	followed = Crew{Configured: first, Current: second, Former: []handover.Topic{first}, Lead: ana.Pin()}
)

type hub struct {
	*Crews
	log bytes.Buffer
}

func start(dir string, topics ...handover.Topic) *hub {
	h := new(hub)
	h.Crews = New(slog.New(slog.NewTextHandler(&h.log, nil)))
	h.serve(dir, topics...)
	return h
}

func (h *hub) serve(dir string, topics ...handover.Topic) {
	leads := map[handover.Topic]handover.Pin{}
	for _, topic := range topics {
		leads[topic] = handover.Pin{}
	}
	h.Configure(dir, leads)
}

func (h *hub) take(t *testing.T, under handover.Topic, report []byte) []handover.Statement {
	t.Helper()
	reply, _, err := h.Take(under, report)
	require.NoError(t, err)
	parsed, err := handover.ParseReport(reply)
	require.NoError(t, err)
	return parsed.Statements
}

func (h *hub) follow(t *testing.T) {
	t.Helper()
	h.take(t, first, ana.Report(ana.Handover(1)))
}

func TestWhatIsFollowedOutlivesAReloadAndARestart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	h := start(dir, first)
	assert.NoDirExists(t, dir)
	h.follow(t)
	assert.Equal(t, followed, Stored(dir, first))
	h.serve(dir, first)
	for _, h := range []*hub{h, start(dir, first)} {
		assert.Equal(t, []Crew{followed}, h.List())
		assert.Equal(t, []handover.Statement{ana.Handover(1)}, h.take(t, first, ana.Report()))
	}
}

func TestACrewKeepsItsStateUnderItsCurrentTopic(t *testing.T) {
	want, dir := followed, t.TempDir()
	want.Configured = second
	for _, dir := range []string{"", t.TempDir()} {
		h := start(dir, first)
		h.follow(t)
		h.serve(dir, second)
		assert.Equal(t, []Crew{want}, h.List())
	}
	start(dir, first).follow(t)
	assert.Equal(t, []Crew{want}, start(dir, second).List())
	assert.Equal(t, want, Stored(dir, second))
}

func TestACrewThatClaimsAnothersTopicDoesNotHideItsHandovers(t *testing.T) {
	other := handover.Topic{}
	h := start("", first, other)
	h.follow(t)
	h.take(t, other, handover.Report{Former: []handover.Topic{first}}.Bytes())
	require.Equal(t, []handover.Topic{first}, h.List()[0].Former)
	assert.Equal(t, []handover.Statement{ana.Handover(1)}, h.take(t, first, ana.Report()))
}

func TestANamedLeadOverrulesThePinnedOne(t *testing.T) {
	dir := t.TempDir()
	h := start(dir, first)
	h.take(t, first, eve.Report())
	h.follow(t)
	require.Equal(t, first, h.List()[0].Current)

	pin, err := ParseLead(strings.ToUpper(ana.Pin()))
	require.NoError(t, err)
	h.Configure(dir, map[handover.Topic]handover.Pin{first: pin})
	assert.Equal(t, ana.Pin(), Stored(dir, first).Lead)
	h.follow(t)
	assert.Equal(t, []Crew{followed}, h.List())

	for _, text := range []string{"", "ana", ana.Pin()[2:], ana.Pin() + "00", strings.Repeat("0", 24)} {
		_, err := ParseLead(text)
		assert.ErrorContains(t, err, "24 hex digits", text)
	}
}

func TestADamagedFileIsSetAside(t *testing.T) {
	dir := t.TempDir()
	start(dir, first).follow(t)
	whole, err := os.ReadFile(path(dir, first))
	require.NoError(t, err)
	flipped := bytes.Clone(whole)
	flipped[len(whole)-20] ^= 1
	for _, damaged := range [][]byte{{}, whole[:len(whole)/2], flipped} {
		require.NoError(t, os.WriteFile(path(dir, first), damaged, 0o600))
		h := start(dir, first)
		assert.Equal(t, []Crew{{Configured: first, Current: first}}, h.List())
		assert.Contains(t, h.log.String(), "set aside")
		aside, err := os.ReadFile(path(dir, first) + ".damaged")
		require.NoError(t, err)
		assert.Equal(t, damaged, aside)
		h.follow(t)
		assert.Equal(t, followed, Stored(dir, first))
	}
}

func TestAHubFollowsThoughItCannotSaveAndSavesLater(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	h := start(dir, first)
	h.follow(t)
	h.Save()
	assert.Equal(t, []Crew{followed}, h.List())
	assert.Equal(t, 1, strings.Count(h.log.String(), "cannot save"))
	assert.NotContains(t, h.log.String(), "set aside")

	require.NoError(t, os.Remove(dir))
	h.Save()
	assert.Equal(t, followed, Stored(dir, first))
}

// TestGoldenState holds us to version 1 of a hub's file.
func TestGoldenState(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	h := start(dir, first)
	assert.Equal(t, []Crew{followed}, h.List())
	assert.Equal(t, []handover.Statement{ana.Handover(1)}, h.take(t, first, ana.Report()))
}
