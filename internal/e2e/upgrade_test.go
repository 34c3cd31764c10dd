//go:build unix

package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
)

// upgrade restarts m on the current program.
func (m *member) upgrade(peers ...string) {
	m.t.Helper()
	m.stop()
	m.program = current(m.t)
	m.start(peers...)
}

// here returns a URL of an earlier run of m's, on the port that the system has picked for this one.
func (m *member) here(earlier string) string {
	then, err := url.Parse(earlier)
	require.NoError(m.t, err)
	now, err := url.Parse(m.greeting)
	require.NoError(m.t, err)
	then.Host = now.Host
	return then.String()
}

// reportsFor has one of m's phones report a place.
func (m *member) reportsFor(phone *member, traccar string, at beacons.Position) {
	m.t.Helper()
	report, err := http.Get(m.here(traccar) + "?location=" + latLon(at))
	require.NoError(m.t, err)
	require.NoError(m.t, report.Body.Close())
	require.Equal(m.t, http.StatusOK, report.StatusCode)
	m.seesAt(phone, at)
}

// written returns the texts of an operation without their holders, who change.
func (m *member) written(flags ...string) []message {
	all := ask[[]message](m, "messages", flags...)
	for i, msg := range all {
		all[i] = message{ID: msg.ID, From: msg.From, To: msg.To, Text: msg.Text}
	}
	return all
}

// points returns the lines of an operation's tracks. The release ends them differently.
func (m *member) points(flags ...string) []string {
	return strings.Fields(m.do("export", append(flags, "--format", "csv")...))
}

func TestAReleasedDirectoryGoesThroughBothHandoversWhole(t *testing.T) {
	t.Parallel()
	old := released(t)
	ana := old.newMember(t, "Ana")
	bo, eve, bea := ana.invite("Bo"), ana.invite("Eve"), &member{name: "Bea"}
	crew, h := []*member{ana, bo}, current(t).hubFor(ana)
	newAir(t, air.Config{}, ana)
	for _, m := range append(crew, eve) {
		m.start(h.greeting)
	}
	ana.gathers(bo, eve)
	bo.gathers(eve)
	traccar := ask[struct{ Traccar string }](ana, "phone", "add", "Bea").Traccar
	ana.reportsFor(bea, traccar, bridge)
	ana.do("import", "--as", "Dog team", zigzag(t))
	ana.do("mark", "Last seen", latLon(hut))
	ana.do("sos", "Broken ankle")
	ana.confirms(ana.do("send", "--to", "Bo", "Bring the rope"))
	for _, m := range append(crew, eve) {
		m.confirms(m.do("send", "From "+m.name))
	}
	bo.shows(`lat="46.52"`, "export")
	bo.shows("Last seen", "export")
	bo.seesAt(bea, bridge)
	eve.stop()
	until(t, "Ana has used airtime", func() bool { return ana.getStatus().Radio.AirtimeS > 0.5 })

	page, airtimeS := ana.greeting, ana.getStatus().Radio.AirtimeS
	texts, points := map[*member][]message{}, map[*member][]string{}
	for _, m := range crew {
		texts[m], points[m] = m.written(), m.points()
		require.Len(t, texts[m], 4)
	}
	isWhole := func(flags ...string) {
		t.Helper()
		for _, m := range crew {
			assert.Equal(t, texts[m], m.written(flags...), m.name)
			assert.Equal(t, points[m], m.points(flags...), m.name)
			assert.Contains(t, m.do("export", flags...), "Last seen", m.name)
		}
	}
	carriesOn := func() {
		t.Helper()
		s := ana.getStatus()
		assert.Equal(t, ana.here(page), s.Page)
		assert.GreaterOrEqual(t, s.Radio.AirtimeS, airtimeS)
		airtimeS = s.Radio.AirtimeS
		assert.Equal(t, ana.here(traccar), ask[[]struct{ Traccar string }](ana, "phone", "list")[0].Traccar)
		for _, m := range crew {
			assert.Equal(t, "raised", m.sees(ana).SOS, m.name)
			assert.Contains(t, m.do("who"), "Broken ankle", m.name)
		}
	}

	for _, m := range crew {
		m.upgrade(h.greeting)
	}
	carriesOn()
	isWhole()
	_, err := ana.try("", "crew", "remove", "Eve")
	require.ErrorContains(t, err, "this crew has none yet")
	for _, m := range crew {
		m.do("crew", "lead", "--follow", "Ana")
	}

	ana.do("crew", "remove", "Eve")
	ana.leads(bo)
	carriesOn()
	isWhole()

	ana.do("crew", "new", "second")
	ana.leads(bo)
	h.follows(ana.topic())
	carriesOn()
	for _, m := range crew {
		assert.Equal(t, []string{"first", "second"}, m.operations())
		assert.Empty(t, m.messages(), m.name)
		assert.NotRegexp(t, "Last seen|Dog team", m.do("export"), m.name)
	}
	ana.reportsFor(bea, traccar, summit)
	bo.seesAt(bea, summit)
	isWhole("--operation", "first")

	for _, m := range crew {
		m.stop()
		m.isRefusedBy(old)
		m.start(h.greeting)
	}
	carriesOn()
	isWhole("--operation", "first")
}

