package main

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/caltopo"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/cot"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

// parts are what --gps, --cot, --caltopo, --map, --https-cert and the guests' flags add to a node. Each pointer may be nil.
type parts struct {
	gps     *gps.Source
	tak     *cot.Feed
	caltopo *caltopo.Feed
	tiles   *web.Tiles
	cert    *tls.Certificate
	bridges bridges
}

// openParts returns parts that must be closed, even if it fails.
func (s settings) openParts() (p *parts, err error) {
	p = new(parts)
	if p.cert, err = s.ownCertificate(); err != nil {
		return p, err
	}
	if s.GPS != "" {
		if p.gps, err = gps.Open(s.GPS); err != nil {
			return p, err
		}
	}
	if s.CoT != "" {
		if p.tak, err = cot.Open(s.CoT); err != nil {
			return p, err
		}
	}
	if s.CalTopo != "" {
		if p.caltopo, err = caltopo.Open(s.CalTopoURL, s.CalTopo, http.DefaultTransport); err != nil {
			return p, err
		}
	}
	if s.Map != "" {
		if p.tiles, err = web.OpenTiles(s.Map); err != nil {
			return p, err
		}
	}
	return p, p.bridges.open(s)
}

func (p *parts) close() {
	p.bridges.close()
	if p.tiles != nil {
		p.tiles.Close()
	}
}

// prepare shows the parts what n holds before it runs.
func (p *parts) prepare(n *node.Node) {
	p.bridges.crew = n
	if p.caltopo != nil {
		p.caltopo.Skip(agedFixes(n.Who(), n.Status().Date))
	}
}

// run connects the parts to n until ctx ends.
func (p *parts) run(ctx context.Context, n *node.Node) {
	var wg sync.WaitGroup
	if p.gps != nil {
		wg.Go(func() { feedFixes(ctx, p.gps, n) })
	}
	if p.tak != nil {
		wg.Go(func() { p.tak.Run(ctx, func() cot.Snapshot { return snapshot(n) }) })
	}
	if p.caltopo != nil {
		wg.Go(func() { p.caltopo.Run(ctx, func() []caltopo.Person { return agedFixes(n.Who(), n.Status().Date) }) })
	}
	wg.Wait()
}

func feedFixes(ctx context.Context, source *gps.Source, n *node.Node) {
	refused := false
	source.Run(ctx, func(r gps.Report) {
		if r.GPSTime {
			n.SetGPSTime(r.Time)
		}
		err := n.Report(r.Fix)
		if errors.Is(err, node.ErrInvalid) && !refused {
			slog.Warn("a GPS fix was refused", "err", err)
		}
		refused = err != nil
	})
}

// agedFixes ages each fix by the node's timer or by its date, whichever makes it older. The
// timer stands still while the machine sleeps, and counts a fix from the future as new.
func agedFixes(who []node.Person, now time.Time) (people []caltopo.Person) {
	for _, p := range who {
		person := caltopo.Person{ID: p.ID, Name: p.Guest.Label(p.Name)}
		if p.Fix != nil && p.FixAge != nil {
			person.Fix, person.FixAge = p.Fix, max(*p.FixAge, now.Sub(p.Fix.Time).Abs())
		}
		people = append(people, person)
	}
	return people
}
