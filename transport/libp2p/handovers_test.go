package libp2p

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-msgio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/hubstate/leadtest"
	"github.com/posse-mesh/posse/transport"
)

// A reporter is the handler of a member's handover link. It answers each PeerUp with one report.
type reporter struct {
	correspondent
	report []byte
}

func report(t *testing.T, m *member, report []byte) *reporter {
	r := &reporter{correspondent{member: member{Transport: m.Transport}, link: m.Handovers()}, report}
	r.stop = background(t, func(ctx context.Context) error { return r.link.Run(ctx, r) })
	return r
}

func (r *reporter) PeerUp(hub transport.PeerID) {
	r.ups.Add(1)
	r.send(transport.Frame{To: hub, Data: r.report, Secret: 9})
}

func (r *reporter) awaitStatements(t *testing.T, hub *Hub, statements ...handover.Statement) {
	t.Helper()
	r.awaitFrame(t, hub, string(handover.Report{Statements: statements}.Bytes()))
}

func (h *Hub) await(t *testing.T, secret [32]byte) {
	t.Helper()
	eventually(t, "the hub follows", func() bool { return h.Crews()[0].Topic == Topic(secret) })
}

// followedHub starts a hub that has followed the lead's first handover, and has no member.
func followedHub(t *testing.T, cfg HubConfig) *Hub {
	hub := startHub(t, cfg, calm)
	m := followed(t, Config{Peers: hub.Addrs()})
	r := report(t, m, lead.Report(lead.Handover(1)))
	hub.await(t, second.Key)
	r.stop()
	m.stop()
	return hub
}

func TestAHubFollowsAndTellsThoseWhoAreConnected(t *testing.T) {
	t.Parallel()
	var log hubLog
	hub := startHub(t, HubConfig{Logger: log.logger()}, calm)
	straggler := dialling(t, hub.Addrs()...)
	waiting := report(t, straggler, lead.Report())
	waiting.awaitStatements(t, hub)

	m := followed(t, Config{Host: appHost(t), Peers: hub.Addrs()})
	eventually(t, "the hub is found to be behind", func() bool { return errors.Is(m.Status().Peers[0].Err, errBehind) })
	r := report(t, m, lead.Report(lead.Handover(1)))
	waiting.awaitStatements(t, hub, lead.Handover(1))
	r.awaitUps(t, 2)
	eventually(t, "the member is seen under the new topic", func() bool { return len(hub.Crews()[0].Members) == 1 })
	crew := hub.Crews()[0]
	assert.Equal(t, []string{Topic(second.Key), Topic(secret), lead.Pin()}, []string{crew.Topic, crew.Configured, crew.Lead})
	assert.Equal(t, 1, log.count(`"followed a handover" topic=`+Topic(second.Key)))

	straggler.follow()
	talkUnder(t, second.ID, m, straggler)
	assert.EqualValues(t, 2, r.ups.Load())
}

func TestAStragglerFollowsByARestartedHubAlone(t *testing.T) {
	t.Parallel()
	cfg := HubConfig{StateDir: t.TempDir()}
	hub := startHub(t, cfg, calm)
	m, secrets := dialling(t, hub.Addrs()...), []transport.Secret{first}
	r := report(t, m, lead.Report())
	r.awaitStatements(t, hub)
	for epoch := 1; epoch <= 3; epoch++ {
		secrets = slices.Insert(secrets, 0, transport.Secret{ID: transport.SecretID(epoch), Key: lead.Secret(epoch)})
		m.Rekey(secrets[0], secrets[1:]...)
		r.post(hub, lead.Report(lead.Handover(epoch)))
		hub.await(t, lead.Secret(epoch))
		r.awaitStatements(t, hub, lead.Handover(epoch))
	}
	m.stop()
	require.NoError(t, hub.Close())

	hub = startHub(t, cfg, calm)
	assert.Equal(t, Topic(lead.Secret(3)), hub.Crews()[0].Topic)
	report(t, dialling(t, hub.Addrs()...), lead.Report()).awaitStatements(t, hub, lead.Handover(3))
}

