package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/demo"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type demoCmd struct {
	For      period   `placeholder:"DURATION" help:"Stop after this long, such as 30s or 5m (default: on Ctrl-C)."`
	LogLevel logLevel `default:"warn" placeholder:"LEVEL" help:"The least level to log: debug, info, warn or error (default: warn)."`
}

func (cmd demoCmd) Run(ctx context.Context, c console) (err error) {
	if err := cmd.LogLevel.apply(); err != nil {
		return err
	}
	// A closed pipe or terminal must end the demo as Ctrl-C does, so that it cleans up.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	signal.Ignore(syscall.SIGPIPE)
	say := func(line string) {
		if c.print("%s", line) != nil {
			stop()
		}
	}

	dir, err := os.MkdirTemp("", "posse-demo-")
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, os.RemoveAll(dir)) }()
	crew, err := demo.Open(ctx, dir)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, crew.Close()) }()
	if cmd.For > 0 {
		defer time.AfterFunc(time.Duration(cmd.For), stop).Stop()
	}
	return crew.Run(ctx, serveOnLoopback, say)
}

func serveOnLoopback(ctx context.Context, n *node.Node, dir string, ready func(url string)) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	return servePage(ctx, n, dataDir(dir), ports{plain: listener}, &parts{tiles: web.NewTiles(demo.Map{})}, ready)
}
