package meshtastictest

import (
	"io"
	"net"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

// rateLimits are the firmware's least times between a client's packets on each port.
var rateLimits = map[wire.Port]time.Duration{
	wire.TextPort:     2 * time.Second,
	wire.PositionPort: 10 * time.Second, wire.WaypointPort: 10 * time.Second,
	wire.AlertPort: 10 * time.Second, wire.TelemetryPort: 10 * time.Second,
}

const (
	// maxBacklog is how many packets wait for a client, as in the firmware. Later ones are dropped.
	maxBacklog = 32
	// maxUnread is how many frames a client may leave unread. Later ones are dropped.
	maxUnread = 1024
)

// Radio is a radio for a bridge. A new client takes the place of the old.
type Radio struct {
	station
	client   *client
	backlog  []wire.Packet
	lastSent map[wire.Port]time.Time
	dropped  int
}

type client struct {
	stream io.Closer
	frames chan []byte
	ready  bool // It has had its handshake.
}

func (c *client) say(m wire.FromRadio) {
	select {
	case c.frames <- wire.Frame(m):
	default:
	}
}

// Radio adds a radio that has scanned the link.
func (m *Mesh) Radio(link string) *Radio {
	r := &Radio{lastSent: map[wire.Port]time.Time{}}
	m.join(&r.station, link, r.forward)
	return r
}

// Dropped returns how many of its clients' packets broke a rate limit.
func (r *Radio) Dropped() int {
	r.mesh.mu.Lock()
	defer r.mesh.mu.Unlock()
	return r.dropped
}

// Listen serves clients on loopback until the test ends, and returns the address as tcp://HOST:PORT.
func (r *Radio) Listen() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(r.mesh.t, err)
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			defer conn.Close()
			serving.Go(func() { r.Serve(conn) })
		}
	})
	r.mesh.t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return "tcp://" + listener.Addr().String()
}

// Serve serves one client, until its stream ends.
func (r *Radio) Serve(stream io.ReadWriteCloser) {
	c := &client{stream: stream, frames: make(chan []byte, maxUnread)}
	go func() {
		for frame := range c.frames {
			_, _ = stream.Write(frame) // The reader sees the failure too.
		}
	}()
	r.mesh.mu.Lock()
	if r.client != nil {
		r.client.stream.Close()
	}
	r.client = c
	r.mesh.mu.Unlock()

	for frames, open := wire.NewReader(stream), true; open; {
		body, err := frames.Next()
		m, _ := wire.Unmarshal[wire.ToRadio](body) // A malformed one asks for nothing.
		r.mesh.mu.Lock()
		if open = err == nil && !m.Disconnect; open {
			r.obey(c, m)
		} else {
			c.ready = false
		}
		r.mesh.mu.Unlock()
	}
	stream.Close()
	close(c.frames)
}

func (r *Radio) obey(c *client, m wire.ToRadio) {
	switch {
	case m.WantConfigID != 0:
		r.handshake(c, m.WantConfigID)
	case m.Heartbeat != nil:
		c.say(wire.FromRadio{QueueStatus: &wire.QueueStatus{}})
	case m.Packet != nil && m.Packet.Decoded != nil:
		c.say(wire.FromRadio{QueueStatus: &wire.QueueStatus{MeshPacketID: m.Packet.ID}})
		r.send(*m.Packet)
	}
}

func (r *Radio) handshake(c *client, nonce uint32) {
	c.say(wire.FromRadio{MyInfo: &wire.MyInfo{MyNodeNum: r.num}})
	role := wire.Primary
	for i, settings := range r.channels {
		c.say(wire.FromRadio{Channel: &wire.Channel{Index: uint32(i), Settings: settings, Role: role}})
		role = wire.Secondary
	}
	c.say(wire.FromRadio{Config: &wire.Config{LoRa: &r.lora}})
	c.say(wire.FromRadio{ConfigCompleteID: nonce})
	for _, p := range r.backlog {
		c.say(wire.FromRadio{Packet: &p})
	}
	c.ready, r.backlog = true, nil
}

func (r *Radio) send(p wire.Packet) {
	port := p.Decoded.PortNum
	if time.Since(r.lastSent[port]) < rateLimits[port] {
		if r.dropped++; port == wire.TextPort {
			r.forward(routing(r.num, p, wire.RateLimited))
		}
		return
	}
	r.lastSent[port] = time.Now()
	if !r.transmit(p) && p.WantAck && p.To != wire.Broadcast {
		r.forward(routing(r.num, p, wire.Unconfirmed))
	}
}

func (r *Radio) forward(p wire.Packet) {
	if r.client != nil && r.client.ready {
		r.client.say(wire.FromRadio{Packet: &p})
	} else if len(r.backlog) < maxBacklog {
		r.backlog = append(r.backlog, p)
	}
}
