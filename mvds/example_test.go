package mvds_test

import (
	"context"
	"fmt"
	"log"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
)

// pipe makes a transport out of two channels that lead to one peer. A socket
// or a serial line would do as well.
func pipe(peer transport.PeerID, out chan<- []byte, in <-chan []byte) transport.Transport {
	return transport.Datagrams(transport.Carrier{
		MaxFrame: 1200,
		Send: func(_ context.Context, _ transport.PeerID, data []byte) error {
			select {
			case out <- data:
			default: // A carrier may lose things.
			}
			return nil
		},
		Receive: func(ctx context.Context) (transport.PeerID, []byte, error) {
			select {
			case data := <-in:
				return peer, data, nil
			case <-ctx.Done():
				return "", nil, ctx.Err()
			}
		},
	})
}

// Two nodes keep a group in step over a transport of our own.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	notes := mvds.Group{ID: mvds.GroupID{1}, Peers: []transport.PeerID{"ana", "ben"}}
	run := func(name transport.PeerID, link transport.Transport) *mvds.Node {
		node, err := mvds.Open(mvds.Config{Self: name, Groups: []mvds.Group{notes}}, &mvds.MemoryStore{}, link)
		if err != nil {
			log.Fatal(err)
		}
		go func() { _ = node.Run(ctx) }()
		return node
	}
	toAna, toBen := make(chan []byte, 16), make(chan []byte, 16)

	// Ben is not up yet. Ana keeps the message until he has it.
	ana := run("ana", pipe("ben", toBen, toAna))
	if _, err := ana.Send(ctx, notes.ID, []byte("water at the second hut")); err != nil {
		log.Fatal(err)
	}

	ben := run("ben", pipe("ana", toAna, toBen))
	for record, err := range ben.Follow(ctx, 0) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s\n", record.Body)
		break // Follow would wait for the next.
	}
	// Output: water at the second hut
}

// The libp2p transport lets in only those who have its secret, so the group can
// be open to whoever is heard.
func Example_libp2p() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	notes := mvds.Group{ID: mvds.GroupID{1}, Open: true}
	network := libp2p.Config{Secret: [32]byte{1}} // Use 32 random bytes.
	run := func(name transport.PeerID) *mvds.Node {
		link, err := libp2p.New(network)
		if err != nil {
			log.Fatal(err)
		}
		network.Peers = link.Addrs() // for the next node to dial
		node, err := mvds.Open(mvds.Config{Self: name, Groups: []mvds.Group{notes}}, &mvds.MemoryStore{}, link)
		if err != nil {
			log.Fatal(err)
		}
		go func() { _ = node.Run(ctx) }()
		return node
	}
	ana, ben := run("ana"), run("ben")

	if _, err := ana.Send(ctx, notes.ID, []byte("the bridge is out")); err != nil {
		log.Fatal(err)
	}
	for record, err := range ben.Follow(ctx, 0) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s\n", record.Body)
		break
	}
	// Output: the bridge is out
}
