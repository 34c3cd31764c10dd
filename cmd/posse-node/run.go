package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/node"
)

type runCmd struct{ settings }

func (runCmd) Help() string {
	return `It prints the page's URL, and runs until it is interrupted. Most other commands need it running.
If DIR has no member, it starts a new crew. Each flag can also be set in DIR/config.toml, as in: duty = 5`
}

// Run tries all that it can before it makes a member, so that a mistyped flag
// does not leave one in the way of init.
func (cmd runCmd) Run(ctx context.Context, c console, dir dataDir) (err error) {
	if err := cmd.LogLevel.apply(); err != nil {
		return err
	}
	if _, err := dir.client(); err == nil { // Say this, rather than that its port is taken.
		return fmt.Errorf("%s: %w", dir, node.ErrLocked)
	}
	parts, err := cmd.openParts()
	defer parts.close()
	if err != nil {
		return err
	}
	ports, err := cmd.listen()
	if err != nil {
		return err
	}
	defer ports.close()
	n, err := cmd.openNode(dir, parts.bridges.addTo(cmd.nodeConfig(dir)))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, n.Close()) }()

	status := n.Status()
	slog.Info("running", "name", status.Name, "dir", string(dir))
	for _, addr := range status.Addrs {
		slog.Info("listening for peers", "addr", addr)
	}
	if addr := parts.bridges.takAddr(); addr != nil {
		slog.Info("listening for TAK", "addr", addr)
	}
	parts.prepare(n)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return n.Run(ctx) })
	group.Go(func() error { parts.run(ctx, n); return nil })
	group.Go(func() error {
		return servePage(ctx, n, dir, ports, parts, func(url string) { _ = c.print("%s", url) })
	})
	return group.Wait()
}

// openNode opens the member in dir, and makes one if there is none.
func (cmd runCmd) openNode(dir dataDir, cfg node.Config) (*node.Node, error) {
	n, err := node.Open(cfg)
	if !errors.Is(err, node.ErrNoMember) {
		return n, err
	}
	host, _ := os.Hostname()
	name, _, _ := strings.Cut(host, ".")
	name = cmp.Or(name, "posse")
	if err := cmd.rehearse(dir, name); err != nil {
		return nil, err
	}
	if err := node.Init(string(dir), name, ""); err != nil {
		return nil, err
	}
	slog.Warn("there was no member, so one was made in a new crew; to join another crew, init a new --dir with its invite", "name", name)
	return node.Open(cfg)
}

// rehearse tries the settings, ports and all, on a member that it throws away.
func (cmd runCmd) rehearse(dir dataDir, name string) error {
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(string(dir), "trial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := node.Init(scratch, name, ""); err != nil {
		return err
	}
	cfg := cmd.nodeConfig(dataDir(scratch))
	cfg.Logger = slog.New(slog.DiscardHandler)
	n, err := node.Open(cfg)
	if err != nil {
		return err
	}
	return n.Close()
}
