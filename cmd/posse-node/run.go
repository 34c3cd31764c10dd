package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/metrics"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type runCmd struct{ settings }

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
	if err != nil {
		return err
	}
	defer parts.close()
	listener, err := net.Listen("tcp", cmd.httpAddr())
	if err != nil {
		return fmt.Errorf("%w; give --http another address", err)
	}
	defer listener.Close()
	n, err := cmd.openNode(dir)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, n.Close()) }()

	status := n.Status()
	slog.Info("running", "name", status.Name, "dir", string(dir))
	for _, addr := range status.Addrs {
		slog.Info("listening for peers", "addr", addr)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return n.Run(ctx) })
	group.Go(func() error { parts.run(ctx, n); return nil })
	group.Go(func() error {
		return servePage(ctx, n, dir, listener, parts, func(url string) { _ = c.print("%s", url) })
	})
	return group.Wait()
}

func (cmd runCmd) openNode(dir dataDir) (*node.Node, error) {
	n, err := node.Open(cmd.nodeConfig(dir))
	if !errors.Is(err, node.ErrNoMember) {
		return n, err
	}
	if cmd.Radio != "" {
		if err := cmd.radioConfig(node.Invite{}).Validate(); err != nil {
			return nil, err
		}
	}
	host, _ := os.Hostname()
	name, _, _ := strings.Cut(host, ".")
	name = cmp.Or(name, "posse")
	if err := node.Init(string(dir), name, ""); err != nil {
		return nil, err
	}
	slog.Warn("there was no member, so one was made in a new crew; to join another crew, init a new --dir with its invite", "name", name)
	return node.Open(cmd.nodeConfig(dir))
}

// servePage serves the page and the API until ctx ends, and lets commands on dir
// find them. It calls ready with the page's URL once they can.
func servePage(ctx context.Context, n *node.Node, dir dataDir, l net.Listener, p parts, ready func(url string)) error {
	token, err := endpoint.Token(string(dir))
	if err != nil {
		return err
	}
	cfg := web.Config{Node: n, Token: token, Addr: l.Addr(), Tiles: p.tiles, Metrics: metrics.Node(n.Status)}
	if p.gps != nil {
		cfg.GPS = p.gps.Status
	}
	if p.tak != nil {
		cfg.CoT = p.tak.Err
	}
	withdraw, err := endpoint.Publish(string(dir), strings.TrimPrefix(web.BaseURL(l.Addr()), "http://"))
	if err != nil {
		return err
	}
	ready(web.PageURL(l.Addr(), token))

	// The port is given up only after commands have stopped trusting it.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serve(serving, l, web.New(cfg)) })
	<-ctx.Done()
	err = withdraw()
	stop()
	return cmp.Or(group.Wait(), err)
}
