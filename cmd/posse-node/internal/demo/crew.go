// Package demo runs a whole crew in one process, and tells what happens to it.
//
// Only the terrain, the air and the walking are made up. The nodes are real, with their own
// directories, KISS drivers and libp2p hosts, and the story reports only what it
// has read from them.
package demo

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The fastest modulation, in a band with no duty limit, keeps the story short.
var modulation = meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}

// Crew is a base on IP alone, and a line of four walkers, each in radio range of
// only the next. The first is the gateway.
type Crew struct {
	air     *air.Air
	members []*member
	base    *member
	line    []*member
	// straying is set while the last walker heads away from the rest.
	straying atomic.Bool
}

type member struct {
	*node.Node // nil until it is opened
	name, dir  string
	radio      *air.Radio // nil at base
}

// Open makes the crew's members, in dir, in the middle of a search.
func Open(ctx context.Context, dir string) (_ *Crew, err error) {
	c := &Crew{air: air.New(air.Config{RangeM: rangeM})}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	for _, name := range []string{"Ben", "Cho", "Dev", "Eli", "Ana"} {
		if err := c.add(dir, name); err != nil {
			return nil, err
		}
	}
	c.line, c.base = c.members[:4], c.members[4]
	if err := c.morning(ctx); err != nil {
		return nil, err
	}
	for _, m := range c.members {
		if err := c.open(m); err != nil {
			return nil, err
		}
	}
	return c, c.place(0, 0)
}

func (c *Crew) gateway() *member { return c.line[0] }
func (c *Crew) stray() *member   { return c.line[len(c.line)-1] }

func (c *Crew) add(dir, name string) error {
	code, err := c.invite()
	if err != nil {
		return err
	}
	m := &member{name: name, dir: filepath.Join(dir, name)}
	c.members = append(c.members, m)
	return node.Init(m.dir, name, code)
}

// open opens a member's node. Base dials the gateway, and the rest have a radio.
func (c *Crew) open(m *member) (err error) {
	cfg := node.Config{Dir: m.dir, Interval: time.Second}
	if m == c.base {
		cfg.Peers = c.gateway().Status().Addrs
	} else {
		if m.radio, err = c.air.AddRadio(m.name, air.Place{}); err != nil {
			return err
		}
		cfg.Radio = node.Radio{Where: m.radio.Addr(), LoRa: modulation, Duty: 1}
	}
	m.Node, err = node.Open(cfg)
	return err
}

// invite returns the crew's code, or none for its first member.
func (c *Crew) invite() (string, error) {
	if len(c.members) == 0 {
		return "", nil
	}
	invite, err := node.ReadInvite(c.members[0].dir)
	if err != nil {
		return "", err
	}
	return invite.Code()
}

// Serve serves the page of the node on dir until ctx ends. It calls ready with the
// page's URL.
type Serve func(ctx context.Context, n *node.Node, dir string, ready func(url string)) error

// Run runs the crew until ctx ends, with a page at each end of the line. It gives
// say each line of the story.
func (c *Crew) Run(ctx context.Context, serve Serve, say func(line string)) error {
	group, running := errgroup.WithContext(ctx)
	for _, m := range c.members {
		group.Go(func() error { return m.Run(running) })
	}
	group.Go(func() error { return c.walk(running) })
	group.Go(func() error {
		for line := range strings.SplitSeq(cast, "\n") {
			say(line)
		}
		for _, m := range []*member{c.gateway(), c.stray()} {
			page := make(chan string, 1)
			group.Go(func() error { return serve(running, m.Node, m.dir, func(url string) { page <- url }) })
			select {
			case url := <-page:
				say(m.name + "'s map: " + url)
			case <-running.Done():
				return nil
			}
		}
		return story{c, time.Now(), say}.tell(running)
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// Close stops the nodes, and then the air.
func (c *Crew) Close() error {
	defer c.air.Close()
	return c.closeNodes()
}

func (c *Crew) closeNodes() error {
	var errs []error
	for _, m := range c.members {
		if m.Node != nil {
			errs = append(errs, m.Close())
		}
	}
	return errors.Join(errs...)
}
