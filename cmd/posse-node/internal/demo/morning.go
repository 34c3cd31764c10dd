package demo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport"
)

// morning gives every member the plan and the tracks of a search that is under way. A radio
// carries no past tracks, so the nodes first run for a moment on a network in memory.
func (c *Crew) morning(ctx context.Context) (err error) {
	defer func() { err = cmp.Or(err, c.closeNodes()) }()
	network := transport.NewNetwork(transport.NetworkConfig{Shared: true})
	for _, m := range c.members {
		link := network.Join(transport.PeerID(m.name))
		if m.Node, err = node.Open(node.Config{Dir: m.dir, NoIP: true, Links: []transport.Transport{link}}); err != nil {
			return err
		}
	}
	if err := c.recordTracks(ctx); err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	var nodes errgroup.Group
	for _, m := range c.members {
		nodes.Go(func() error { return m.Run(running) })
	}
	err = c.sharePlan(ctx)
	stop()
	return cmp.Or(nodes.Wait(), err)
}

// recordTracks gives each node what its receiver has seen.
func (c *Crew) recordTracks(ctx context.Context) (err error) {
	now := time.Now()
	for i, m := range c.line {
		for _, p := range sectorOf(i).track(morningPasses[i], passesPerSector, now) {
			err = errors.Join(err, m.Report(p.Fix))
		}
	}
	_, importErr := c.base.Import(ctx, dogTeam, dogSector.track(5, 5, now.Add(-20*time.Minute)))
	return errors.Join(err, importErr)
}

// track is the way of someone who has made some passes of a [sector.sweep], at a walking pace.
func (s sector) track(passes, toFinish float64, end time.Time) (points []node.Point) {
	const fixesPerPass, walkingPassTime = 30, 5 * time.Minute
	for left := int(passes * fixesPerPass); left >= 0; left-- {
		points = append(points, node.Point{Fix: beacons.Fix{
			Position: position(s.sweep(passes-float64(left)/fixesPerPass, toFinish)),
			Time:     end.Add(-time.Duration(left) * walkingPassTime / fixesPerPass),
		}})
	}
	return points
}

// sharePlan makes the plan once base knows everyone, and returns when all hold it and the tracks.
func (c *Crew) sharePlan(ctx context.Context) error {
	met := func() (bool, error) {
		return !slices.ContainsFunc(c.members, func(m *member) bool { return !c.base.knows(m.name) }), nil
	}
	if err := until(ctx, met); err != nil {
		return err
	}
	if err := c.plan(ctx); err != nil {
		return err
	}
	for _, m := range c.members {
		if err := until(ctx, func() (bool, error) { return c.isBriefed(ctx, m) }); err != nil {
			return err
		}
	}
	return nil
}

func (m *member) knows(name string) bool {
	return slices.ContainsFunc(m.Who(), func(p node.Person) bool { return p.Name == name })
}

func (c *Crew) isBriefed(ctx context.Context, m *member) (bool, error) {
	if _, err := m.Tracks(ctx); err != nil { // It writes what has arrived, which Trails does not.
		return false, err
	}
	// A trail that is only a beacon has one point.
	trails, err := m.Trails(ctx, time.Time{}, 2)
	walked := slices.DeleteFunc(trails, func(t node.Trail) bool { return len(t.Segments[0]) < 2 })
	return len(walked) == len(c.line)+1 && len(m.Plan()) == len(c.base.Plan()) && len(m.Markers()) == len(markers), err
}
