package node_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/node"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A whole node, in a new crew.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "posse")
	check(err)
	defer os.RemoveAll(dir)

	check(node.Init(dir, "Ana", ""))
	n, err := node.Open(node.Config{Dir: dir})
	check(err)
	defer n.Close()
	go func() { check(n.Run(ctx)) }()

	check(n.Fix(ctx, beacons.Fix{Position: beacons.Position{Lat: 46.55, Lon: 7.98}}))
	for _, p := range n.Who() {
		fmt.Println(p.Name, p.Fix.Lat, p.Fix.Lon)
	}
	// Output: Ana 46.55 7.98
}

// A second member joins by invite, and gets a text that was sent before it existed.
func ExampleNode_Follow() {
	ctx := context.Background()
	root, err := os.MkdirTemp("", "posse")
	check(err)
	defer os.RemoveAll(root)
	start := func(name, code string, peers ...string) *node.Node {
		dir := filepath.Join(root, name)
		check(node.Init(dir, name, code))
		n, err := node.Open(node.Config{Dir: dir, Peers: peers})
		check(err)
		go func() { check(n.Run(ctx)) }()
		return n
	}

	ana := start("Ana", "")
	defer ana.Close()
	_, err = ana.Send(ctx, "", "Meet at the bridge")
	check(err)

	invite, err := node.ReadInvite(filepath.Join(root, "Ana"))
	check(err)
	code, err := invite.Code()
	check(err)
	bo := start("Bo", code, ana.Status().Addrs...)
	defer bo.Close()

	for m, err := range bo.Follow(ctx, 0) {
		check(err)
		fmt.Printf("%s: %s\n", m.From, m.Text)
		break
	}
	// Output: Ana: Meet at the bridge
}

// A program that shows the present takes the channel, reads, and then waits.
func ExampleNode_Changed() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "posse")
	check(err)
	defer os.RemoveAll(dir)
	check(node.Init(dir, "Ana", ""))
	n, err := node.Open(node.Config{Dir: dir})
	check(err)
	defer n.Close()
	go func() { check(n.Run(ctx)) }()

	go func() { check(n.RaiseSOS(ctx, "", "twisted ankle")) }()
	for {
		changed := n.Changed()
		for _, p := range n.Who() {
			if p.SOS != nil {
				fmt.Printf("%s calls: %s\n", p.Name, p.SOS.Text)
				return
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
	// Output: Ana calls: twisted ankle
}
