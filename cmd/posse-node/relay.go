package main

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/metrics"
	"github.com/posse-mesh/posse/transport/libp2p"
)

type relayCmd struct {
	For      []string     `required:"" placeholder:"TOPIC" help:"A crew to serve, by the topic that status shows. Repeats."`
	Listen   []listenAddr `required:"" sep:"none" placeholder:"MULTIADDR" help:"Where to listen, such as /ip4/0.0.0.0/tcp/4001. Repeats."`
	Peer     []peerAddr   `sep:"none" placeholder:"MULTIADDR" help:"Another hub to dial, for ever. Repeats."`
	Metrics  hostPort     `placeholder:"ADDR" help:"Serve /metrics here, to anyone who can connect."`
	LogLevel logLevel     `placeholder:"LEVEL" help:"debug, info, warn or error (default: info)."`
}

func (cmd relayCmd) Run(ctx context.Context, c console, dir dataDir) error {
	if err := cmp.Or(cmd.LogLevel.apply(), os.MkdirAll(string(dir), 0o700)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(string(dir), "hub.lock"))
	defer lock.Close()
	if ours, err := lock.TryLock(); err != nil {
		return err
	} else if !ours {
		return fmt.Errorf("another hub is running on %s", dir)
	}
	key, err := hubKey(filepath.Join(string(dir), "hub.key"))
	if err != nil {
		return err
	}
	hub, err := libp2p.NewHub(libp2p.HubConfig{Topics: cmd.For, Key: key, Listen: multiaddrs(cmd.Listen), Peers: multiaddrs(cmd.Peer)})
	if err != nil {
		return err
	}
	defer hub.Close()

	group, ctx := errgroup.WithContext(ctx)
	if cmd.Metrics != "" {
		listener, err := net.Listen("tcp", string(cmd.Metrics))
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", metrics.Hub(hub.Status))
		group.Go(func() error { return serve(ctx, listener, mux) })
		slog.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	}
	group.Go(func() error { return hub.Run(ctx) })
	for _, addr := range hub.Addrs() {
		_ = c.print("%s", addr) // A hub that cannot be seen still serves.
	}
	return group.Wait()
}

// hubKey reads a hub's identity, an Ed25519 seed, or makes it.
func hubKey(path string) (ed25519.PrivateKey, error) {
	seed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		seed = make([]byte, ed25519.SeedSize)
		rand.Read(seed)
		err = writeDurably(path, seed)
	}
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is damaged; restore it, or delete it to give the hub a new address", path)
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// writeDurably makes a private file that a power cut leaves whole or absent.
func writeDurably(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
