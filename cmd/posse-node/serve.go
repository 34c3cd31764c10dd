package main

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/metrics"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

// servePage serves the page and the API until ctx ends, and lets commands on dir
// find them. It calls ready with the page's URL once they can.
func servePage(ctx context.Context, n *node.Node, dir dataDir, l net.Listener, p parts, ready func(url string)) error {
	token, err := endpoint.Node.Token(string(dir))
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
	if p.caltopo != nil {
		cfg.CalTopo = p.caltopo.Err
	}
	withdraw, err := endpoint.Node.Publish(string(dir), strings.TrimPrefix(web.BaseURL(l.Addr()), "http://"))
	if err != nil {
		return err
	}
	ready(web.PageURL(l.Addr(), token))
	return servePublished(ctx, l, web.New(cfg), withdraw)
}

// servePublished is serve for a port that commands know of. It gives the port up
// only after withdraw has stopped them trusting it.
func servePublished(ctx context.Context, l net.Listener, h http.Handler, withdraw func() error) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serve(serving, l, h) })
	<-ctx.Done()
	err := withdraw()
	stop()
	return cmp.Or(group.Wait(), err)
}

// serve answers on l until ctx ends, which also ends every stream. A request
// that is under way has a moment to finish.
func serve(ctx context.Context, l net.Listener, h http.Handler) error {
	server := &http.Server{
		Handler:           h,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_ = server.Shutdown(grace) // Close deals with whatever is left.
	<-failed
	return server.Close()
}
