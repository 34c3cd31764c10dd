// Package meshcoretest is a guest with a stock MeshCore radio, for tests. It shares its codecs
// with the bridge, so it shows that the parts are joined up, and not that the formats are right.
package meshcoretest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/meshchat"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// Config describes a guest.
type Config struct {
	// Radio is a station of the virtual air, with the crew's settings.
	Radio radio.Config
	// Name also decides the guest's key.
	Name string
	// ChannelLink and ContactLink are the invite. Without the second, the guest has only the channel.
	ChannelLink, ContactLink string
}

// Text is one that the guest has received.
type Text struct {
	// Body is the whole line, "name: text".
	Body   string
	Direct bool
}

// Guest floods all that it sends, with no region. Its methods are for the test's goroutine, and fail the test on an error.
type Guest struct {
	t       testing.TB
	name    string
	radio   *radio.Radio
	self    meshchat.Identity
	channel meshchat.Channel
	bridge  *meshchat.Pair // nil without a contact link
	stamp   uint32

	mu        sync.Mutex
	texts     []Text
	seen      map[[8]byte]bool       // packets
	shown     map[meshchat.Text]bool // direct texts
	acks      map[meshchat.Ack]bool
	telemetry *meshchat.Telemetry
}

// New opens the radio and listens until the test ends.
func New(t testing.TB, cfg Config) *Guest {
	t.Helper()
	g := &Guest{
		t: t, name: cfg.Name, self: meshchat.NewIdentity(sha256.Sum256([]byte(cfg.Name))),
		seen: map[[8]byte]bool{}, shown: map[meshchat.Text]bool{}, acks: map[meshchat.Ack]bool{},
	}
	g.channel = meshchat.Channel(linkField(t, cfg.ChannelLink, "secret", len(g.channel)))
	var err error
	if cfg.ContactLink != "" {
		g.bridge, err = g.self.Pair(meshchat.Key(linkField(t, cfg.ContactLink, "public_key", len(meshchat.Key{}))))
		require.NoError(t, err)
	}
	g.radio, err = radio.Open(t.Context(), cfg.Radio)
	require.NoError(t, err)
	var listening sync.WaitGroup
	listening.Go(func() { g.listen(t.Context()) })
	t.Cleanup(func() {
		g.radio.Close()
		listening.Wait()
	})
	return g
}

func linkField(t testing.TB, link, name string, size int) []byte {
	u, err := url.Parse(link)
	require.NoError(t, err)
	value, err := hex.DecodeString(u.Query().Get(name))
	require.NoError(t, err)
	require.Len(t, value, size, "the %s of %q", name, link)
	return value
}

// ID is the guest's key in hex, by which a bridge knows its adverts and direct texts.
func (g *Guest) ID() string { return g.self.Key.String() }

// Say sends a text on the channel.
func (g *Guest) Say(text string) {
	g.send(g.channel.Seal(meshchat.Text{Stamp: g.nextStamp(), Body: g.name + ": " + text}))
}

// Advertise announces the guest's key and name, and a position unless that is zero.
func (g *Guest) Advertise(at beacons.Position) { g.send(g.self.Advert(g.nextStamp(), g.name, at)) }

// Tell sends the bridge a direct text. It tries again every three seconds, and reports whether
// an ack came before ctx ended.
func (g *Guest) Tell(ctx context.Context, body string) (acked bool) {
	const retryEvery, lookEvery = 3 * time.Second, 10 * time.Millisecond
	require.NotNil(g.t, g.bridge, "the guest has no contact link")
	var acks []meshchat.Ack
	var tried time.Time
	for text := (meshchat.Text{Stamp: g.nextStamp(), Body: body}); !acked && ctx.Err() == nil; time.Sleep(lookEvery) {
		if time.Since(tried) > retryEvery {
			g.send(g.bridge.Seal(meshchat.TypeText, text.Plain()))
			acks, tried = append(acks, text.Ack(g.self.Key)), time.Now()
			text.Attempt++
		}
		g.mu.Lock()
		acked = slices.ContainsFunc(acks, func(a meshchat.Ack) bool { return g.acks[a] })
		g.mu.Unlock()
	}
	return acked
}

// AllowTelemetry has the guest answer the bridge's polls from now on. Until then it is silent,
// as a factory radio is, and the next poll is minutes away.
func (g *Guest) AllowTelemetry(at beacons.Position, batteryMV int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.telemetry = &meshchat.Telemetry{Position: at, BatteryMV: batteryMV}
}

// Texts returns what the guest's app would show, oldest first. Identical packets count once,
// and so do the attempts at a direct text.
func (g *Guest) Texts() []Text {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.texts)
}

func (g *Guest) nextStamp() uint32 {
	g.stamp = max(g.stamp+1, uint32(time.Now().Unix()))
	return g.stamp
}

func (g *Guest) send(p meshcore.Packet) {
	g.mu.Lock()
	g.seen[p.Hash()] = true
	g.mu.Unlock()
	require.NoError(g.t, g.radio.Send(g.t.Context(), p.Bytes()))
}