func TestAHubFollowsOnlyTheLeadThatItsOperatorNames(t *testing.T) {
	t.Parallel()
	const other leadtest.Lead = 2
	cfg := HubConfig{Topics: []string{Topic(secret)}, Leads: map[string]string{Topic(secret): other.Pin()}}
	hub := startHub(t, cfg, calm)
	report(t, followed(t, Config{Peers: hub.Addrs()}), lead.Report(lead.Handover(1))).awaitStatements(t, hub)
	assert.Equal(t, Topic(secret), hub.Crews()[0].Topic)

	for want, leads := range map[string]map[string]string{"24 hex digits": {Topic(secret): "ana"}, "not among": {Topic(otherSecret): lead.Pin()}} {
		assert.ErrorContains(t, hub.Reconfigure(HubConfig{Topics: cfg.Topics, Leads: leads}), want)
	}
	cfg.Leads[Topic(secret)] = lead.Pin()
	require.NoError(t, hub.Reconfigure(cfg))
	hub.await(t, second.Key)
}

func TestMailFollowsTheSecret(t *testing.T) {
	t.Parallel()
	hub := echoingHub(t, HubConfig{})
	m, name := dialling(t, hub.Addrs()...), mailName(hub)
	c := correspond(t, m)
	c.awaitUps(t, 1)
	m.Rekey(first, transport.Secret{ID: 3, Key: otherSecret})
	c.post(hub, []byte("before"))
	c.awaitFrame(t, hub, "before")

	m.follow()
	c.post(hub, []byte("too late"))
	c.awaitFrame(t, hub, "")
	report(t, m, lead.Report(lead.Handover(1)))
	c.awaitUps(t, 2)
	c.send(transport.Frame{To: name, Data: []byte("stale")}, transport.Frame{To: name, Data: []byte("after"), Secret: second.ID})
	c.link.Wake()
	c.awaitFrame(t, hub, "after")
	c.stop()
	assert.Equal(t, []transport.Frame{
		{From: name, Data: []byte("before")}, {From: name}, {From: name, Data: []byte("after"), Secret: second.ID}, {From: name, Secret: second.ID},
	}, c.heard())
	assert.Nil(t, call(t, m, hub, greeting{newPass(secret, m.node.host.ID()), Topic(secret)}), "mail under a former topic")
}

func TestAHubKeepsMailUnderTheCurrentTopicAlone(t *testing.T) {
	t.Parallel()
	cfg := HubConfig{Topics: []string{Topic(secret)}, MailDir: t.TempDir(), MailBytes: 1 << 20}
	files := func() []string { return must(filepath.Glob(filepath.Join(cfg.MailDir, "*.db"))) }
	hub := startHub(t, cfg, calm)
	straggler := correspond(t, dialling(t, hub.Addrs()...))
	eventually(t, "there is a file", func() bool { return len(files()) == 1 })
	old := files()[0]

	m := followed(t, Config{Peers: hub.Addrs()})
	report(t, m, lead.Report(lead.Handover(1)))
	hub.await(t, second.Key)
	straggler.awaitFrame(t, hub, "")
	assert.NoFileExists(t, old)
	c := correspond(t, m)
	eventually(t, "there is a new file", func() bool { return len(files()) == 1 })
	kept := files()

	for _, topics := range [][]string{{Topic(secret)}, {Topic(second.Key)}, {Topic(secret), Topic(second.Key)}} {
		cfg.Topics = topics
		require.NoError(t, hub.Reconfigure(cfg))
		require.Len(t, hub.Crews(), 1)
		assert.Equal(t, lead.Pin(), hub.Crews()[0].Lead)
		assert.Equal(t, kept, files())
	}
	assert.Empty(t, c.heard(), "the conversation has ended")
}

func TestACurrentTopicWinsOverAFormerOne(t *testing.T) {
	t.Parallel()
	hub := echoingHub(t, HubConfig{Topics: []string{Topic(secret), Topic(otherSecret)}})
	c := correspond(t, dialling(t, hub.Addrs()...))
	c.awaitUps(t, 1)
	claim := handover.Report{Former: []handover.Topic{handover.TopicOf(secret)}}.Bytes()
	report(t, start(t, Config{Secret: otherSecret, Peers: hub.Addrs()}, calm), claim).awaitStatements(t, hub)
	c.post(hub, []byte("still here"))
	c.awaitFrame(t, hub, "still here")
	assert.EqualValues(t, 1, c.ups.Load())
}

