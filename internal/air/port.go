package air

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"time"
)

// clientPatience is how long a client may leave a radio's output unread.
const clientPatience = 5 * time.Second

// port is a station that a host can connect to.
type port struct {
	*Station
	listener net.Listener
	client   net.Conn // guarded by the air's lock
}

// listen puts the station up, and serves one client at a time on a free loopback port.
func (p *port) listen(serve func(*bufio.Reader)) (err error) {
	if p.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return fmt.Errorf("air: radio %s: %w", p.name, err)
	}
	a := p.air
	a.add(p.Station)
	a.running.Go(func() {
		<-a.ctx.Done()
		p.listener.Close()
	})
	a.running.Go(func() {
		for {
			client, err := p.listener.Accept()
			if err != nil {
				return
			}
			a.mu.Lock()
			p.client = client
			a.mu.Unlock()
			unwatch := context.AfterFunc(a.ctx, func() { client.Close() })
			serve(bufio.NewReader(client))
			unwatch()
			client.Close()
		}
	})
	return nil
}

// write sends bytes to the client, if there is one.
func (p *port) write(out []byte) {
	p.air.mu.Lock()
	client := p.client
	p.air.mu.Unlock()
	if client == nil || out == nil {
		return
	}
	_ = client.SetWriteDeadline(time.Now().Add(clientPatience)) // If it fails, so does Write.
	if _, err := client.Write(out); err != nil {
		client.Close()
	}
}
