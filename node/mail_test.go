package node

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport/libp2p"
)

// mailHub runs a hub for the crew of a member's directory, and returns its address.
func mailHub(t *testing.T, member, mailDir string) (peers []string, stop func()) {
	invite, err := ReadInvite(member)
	require.NoError(t, err)
	hub, err := libp2p.NewHub(libp2p.HubConfig{
		Topics: []string{libp2p.Topic(invite.crewSecret())}, MailDir: mailDir, MailBytes: 1 << 20, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() { defer close(ended); _ = hub.Run(ctx) }()
	stop = func() { cancel(); <-ended }
	t.Cleanup(stop)
	return []string{hub.Addrs()[0].String()}, stop
}

func TestMailCrossesBetweenNodesThatAreNeverUpTogether(t *testing.T) {
	t.Parallel()
	anaDir, mailDir := join(t, "Ana", ""), t.TempDir()
	benDir := join(t, "Ben", anaDir)
	hub, stopHub := mailHub(t, anaDir, mailDir)

	ana := start(t, Config{Dir: anaDir, Peers: hub})
	send(t, ana, "", "at the hut")
	await(t, ana, "the text is at the hub", func() bool { return messages(t, ana)[0].AtHub })
	require.Empty(t, messages(t, ana)[0].HeldBy)
	require.NoError(t, ana.Close())

	ana = open(t, Config{Dir: anaDir, Offline: true})
	require.True(t, messages(t, ana)[0].AtHub)
	require.NoError(t, ana.Close())

	stopHub()
	hub, _ = mailHub(t, anaDir, mailDir)
	ben := start(t, Config{Dir: benDir, Peers: hub})
	await(t, ben, "Ben has the text", func() bool { return len(messages(t, ben)) == 1 })
	send(t, ben, "Ana", "on my way")
	await(t, ben, "the answer is at the hub", func() bool { return messages(t, ben)[1].AtHub })
	require.NoError(t, ben.Close())

	ana = start(t, Config{Dir: anaDir, Peers: hub})
	await(t, ana, "Ana has the answer, and word of her text", func() bool {
		all := messages(t, ana)
		return len(all) == 2 && all[0].Delivered
	})
}

func TestANodeThatStopsLeavesItsMailFirst(t *testing.T) {
	t.Parallel()
	anaDir := join(t, "Ana", "")
	hub, _ := mailHub(t, anaDir, t.TempDir())
	ana := start(t, Config{Dir: anaDir, Peers: hub})
	send(t, ana, "", "first")
	await(t, ana, "the hub is connected", func() bool { return messages(t, ana)[0].AtHub })

	_, err := ana.Import(t.Context(), "Team 3", []Point{{Fix: fixAt(45, now().Add(-time.Hour))}})
	require.NoError(t, err)
	send(t, ana, "", "last")
	require.NoError(t, ana.RaiseSOS(t.Context(), "", "help"))
	require.NoError(t, ana.Report(fixAt(46, now())))
	require.NoError(t, ana.Close())

	ben := start(t, Config{Dir: join(t, "Ben", anaDir), Peers: hub})
	eventually(t, "Ben has it all", func() bool {
		seen := person(ben, "Ana")
		return len(messages(t, ben)) == 2 && seen.SOS != nil && seen.Fix != nil && len(points(t, ben, "Team 3")) == 1
	})
}