func TestPeeredHubsEachFollowTheirOwnMembers(t *testing.T) {
	t.Parallel()
	east := followedHub(t, HubConfig{})
	west := startHub(t, HubConfig{Peers: east.Addrs()}, calm)
	a, b := followed(t, Config{Peers: east.Addrs()}), dialling(t, west.Addrs()...)
	eventually(t, "a straggler is reached through both", func() bool {
		a.send(transport.Frame{From: "handover", Far: true})
		return b.heardFrom("handover")
	})
	b.follow()
	report(t, b, lead.Report(lead.Handover(1)))
	talkUnder(t, second.ID, a, b)
}

func TestBadAndEndlessReportsAreRefused(t *testing.T) {
	t.Parallel()
	hub := followedHub(t, HubConfig{})
	removed := dialling(t, hub.Addrs()...)
	eventually(t, "linked", func() bool { return removed.Status().Peers[0].Up })
	answered := func(report []byte) bool {
		ctx, end := context.WithCancel(t.Context())
		defer end()
		s := removed.node.call(ctx, hub.ID(), handoverProtocol, secret)
		require.NotNil(t, s)
		_, _ = s.Write(appendFrame(nil, report))
		_, err := msgio.NewVarintReader(s).ReadMsg()
		return err == nil
	}
	assert.False(t, answered([]byte("no report")))
	assert.False(t, answered(make([]byte, handover.MaxReport+1)))
	assert.True(t, answered(lead.Report()))
	eventually(t, "the ration runs out", func() bool { return !answered(lead.Report()) })
	report(t, dialling(t, hub.Addrs()...), lead.Report()).awaitStatements(t, hub, lead.Handover(1))
}

func TestAFailedExchangeIsAskedForAgainAndOnlyTheLatestReportWaits(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{}, calm)
	var calls atomic.Int64
	arrived, release := make(chan string), make(chan struct{})
	d := &desk{node: hub.node, hours: func(c *crew) context.Context { return c.life }, serve: func(ctx context.Context, _ *crew, s network.Stream) {
		report, err := msgio.NewVarintReader(s).ReadMsg()
		if err != nil || calls.Add(1) <= 2 {
			return
		}
		arrived <- string(report)
		<-release
		_, _ = s.Write(appendFrame(nil, report))
		<-ctx.Done()
	}}
	t.Cleanup(d.offer(handoverProtocol))
	r := report(t, dialling(t, hub.Addrs()...), []byte("first"))
	assert.Equal(t, "first", <-arrived)
	assert.EqualValues(t, 3, r.ups.Load())

	r.send(transport.Frame{To: "no hub", Data: []byte("lost")})
	r.post(hub, []byte("second"), []byte("third"), make([]byte, handover.MaxReport+1), nil)
	eventually(t, "all are pulled", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.out) == 0
	})
	close(release)
	assert.Equal(t, "third", <-arrived)
	r.awaitFrame(t, hub, "third")
}

// TestGoldenHandoverStream holds a hub to version 1 of the protocol.
func TestGoldenHandoverStream(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{}, calm)
	m := start(t, Config{Secret: secret, Key: key(2), Peers: hub.Addrs()}, calm)
	eventually(t, "linked", func() bool { return m.Status().Peers[0].Up })
	s, err := m.node.open(t.Context(), hub.ID(), "/posse/handover/1")
	require.NoError(t, err)
	require.NoError(t, s.SetDeadline(time.Now().Add(time.Minute)))
	_, err = s.Write(sample(t, "report1.hex"))
	require.NoError(t, err)

	want := slices.Concat([]byte{1}, []byte{45}, make([]byte, 45), []byte{1}) // welcome, a reply with no statement, and ask again
	got := make([]byte, len(want))
	_, err = io.ReadFull(s, got)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, Topic(second.Key), hub.Crews()[0].Topic)
}
