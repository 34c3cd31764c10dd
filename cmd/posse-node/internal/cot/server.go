package cot

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/ctxtime"
)

// maxScreens is for how many guests we remember what they were shown. Past it, the one who connected longest ago goes.
const maxScreens = 2 * maxClients

// Server is a [bridge.Bridge] to the TAK apps that connect to it over plain TCP.
//
// Nothing is encrypted or authenticated: a client is whoever its uid says. So
// the server never sends one client's uid to another.
type Server struct {
	listener net.Listener
	snapshot func() Snapshot
	clients  clients
	screens  *lru.Cache[string, *screen] // by the guest's uid
	err      atomic.Pointer[error]       // of the last accept
}

var _ bridge.Bridge = (*Server)(nil)

// Listen binds to HOST:PORT. While the server runs and an admitted client is connected, it calls snapshot every second.
func Listen(addr string, snapshot func() Snapshot) (*Server, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("TAK server: %w", err)
	}
	return newServer(listener, snapshot), nil
}

func newServer(listener net.Listener, snapshot func() Snapshot) *Server {
	screens, _ := lru.New[string, *screen](maxScreens) // the size is positive
	return &Server{listener: listener, snapshot: snapshot, screens: screens}
}

// Addr returns the address that the server is bound to.
func (s *Server) Addr() net.Addr { return s.listener.Addr() }

// Close frees the address, and ends Run. It may be called more than once.
func (s *Server) Close() error {
	if err := s.listener.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// Medium implements [bridge.Bridge].
func (s *Server) Medium() bridge.Medium { return bridge.Medium{Network: bridge.TAK} }

// Status implements [bridge.Bridge].
func (s *Server) Status() (status bridge.Status) {
	if err := s.err.Load(); err != nil {
		status.Err = *err
	}
	if addr, ok := s.Addr().(*net.TCPAddr); ok && addr.IP.IsLoopback() {
		status.Warnings = []string{fmt.Sprintf("The TAK server listens only on %s, where no phone can reach it.", addr)}
	}
	status.Warnings = append(status.Warnings, s.clients.warnings()...)
	return status
}

// Run serves until ctx ends or the server is closed. It then closes the server and every connection.
func (s *Server) Run(ctx context.Context, h bridge.Host) {
	ctx, end := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer end()
	wg.Go(func() { <-ctx.Done(); s.Close() })
	wg.Go(func() {
		for ctxtime.Sleep(ctx, lookEvery) {
			s.look()
		}
	})
	for {
		conn, err := s.listener.Accept()
		s.err.Store(&err)
		if err == nil {
			s.serve(ctx, h, conn, &wg)
		} else if errors.Is(err, net.ErrClosed) || !ctxtime.Sleep(ctx, retryDelay) {
			return
		}
	}
}

// serve starts a connection's reader and writer. Either ends the other.
func (s *Server) serve(ctx context.Context, h bridge.Host, conn net.Conn, wg *sync.WaitGroup) {
	ctx, end := context.WithCancel(ctx)
	address, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	c := &client{server: s, host: h, conn: conn, address: address, end: end,
		ended: make(chan struct{}), queue: make(chan *outgoing, maxQueued), views: make(chan view, 1)}
	s.clients.add(c)
	wg.Go(func() {
		var both sync.WaitGroup
		both.Go(func() { defer end(); c.read(ctx) })
		both.Go(func() { defer end(); c.write(ctx) })
		<-ctx.Done()
		conn.Close()
		both.Wait()
		s.clients.remove(c)
		close(c.ended)
	})
}

// look gives each guest's writer its view of one snapshot.
func (s *Server) look() {
	guests := s.clients.guests()
	var events []event
	if slices.ContainsFunc(guests, guest.admitted) {
		events = s.snapshot().events(true)
		// A guest who has just come onto the map has a PersonID by now, and is not shown to itself.
		guests = s.clients.guests()
	}
	for _, g := range guests {
		if g.admitted() {
			g.show(view{guestID: g.ID, personID: g.PersonID, events: events})
		} else {
			g.show(view{})
		}
	}
}

func (s *Server) screenOf(uid string) *screen {
	known, ok := s.screens.Get(uid)
	if !ok {
		known = newScreen()
		s.screens.Add(uid, known)
	}
	return known
}