// isRefusedBy checks that a program will not use m's directory, and leaves it as it is.
func (m *member) isRefusedBy(p program) {
	m.t.Helper()
	before, downgraded := m.files(), *m
	downgraded.program = p
	for _, command := range [][]string{{"run", "--http", "127.0.0.1:0"}, {"invite"}, {"export"}} {
		_, err := downgraded.try("", command[0], command[1:]...)
		assert.ErrorContains(m.t, err, "from a newer version of posse", command)
	}
	assert.True(m.t, assert.ObjectsAreEqual(before, m.files()), "%s's directory has changed", m.name)
}

func TestAReleasedNodeFollowsOnceItIsUpgraded(t *testing.T) {
	t.Parallel()
	old, now := released(t), current(t)
	t.Run("named lead, removal", func(t *testing.T) { leftBehind(t, now, "remove", "Eve") })
	t.Run("named lead, operation", func(t *testing.T) { leftBehind(t, now, "new", "second") })
	t.Run("no lead, removal", func(t *testing.T) { leftBehind(t, old, "remove", "Eve") })
	t.Run("no lead, operation", func(t *testing.T) { leftBehind(t, old, "new", "second") })
}

// leftBehind has Dee stay on the release during a handover. Her directory names a lead only
// if the current program made it, since the release's init keeps no lead of an invite's.
func leftBehind(t *testing.T, founding program, handover ...string) {
	t.Parallel()
	old, now := released(t), current(t)
	ana := founding.newMember(t, "Ana")
	bo, dee, eve := ana.invite("Bo"), ana.invite("Dee"), ana.invite("Eve")
	ana.program, bo.program, dee.program = now, now, old
	h := now.hubFor(ana)
	for _, m := range []*member{ana, bo, dee, eve} {
		m.start(h.greeting)
	}
	ana.gathers(bo, dee, eve)
	bo.gathers(dee)
	eve.stop()
	if founding == old {
		ana.do("crew", "lead", "--follow", "Ana")
		bo.do("crew", "lead", "--follow", "Ana")
	}
	ana.do("crew", handover...)
	ana.leads(bo)
	h.follows(ana.topic())
	assert.Equal(t, standing{Name: "Dee", State: "active", OldRelease: true}, ana.standingOf(dee))
	assert.Regexp(t, `Dee .*cannot: needs an upgrade`, ana.do("crew"))

	ana.do("send", "Under the new secret")
	dee.do("send", "Under the old secret")
	dee.do("sos", "Left behind")
	ana.shows("Left behind", "who")
	bo.shows("Left behind", "who")
	assert.NotContains(t, dee.texts(), "Under the new secret")

	dee.upgrade(h.greeting)
	if founding == old {
		dee.shows("is not a lead that this node follows", "status")
		assert.NotEqual(t, ana.topic(), dee.topic())
		dee.do("crew", "lead", "--follow", "Ana")
	}
	ana.leads(dee)
	dee.reads("Under the new secret")
	ana.reads("Under the old secret")
	until(t, "Ana learns of the upgrade", func() bool { return !ana.standingOf(dee).OldRelease })
	assert.Equal(t, "raised", dee.sees(dee).SOS)
	assert.Equal(t, "raised", ana.sees(dee).SOS)
}
