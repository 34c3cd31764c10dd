package main

import (
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func (u user) crew() []api.Member { return ask[[]api.Member](u, "crew") }

func (u user) member(name string) api.Member {
	all := u.crew()
	if i := slices.IndexFunc(all, func(m api.Member) bool { return m.Name == name }); i >= 0 {
		return all[i]
	}
	return api.Member{}
}

// invited makes a member of u's crew, which will dial u.
func (u user) invited(name string) user {
	other := newUser(u.T)
	other.do("init", "--name", name, "--invite", u.do("invite", "--hub", u.status().Addrs[0]))
	return other
}

// admit runs a new member of u's crew, and waits until the two know each other.
func (u user) admit(name string) (user, *job) {
	other, known := u.invited(name), len(u.crew())
	running := other.run("--interval", "1s")
	u.until(func() bool { return len(u.crew()) > known && len(other.crew()) > known })
	u.until(func() bool { return !u.member(name).NeedsInvite }) // Its proof comes after its profile.
	return other, running
}

// told returns what a command that must succeed says to a person.
func (u user) told(args ...string) string {
	u.Helper()
	j := u.begin(strings.NewReader(""), args...)
	require.Zero(u, j.wait(), "%q: %s", args, &j.err)
	return j.err.String()
}

func TestALeadRemovesAMember(t *testing.T) {
	t.Parallel()
	ann := ann(t)
	bo, _ := ann.admit("Bo")
	cy, cyRuns := ann.admit("Cy")
	late := ann.invited("Late")
	phone, before := ask[api.Phone](ann, "phone", "add", "Bea"), ann.status()
	for _, m := range ann.crew() {
		assert.True(t, m.Followed, m.Name)
		assert.Equal(t, m.Name == "Ann", m.Lead, m.Name)
	}
	cy.do("send", "from Cy")
	cy.do("phone", "add", "Dog")
	cy.do("sos", "--tracker", "Dog")
	ann.until(func() bool { return len(ann.messages()) == 1 && strings.Contains(ann.do("who"), "SOS") })
	cyRuns.stop()

	said := ann.told("crew", "remove", "cy")
	for _, want := range []string{
		"Will get the new secret (2): Ann, Bo\n", "will not get it (1): Cy\n", "with their member (1): Dog\n",
		"no longer show or sound (1): Dog\n", "Old invites no longer work",
	} {
		assert.Contains(t, said, want)
	}
	ann.until(func() bool { return ann.member("Bo").Followed && bo.member("Cy").State == api.Removed })
	assert.Regexp(t, `Bo +member +active +yes .*\nCy +member +removed +- `, ann.do("crew"))
	assert.NotContains(t, ann.do("who"), "Cy")
	assert.True(t, ann.messages()[0].FromRemoved)
	assert.Contains(t, ann.do("messages"), "Cy (removed)")
	ann.refused("has been removed", "crew", "remove", "Cy")

	after := ann.status()
	assert.NotEqual(t, before.Topic, after.Topic)
	assert.Equal(t, after.Topic, ann.do("invite", "--topic"))
	assert.Equal(t, before.Page, after.Page)
	report, err := http.Get(phone.Traccar + "?lat=46.5&lon=7.9")
	require.NoError(t, err)
	report.Body.Close()
	assert.Contains(t, ann.do("who"), "46.50000,7.90000")

	for _, outsider := range []user{cy, late} {
		assert.Empty(t, outsider.told("invite"), "it does not know yet")
		running := outsider.run("--interval", "1s")
		outsider.until(func() bool { return outsider.status().NeedsInvite })
		assert.Regexp(t, `^CUT OFF .*new invite`, outsider.do("status"))
		assert.True(t, outsider.crew()[0].NeedsInvite)
		assert.Contains(t, outsider.told("sos"), "cut off")
		assert.Contains(t, outsider.told("send", "Anyone?"), "cut off")
		doctor := outsider.begin(nil, "doctor")
		assert.Equal(t, exitFailed, doctor.wait())
		assert.Regexp(t, `problem +invite .*new invite`, doctor.out.String())

		outsider.until(func() bool { return strings.Contains(outsider.told("invite"), "cut off") })
		running.stop()
		outsider.do("crew") // It opens the directory.
		assert.Contains(t, outsider.told("invite"), "cut off")
		assert.Contains(t, outsider.told("invite", "--topic"), "cut off")
	}
	assert.Empty(t, ann.told("invite"))
	di, _ := ann.admit("Di")
	assert.False(t, di.status().NeedsInvite)
}

func TestOneOperationAfterAnother(t *testing.T) {
	t.Parallel()
	const name = `<b>"Ridge"/../2 & 3?`
	ann := newUser(t)
	ann.do("init", "--name", "Ann")
	running := ann.run()
	ann.do("send", "old news")
	ann.do("mark", "Camp", "46.55,7.98")
	ann.do("sos", "stuck")
	follow := ann.begin(nil, "messages", "--follow")
	ann.until(func() bool { return strings.Contains(follow.out.String(), "old news") })
	bo, _ := ann.admit("Bo")
	ann.until(func() bool { return len(ann.messages()[0].HeldBy) == 1 })

	assert.Contains(t, ann.told("crew", "new", name), "SOS that stays raised (1): Ann\n")
	assert.Equal(t, name, ann.status().Operation)
	assert.Empty(t, ann.messages())
	assert.Contains(t, ann.do("who"), "SOS")
	bo.until(func() bool { return bo.status().Operation == name })
	bo.do("send", "fresh news")
	ann.until(func() bool { return strings.Contains(follow.out.String(), "fresh news") })
	ann.refused("already", "crew", "new", "FIRST")
	ann.refused("name", "crew", "new", " ")
	ann.do("crew", "new", "third", "--yes")

	read := func() {
		assert.Equal(t, []api.Operation{{Name: "first"}, {Name: name}, {Name: "third", Current: true}}, ask[[]api.Operation](ann, "crew", "operations"))
		assert.Contains(t, ann.do("messages", "--operation", "first"), "old news")
		assert.Contains(t, ann.do("messages", "--operation", name), "fresh news")
		assert.Equal(t, "[]", ann.do("messages", "--operation", "third", "--json"))
		assert.Contains(t, ann.do("export", "--operation", "first"), "Camp")
		assert.NotContains(t, ann.do("export"), "Camp")
		assert.Len(t, ann.crew(), 2)
		ann.refused("no operation called", "messages", "--operation", "fourth")
		ann.refused("no operation called", "export", "--operation", "fourth")
		ann.refused("no operation called", "crew", "forget", "")
		ann.refused("current operation", "crew", "forget", "third")
	}
	read()
	running.stop()
	read()
	ann.refused("wants a name", "export", "--operation", "")
	ann.refused("can't be used together", "messages", "--follow", "--operation", "first")
	ann.refused("no node is running", "crew", "new", "fourth")

	ann.do("crew", "forget", "first")
	ann.run()
	ann.do("crew", "forget", name)
	assert.Regexp(t, `^NAME +STATE\nthird +current$`, ann.do("crew", "operations"))
}

func TestLeadsAbsencesAndClosedCalls(t *testing.T) {
	t.Parallel()
	ann := ann(t)
	bo, boRuns := ann.admit("Bo")
	ann.do("sos")
	bo.until(func() bool { return strings.Contains(bo.do("who"), "SOS") })
	for _, args := range [][]string{{"crew", "lead", "Bo"}, {"crew", "remove", "Ann"}, {"crew", "new", "x"}, {"sos", "--close", "Ann"}} {
		bo.refused("only a lead", args...)
	}
	ann.do("sos", "--cancel")
	ann.do("crew", "lead", "Bo")
	bo.until(func() bool { return bo.member("Bo").Lead })

	bo.do("sos", "lost")
	ann.until(func() bool { return strings.Contains(ann.do("who"), "lost") })
	boRuns.stop()
	ann.do("sos", "--close", "Bo", "found", "safe")
	assert.Regexp(t, `Bo +Ann: found safe +lost`, ann.do("sos", "--ended"))
	ended := ask[[]api.EndedCall](ann, "sos", "--ended")
	assert.Nil(t, ended[0].ClosedBy)
	assert.Equal(t, new("Ann"), ended[1].ClosedBy)

	ann.do("crew", "away", "Bo")
	assert.Equal(t, api.Away, ann.member("Bo").State)
	assert.True(t, ann.who()[1].Away)
	assert.Regexp(t, `Bo .*away`, ann.do("who"))

	bo.do("crew", "lead", "--follow", "Bo")
	assert.False(t, bo.member("Ann").Lead)
}

func TestCrewCommandsRefuseWhatIsNoMember(t *testing.T) {
	t.Parallel()
	const odd = `<i>O'"Neil"/&name=Bo`
	ann := ann(t)
	ann.admit("Bo")
	twin, _ := ann.admit("Bo")
	ann.admit(odd)
	ann.do("phone", "add", "Bea")
	for _, command := range [][]string{{"crew", "lead"}, {"crew", "lead", "--follow"}, {"crew", "away"}, {"crew", "remove"}} {
		ann.refused("nobody called", append(command, "Zed")...)
		ann.refused("nobody called", append(command, "")...)
		ann.refused("several are called", append(command, "Bo")...)
		ann.refused("is a tracker", append(command, "Bea")...)
	}
	ann.refused("another lead must", "crew", "remove", "Ann")
	ann.refused("nobody called", "sos", "--close", "")
	ann.refused("can't be used together", "sos", "--close", "Bo", "--cancel")

	ann.do("crew", "remove", odd)
	ann.do("crew", "remove", twin.status().ID)
	assert.Contains(t, ann.told("crew", "new", "next"), "Will get the new secret (2): Ann, Bo\n")
}

func TestTAKFollowsTheCrewIntoANewOperation(t *testing.T) {
	t.Parallel()
	tak, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer tak.Close()
	require.NoError(t, tak.SetReadDeadline(time.Now().Add(patience)))
	nextUID := func(marker string) string {
		for packet := make([]byte, 4096); ; {
			n, _, err := tak.ReadFrom(packet)
			require.NoError(t, err)
			if event := string(packet[:n]); strings.Contains(event, `callsign="`+marker+`"`) {
				return regexp.MustCompile(`uid="[^"]+"`).FindString(event)
			}
		}
	}
	ann, feed := newUser(t), "udp://"+tak.LocalAddr().String()
	running := ann.run("--cot", feed)
	ann.do("mark", "Old", "46.55,7.98")
	nextUID("Old")
	ann.do("crew", "new", "second")
	ann.do("mark", "Camp", "46.55,7.98")
	before := nextUID("Camp")
	running.stop()
	ann.run("--cot", feed)
	assert.Equal(t, before, nextUID("Camp"), "a restart must not make a second marker")
}
