package main

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/node"
)

// channelBridge hears each of some MeshCore guests once, by name alone.
type channelBridge []string

func (channelBridge) Medium() bridge.Medium                      { return bridge.Medium{Network: bridge.MeshCore} }
func (channelBridge) Status() bridge.Status                      { return bridge.Status{} }
func (channelBridge) Send(context.Context, bridge.Message) error { return nil }

func (names channelBridge) Run(_ context.Context, h bridge.Host) {
	for _, name := range names {
		h.Hear(bridge.Event{From: bridge.Guest{Name: name}, OnChannel: true, Fix: &beacons.Fix{Position: beacons.Position{Lat: 46.5, Lon: 7.9}}})
	}
}

// runWith is run for a node with a bridge that no flag opens.
func (u user) runWith(b bridge.Bridge) {
	n, err := node.Open(node.Config{Dir: u.dir, Bridges: []bridge.Bridge{b}})
	require.NoError(u, err)
	group, ctx := errgroup.WithContext(u.Context())
	u.Cleanup(func() {
		assert.NoError(u, group.Wait())
		assert.NoError(u, n.Close())
	})
	group.Go(func() error { return n.Run(ctx) })
	group.Go(func() error { return serveOnLoopback(ctx, n, u.dir, func(string) {}) })
	u.until(func() bool { _, err := dataDir(u.dir).client(); return err == nil })
}

func TestSendWarnsThatATextToAGuestIsNotPrivate(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.runWith(channelBridge{"Gil", "Bea"})
	u.do("phone", "add", "Cho")
	u.until(func() bool { return len(u.who()) == 4 })
	bo, _ := u.admit("Bea")
	u.until(func() bool { return len(u.who()) == 5 })

	gil := u.who()[4]
	for _, to := range []string{"gil", " Gil (MeshCore guest)", gil.ID, "Bea (MeshCore guest)"} {
		assert.Regexp(t, `not private.*guests' channel`, u.told("send", "--to", to, "hello"), to)
	}
	for _, to := range []string{"Bea", bo.status().ID, "Cho", "guests"} {
		assert.Empty(t, u.told("send", "--to", to, "hello"), to)
	}
}

func TestEveryNetworkHasItsStepsForVolunteers(t *testing.T) {
	t.Parallel()
	invite := ann(t).do("guests", "invite")
	for _, network := range bridge.Networks() {
		assert.Contains(t, invite, network.Title()+"\nThis node does not bridge to "+network.Title())
	}
}
