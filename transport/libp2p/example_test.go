package libp2p_test

import (
	"context"
	"fmt"
	"log"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
)

// A greeter is the least of handlers. A real one is a protocol, such as mvds.
type greeter struct{ out, in chan transport.Frame }

func (g greeter) PeerUp(transport.PeerID)   {}
func (g greeter) Receive(f transport.Frame) { g.in <- f }

func (g greeter) Pull(transport.Room) (transport.Frame, bool) {
	f, ok := <-g.out // It is closed, so this does not wait.
	return f, ok
}

func newGreeter(name transport.PeerID) greeter {
	g := greeter{make(chan transport.Frame, 1), make(chan transport.Frame, 1)}
	g.out <- transport.Frame{From: name, Data: []byte("hello")}
	close(g.out)
	return g
}

func Example() {
	secret := [32]byte{1} // Use 32 random bytes.

	ana, err := libp2p.New(libp2p.Config{Secret: secret})
	if err != nil {
		log.Fatal(err)
	}
	defer ana.Close()
	ben, err := libp2p.New(libp2p.Config{Secret: secret, Peers: ana.Addrs()})
	if err != nil {
		log.Fatal(err)
	}
	defer ben.Close()

	ears := newGreeter("ben")
	go func() { _ = ana.Run(context.Background(), newGreeter("ana")) }()
	go func() { _ = ben.Run(context.Background(), ears) }()

	f := <-ears.in
	fmt.Printf("%s: %s\n", f.From, f.Data)
	// Output: ana: hello
}
