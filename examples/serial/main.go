// Serial syncs two nodes over a serial line. It runs both ends, with a line in
// memory between them.
//
// For a real line, run one end on each machine, and give start a function that
// opens the port, here with go.bug.st/serial:
//
//	func(context.Context) (io.ReadWriteCloser, error) {
//		return serial.Open("/dev/ttyUSB0", &serial.Mode{BaudRate: baud})
//	}
//
// It is called again after a failure, so the adapter can be unplugged and plugged in.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

const baud = 9600

var notes = mvds.Group{ID: mvds.GroupID{1}, Peers: []transport.PeerID{"hut", "valley"}}

func main() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	hutEnd, valleyEnd := net.Pipe()

	// The valley is not up yet. The hut keeps its messages until the valley has them.
	hut := start(ctx, "hut", "valley", func(context.Context) (io.ReadWriteCloser, error) { return hutEnd, nil })
	_, err := hut.Send(ctx, notes.ID, []byte("snow above 2,400 m"))
	check(err)

	valley := start(ctx, "valley", "hut", func(context.Context) (io.ReadWriteCloser, error) { return valleyEnd, nil })
	for record, err := range valley.Follow(ctx, 0) {
		check(err)
		fmt.Printf("the valley reads: %s\n", record.Body)
		break // Follow would wait for the next.
	}

	ids, err := valley.Send(ctx, notes.ID, []byte("the road is closed"))
	check(err)
	check(valley.Wait(ctx, ids[0], "hut"))
	fmt.Println("the valley knows that the hut has its answer")
	for record, err := range hut.Follow(ctx, 1) { // The hut's first record is its own.
		check(err)
		fmt.Printf("the hut reads: %s\n", record.Body)
		break
	}
}

// start runs the node at one end of the line.
func start(ctx context.Context, self, peer transport.PeerID, open func(context.Context) (io.ReadWriteCloser, error)) *mvds.Node {
	line := transport.Stream(transport.StreamConfig{Peer: peer, Open: open, Baud: baud})
	node, err := mvds.Open(mvds.Config{Self: self, Groups: []mvds.Group{notes}}, &mvds.MemoryStore{}, line)
	check(err)
	go func() { check(node.Run(ctx)) }()
	return node
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
