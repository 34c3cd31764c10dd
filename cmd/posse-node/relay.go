package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/transport/libp2p"
)

type relayCmd struct{ hubSettings }

func (relayCmd) Help() string {
	return "It prints its addresses, and runs until it is interrupted. A hub needs --for and --listen. " +
		"Each flag can also be set in DIR/hub.toml, which is read again on SIGHUP."
}

// AfterApply makes a fault in hub.toml one of usage, as it is in config.toml.
func (cmd relayCmd) AfterApply(ctx *kong.Context) error {
	_, _, err := cmd.withFile(givenDir(ctx))
	return err
}

func (cmd relayCmd) Run(ctx context.Context, c console, dir dataDir) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	claim, err := dir.hub().Claim(ctx)
	if err != nil {
		return err
	}
	defer claim.Close()
	r, err := openRelay(dir, cmd.hubSettings)
	if err != nil {
		return err
	}
	defer r.hub.Close()

	group, ctx := errgroup.WithContext(ctx)
	if addr := r.state.Load().Metrics; addr != "" {
		listener, err := net.Listen("tcp", string(addr))
		if err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		group.Go(func() error { return serve(ctx, listener, r.monitoring()) })
		slog.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	}
	if serveCommands, err := r.listenForCommands(); err != nil {
		slog.Warn("status and doctor will not reach this hub", "err", err)
	} else {
		group.Go(func() error { return serveCommands(ctx) })
	}
	group.Go(func() error { return r.hub.Run(ctx) })
	for _, addr := range r.addrs() {
		_ = c.print("%s", addr) // A hub that cannot be seen still serves.
	}
	for {
		select {
		case <-hangups:
			r.reload()
		case <-ctx.Done():
			return group.Wait()
		}
	}
}

// A relay is a hub that follows its flags and its hub.toml.
type relay struct {
	dir   dataDir
	flags hubSettings
	hub   *libp2p.Hub
	state atomic.Pointer[relayState]
}

// relayState is the settings in force, and why they are not those of hub.toml.
type relayState struct {
	hubSettings
	warnings []string
}

func openRelay(dir dataDir, flags hubSettings) (*relay, error) {
	s, warnings, err := flags.withFile(dir)
	if err != nil {
		return nil, err
	}
	if err := s.LogLevel.apply(); err != nil {
		return nil, err
	}
	r, cfg := &relay{dir: dir, flags: flags}, s.config(dir)
	if cfg.Key, err = dir.hub().Key(); err != nil {
		return nil, err
	}
	if r.hub, err = libp2p.NewHub(cfg); err != nil {
		return nil, err
	}
	r.adopt("running", s, warnings)
	return r, nil
}

// reload follows hub.toml anew. If it cannot, all stays as it was.
func (r *relay) reload() {
	old := r.state.Load().hubSettings
	s, warnings, err := r.flags.withFile(r.dir)
	if err == nil {
		err = r.hub.Reconfigure(s.config(r.dir))
	}
	if err != nil {
		r.state.Store(&relayState{old, []string{fmt.Sprint("the last reload failed, and changed nothing: ", err)}})
		slog.Error("the reload failed, and changed nothing", "err", err)
		return
	}
	if s.Metrics != old.Metrics {
		s.Metrics = old.Metrics
		warnings = append(warnings, "`metrics` in hub.toml has changed, which needs a restart")
	}
	if s.LogLevel != old.LogLevel {
		if err := s.LogLevel.reapply(); err != nil {
			warnings = append(warnings, fmt.Sprint("the log level could not be changed: ", err))
		}
	}
	r.adopt("reloaded", s, warnings)
}

// adopt notes that the hub now has these settings.
func (r *relay) adopt(event string, s hubSettings, warnings []string) {
	r.state.Store(&relayState{s, warnings})
	addrs := r.addrs()
	if err := r.dir.hub().Record(addrs, asStrings(s.For)); err != nil {
		slog.Warn("once the hub stops, status may not know its addresses and crews", "err", err)
	}
	for _, warning := range warnings {
		slog.Warn(warning)
	}
	slog.Info(event, "crews", len(r.hub.Crews()), "mail", formatSize(s.mailBytes()), "addrs", addrs)
}

// addrs returns the addresses that are announced, and then those that are bound.
func (r *relay) addrs() []string {
	var announced, bound []string
	for _, addr := range r.hub.Addrs() {
		bound = append(bound, addr.String())
	}
	for _, addr := range multiaddrs(r.state.Load().Announce) {
		announced = append(announced, fmt.Sprintf("%s/p2p/%s", addr, r.hub.ID()))
	}
	return append(announced, slices.DeleteFunc(bound, func(addr string) bool { return slices.Contains(announced, addr) })...)
}
