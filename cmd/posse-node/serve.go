package main

import (
	"cmp"
	"context"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/metrics"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/watchers"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

// servePage serves the page and the API until ctx ends, and lets commands on dir
// find them. It calls ready with the page's URL once they can.
func servePage(ctx context.Context, n *node.Node, dir dataDir, at ports, p *parts, ready func(url string)) error {
	token, err := endpoint.Node.Token(string(dir))
	if err != nil {
		return err
	}
	cfg := web.Config{Node: n, Token: token, Addr: at.plain.Addr(), Tiles: p.tiles, Metrics: metrics.Node(n.Status)}
	if cfg.Watchers, err = watchers.Open(string(dir)); err != nil {
		slog.Warn("no watcher's link works; add them again", "err", err)
	}
	if at.secure != nil {
		if at.secure, cfg.HTTPS, err = withTLS(at.secure, p.cert, dir); err != nil {
			return err
		}
		slog.Info("serving HTTPS", "addr", at.secure.Addr())
	}
	cfg.GuestLinks, cfg.TAK = func() api.GuestLinks { return p.bridges.links(n, dir) }, p.bridges.takAddr()
	if p.gps != nil {
		cfg.GPS = p.gps.Status
	}
	if p.tak != nil {
		cfg.CoT = p.tak.Err
	}
	if p.caltopo != nil {
		cfg.CalTopo = p.caltopo.Err
	}
	withdraw, err := endpoint.Node.Publish(string(dir), strings.TrimPrefix(web.BaseURL(cfg.Addr), "http://"))
	if err != nil {
		return err
	}
	ready(web.PageURL(cfg.Addr, token))
	handler := web.New(cfg)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return servePublished(ctx, at.plain, handler, withdraw) })
	if at.secure != nil {
		group.Go(func() error { return serve(ctx, at.secure, handler) })
	}
	return group.Wait()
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
		ErrorLog:          log.New(serverLog{}, "", 0),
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

// serverLog takes the lines of an [http.Server].
type serverLog struct{}

func (serverLog) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); strings.Contains(text, "TLS handshake error") {
		slog.Debug(text) // A browser breaks off many handshakes over a self-signed certificate, even once that is accepted.
	} else {
		slog.Warn(text)
	}
	return len(line), nil
}
