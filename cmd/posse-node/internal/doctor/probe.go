package doctor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/multiformats/go-multiaddr"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
	"github.com/posse-mesh/posse/internal/radiocheck"
	"github.com/posse-mesh/posse/transport/libp2p"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

const (
	// patience is enough for the slowest probe: every speed of a serial receiver.
	patience = 15 * time.Second
	// greeting is how long a peer that answers may take to name its topics.
	greeting = 4 * time.Second
)

// Setup is what a stopped node would use. A zero field is not tried.
type Setup struct {
	Radio radio.Config
	// Duty and Region are those given to the node, and Invite is what its invite gives.
	Duty   float64
	Region string
	Invite radiocheck.Channel
	GPS    string
	// Peers are dialled as a hub of Topic would, which needs no secret.
	Topic string
	Peers []multiaddr.Multiaddr
	// Bridges tries those for guests.
	Bridges func(context.Context) []api.Bridge
}

// Stopped judges a node that is not running, by trying its radio, its receiver,
// its peers and its bridges. It changes nothing on the radio, and transmits nothing by it.
func Stopped(ctx context.Context, setup Setup) []Finding {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var s api.Status
	var wg sync.WaitGroup
	if setup.Radio.Where != "" {
		wg.Go(func() { s.Radio = probeRadio(ctx, setup) })
	}
	if setup.GPS != "" {
		wg.Go(func() { s.GPS = probeGPS(ctx, setup.GPS) })
	}
	if len(setup.Peers) > 0 {
		wg.Go(func() { s.IP.Peers = probePeers(ctx, []string{setup.Topic}, setup.Peers) })
	}
	if setup.Bridges != nil {
		wg.Go(func() { s.Bridges = setup.Bridges(ctx) })
	}
	wg.Wait()

	clock := api.Clock{Machine: time.Now()}
	if beacons.Plausible(clock.Machine) {
		clock.Date = &clock.Machine
	}
	var f findings
	f.clock(clock)
	f.radio(s.Radio)
	f.peers(s.IP.Peers)
	f.gps(s.GPS)
	f.bridges(s.Bridges)
	return f
}

func probeGPS(ctx context.Context, spec string) *api.GPS {
	source, err := gps.Open(spec)
	if err != nil {
		return &api.GPS{Error: new(err.Error())}
	}
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()
	wg.Go(func() { source.Run(ctx, func(gps.Report) {}) })

	var s gps.Status
	poll(ctx, func() bool {
		if now := source.Status(); ctx.Err() == nil {
			s = now
		}
		return !s.LastFix.Time.IsZero() || s.LastError != ""
	})
	found := &api.GPS{Kind: s.Kind, Connected: s.Connected, BadLines: s.BadLines, WrongDate: s.WrongDate}
	if !s.LastFix.Time.IsZero() {
		found.Connected, found.FixTime = true, &s.LastFix.Time
	} else if s.LastError != "" {
		found.Error = &s.LastError
	}
	return found
}

func probePeers(ctx context.Context, topics []string, addrs []multiaddr.Multiaddr) []api.Peer {
	hub, err := libp2p.NewHub(libp2p.HubConfig{Topics: topics, Peers: addrs, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return []api.Peer{{Addrs: names(addrs), Error: new(err.Error())}}
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	defer hub.Close()
	wg.Go(func() { _ = hub.Run(context.WithoutCancel(ctx)) })
	return awaitPeers(ctx, func() []libp2p.PeerStatus { return hub.Status().Peers })
}

// awaitPeers waits until each peer is up, or has been failing for a while. A peer that
// has just answered has an error too, until it names its topics.
func awaitPeers(ctx context.Context, status func() []libp2p.PeerStatus) (peers []api.Peer) {
	failedAt := map[int]time.Time{}
	poll(ctx, func() bool {
		peers = nil
		settled := true
		for i, p := range status() {
			if p.Err != nil && failedAt[i].IsZero() {
				failedAt[i] = time.Now()
			}
			peers, settled = append(peers, api.PeerOf(p)), settled && (p.Up || p.Err != nil && time.Since(failedAt[i]) > greeting)
		}
		return settled
	})
	return peers
}

func names(addrs []multiaddr.Multiaddr) (names []string) {
	for _, addr := range addrs {
		names = append(names, addr.String())
	}
	return names
}

func poll(ctx context.Context, done func() bool) {
	for !done() && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
}
