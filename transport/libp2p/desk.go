package libp2p

import (
	"context"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
)

// A desk is a hub's end of the streams of one protocol, each of which begins with a greeting.
type desk struct {
	node *node
	// hours returns what ends when a crew is no longer served here.
	hours func(*crew) context.Context
	// serve is given each stream after its greeting, and never two at once for one member of one
	// crew. Its ctx ends and the stream is reset when the member opens another, or the hours end.
	// Returning discards what is still on its way.
	serve func(context.Context, *crew, network.Stream)
	life  context.Context

	mu      sync.Mutex
	visits  map[visitor]*visit
	serving sync.WaitGroup
}

// A visitor has one stream at a time.
type visitor struct {
	topic  string
	member peer.ID
}

type visit struct {
	end   context.CancelFunc
	ended chan struct{}
}

// offer opens the desk to the members of the node's crews. stop closes it, and waits for every serve.
func (d *desk) offer(id protocol.ID) (stop func()) {
	life, end := context.WithCancel(d.node.life)
	d.life, d.visits = life, map[visitor]*visit{}
	d.node.host.SetStreamHandler(id, d.handle)
	return sync.OnceFunc(func() {
		d.node.host.RemoveStreamHandler(id)
		d.mu.Lock()
		end()
		d.mu.Unlock()
		d.serving.Wait()
	})
}

func (d *desk) handle(s network.Stream) {
	conn := abruptStream{s}
	defer conn.Close()
	c := d.admit(s)
	if c == nil {
		return
	}
	ctx, end := context.WithCancel(d.life)
	defer end()
	defer context.AfterFunc(d.hours(c), end)()
	context.AfterFunc(ctx, func() { conn.Close() })

	who := visitor{c.String(), s.Conn().RemotePeer()}
	leave, open := d.enter(who, end)
	if !open {
		return
	}
	defer leave()
	if _, err := s.Write([]byte{welcome}); err == nil && s.SetDeadline(time.Time{}) == nil {
		d.node.noteMember(c, who.member)
		d.serve(ctx, c, s)
	}
}

// admit reads the greeting, and returns the crew that it admits the stream's peer to, or nil.
func (d *desk) admit(s network.Stream) *crew {
	if s.SetDeadline(time.Now().Add(d.node.timing.dial)) != nil {
		return nil
	}
	g, err := readGreeting(s)
	c := d.node.crews.find(g.topic)
	if err != nil || c == nil || d.hours(c).Err() != nil {
		return nil
	}
	if from := s.Conn().RemotePeer(); !g.pass.admits(c.gate.crew, from) {
		d.node.refuse(DropForeign, from)
		return nil
	}
	return c
}

// enter begins a visit once it has ended the visitor's last, unless the desk has closed.
func (d *desk) enter(who visitor, end context.CancelFunc) (leave func(), open bool) {
	d.mu.Lock()
	if d.life.Err() != nil {
		d.mu.Unlock()
		return nil, false
	}
	last, this := d.visits[who], &visit{end: end, ended: make(chan struct{})}
	d.visits[who] = this
	d.serving.Add(1)
	d.mu.Unlock()

	if last != nil {
		last.end()
		<-last.ended
	}
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.visits[who] == this {
			delete(d.visits, who)
		}
		close(this.ended)
		d.serving.Done()
	}, true
}

// An abruptStream's Close ends the reads and writes that are under way.
type abruptStream struct{ network.Stream }

func (s abruptStream) Close() error { return s.Reset() }
