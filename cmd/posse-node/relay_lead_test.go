package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/hubstate/leadtest"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
)

const someLead leadtest.Lead = 1

// A hubTeller reports the lead's first handover to each hub that asks.
type hubTeller chan transport.PeerID

func (h hubTeller) PeerUp(hub transport.PeerID) { h <- hub }
func (hubTeller) Receive(transport.Frame)       {}

func (h hubTeller) Pull(transport.Room) (transport.Frame, bool) {
	select {
	case hub := <-h:
		return transport.Frame{To: hub, Data: someLead.Report(someLead.Handover(1))}, true
	default:
		return transport.Frame{}, false
	}
}

func TestAHubFollowsItsNamedLeadAndRemembersWithoutMail(t *testing.T) {
	t.Parallel()
	u := operator(t, hubFor(someTopic)+fmt.Sprintf("mail = 0\nlead = %q", someLead.Pin()))
	relay := u.serve("relay")
	want := api.Crew{Topic: someTopic, ConfiguredTopic: someTopic, Lead: someLead.Pin()}
	assert.Equal(t, []api.Crew{want}, u.hubStatus().Crews)

	member, err := libp2p.New(libp2p.Config{Secret: [32]byte{1}, Peers: []multiaddr.Multiaddr{multiaddr.StringCast(strings.TrimSpace(relay.out.String()))}})
	require.NoError(t, err)
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	running.Go(func() { assert.NoError(t, member.Run(ctx, hubTeller(make(chan transport.PeerID, 64)))) })
	running.Go(func() { assert.NoError(t, member.Handovers().Run(ctx, hubTeller(make(chan transport.PeerID, 64)))) })
	want.Topic = libp2p.Topic(someLead.Secret(1))
	u.until(func() bool { return u.hubStatus().Crews[0] == want })
	stop()
	assert.Regexp(t, want.Topic+`: 0 connected.*\n +followed from `+someTopic+`\n +led by `+someLead.Pin(), u.do("status"))

	relay.stop()
	assert.Equal(t, []api.Crew{want}, u.hubStatus().Crews)
	relay = u.serve("relay")
	assert.Equal(t, []api.Crew{want}, u.hubStatus().Crews)
	relay.stop()

	u.serve("relay", "--for", want.Topic, "--lead", want.Topic+"="+someLead.Pin())
	want.ConfiguredTopic = want.Topic
	assert.Equal(t, []api.Crew{want}, u.hubStatus().Crews)
	assert.NoDirExists(t, filepath.Join(u.dir, "mail"))
}

func TestRelayNamesWhatIsWrongWithALead(t *testing.T) {
	t.Parallel()
	pin, other := someLead.Pin(), libp2p.Topic([32]byte{2})
	for want, flags := range map[string][]string{
		"24 hex digits":       {"--lead", "Ann"},
		"want a crew's topic": {"--lead", "crew=" + pin},
		"not in `for`":        {"--lead", other + "=" + pin},
		"given twice":         {"--lead", pin, "--lead", someTopic + "=" + pin},
		"which crew":          {"--lead", pin, "--for", someTopic, "--for", other},
	} {
		j := operator(t, hubFor(someTopic)).begin(nil, append([]string{"relay"}, flags...)...)
		assert.Equal(t, exitUsage, j.wait(), want)
		assert.Contains(t, j.err.String(), want)
	}
}
