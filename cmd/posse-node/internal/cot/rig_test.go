package cot

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/bridgetest"
	"github.com/posse-mesh/posse/internal/guesttest/taktest"
)

// rig is a running server with in-memory connections and a simulated clock.
type rig struct {
	*Server
	t         *testing.T
	host      bridgetest.Host
	pipes     *pipes
	crew      atomic.Pointer[Snapshot]
	snapshots atomic.Int64
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, pipes: &pipes{conns: make(chan net.Conn), closed: make(chan struct{})}}
		r.crew.Store(&Snapshot{})
		r.Server = newServer(r.pipes, func() Snapshot { r.snapshots.Add(1); return *r.crew.Load() })
		background(t, func(ctx context.Context) { r.Run(ctx, &r.host) })
		test(t, r)
	})
}

func (r *rig) dial(address string) net.Conn {
	ours, theirs := net.Pipe()
	r.pipes.conns <- remote{ours, &net.TCPAddr{IP: net.ParseIP(address), Port: 1}}
	synctest.Wait()
	return theirs
}

const (
	wifi      = "192.0.2.1"
	elsewhere = "192.0.2.2"
)

// join connects a client whose uid is "uid-" and its name, and sends its position.
func (r *rig) join(name string) *taktest.Client { return r.joinFrom(wifi, name) }

func (r *rig) joinFrom(address, name string) *taktest.Client {
	c := taktest.New(r.t, r.dial(address), "uid-"+name, name)
	c.Position(here.Lat, here.Lon)
	synctest.Wait()
	return c
}

// admit replaces the contacts. Each one's PersonID is its name.
func (r *rig) admit(names ...string) {
	var contacts []bridge.Contact
	for _, name := range names {
		contacts = append(contacts, bridge.Contact{Guest: guestNamed(name), PersonID: name})
	}
	r.host.SetContacts(contacts...)
}

func guestNamed(name string) bridge.Guest { return bridge.Guest{ID: "uid-" + name, Name: name} }

// set changes the crew's map, and waits for the next look.
func (r *rig) set(s Snapshot) {
	r.crew.Store(&s)
	wait(lookEvery)
}

// heard returns what the host hears because of do.
func (r *rig) heard(do func()) []bridge.Event {
	before := len(r.host.Events())
	do()
	synctest.Wait()
	return r.host.Events()[before:]
}

func wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func uids(c *taktest.Client) []string { return slices.Sorted(maps.Keys(c.Map())) }

// placed returns a person with a new fix.
func placed(id string) Person {
	p := Person{ID: id, Name: id, Fix: ann.Fix}
	p.Fix.Time = time.Now()
	return p
}

type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error   { p.once.Do(func() { close(p.closed) }); return nil }
func (p *pipes) Addr() net.Addr { return &net.TCPAddr{Port: 8087} }

type remote struct {
	net.Conn
	addr net.Addr
}

func (r remote) RemoteAddr() net.Addr { return r.addr }
