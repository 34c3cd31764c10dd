package libp2p

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (h *Hub) offersMail() bool { return slices.Contains(h.node.host.Mux().Protocols(), mailProtocol) }

func TestMailIsTurnedOnAndOffUnderAMember(t *testing.T) {
	t.Parallel()
	cfg := HubConfig{Topics: []string{Topic(secret)}, MailDir: filepath.Join(t.TempDir(), "mail")}
	hub := startHub(t, cfg, calm)
	assert.False(t, hub.offersMail())
	assert.NoDirExists(t, cfg.MailDir)
	m := dialling(t, hub.Addrs()...)
	c := correspond(t, m)
	eventually(t, "linked", func() bool { return m.Status().Peers[0].Up })
	link := hub.connsTo(m)

	cfg.MailBytes = 1 << 20
	require.NoError(t, hub.Reconfigure(cfg))
	c.awaitUps(t, 1)
	eventually(t, "the greeting alone makes a member", func() bool {
		return assert.ObjectsAreEqual([]peer.ID{m.node.host.ID()}, hub.Crews()[0].Members)
	})

	cfg.MailBytes = 0
	require.NoError(t, hub.Reconfigure(cfg))
	c.awaitFrame(t, hub, "")
	assert.False(t, hub.offersMail())
	assert.Equal(t, link, hub.connsTo(m))
}

func TestHubForwardsUntilItsMailCanBeOpened(t *testing.T) {
	t.Parallel()
	var log hubLog
	inTheWay := filepath.Join(t.TempDir(), "mail")
	require.NoError(t, os.WriteFile(inTheWay, nil, 0o600))
	hub := startHub(t, HubConfig{MailDir: inTheWay, MailBytes: 1 << 20, Logger: log.logger()}, calm)
	a := dialling(t, hub.Addrs()...)
	c := correspond(t, a)
	talk(t, a, dialling(t, hub.Addrs()...))
	assert.ErrorContains(t, hub.MailErr(), inTheWay)

	require.NoError(t, os.Remove(inTheWay))
	c.awaitUps(t, 1)
	assert.NoError(t, hub.MailErr())
	assert.Equal(t, 1, log.count("cannot open the mail"))
}

func TestHubTellsOfOneCrewsFault(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "mail")
	hub := startHub(t, HubConfig{MailDir: dir, MailBytes: 1 << 20, Logger: new(hubLog).logger()}, calm)
	require.NoError(t, os.Remove(dir))
	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	correspond(t, dialling(t, hub.Addrs()...))
	eventually(t, "the fault is told", func() bool { return hub.MailErr() != nil })
	assert.ErrorContains(t, hub.MailErr(), Topic(secret))
}

func TestMailNeedsADirectoryAndASize(t *testing.T) {
	t.Parallel()
	_, err := NewHub(HubConfig{Topics: []string{Topic(secret)}, MailBytes: 1 << 20})
	assert.ErrorContains(t, err, "needs a MailDir")
	_, err = NewHub(HubConfig{Topics: []string{Topic(secret)}, MailDir: t.TempDir(), MailBytes: -1})
	assert.ErrorContains(t, err, "negative")
}
