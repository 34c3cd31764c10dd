// Payload runs two members of a crew on a link of their own, with no libp2p. A gauge
// sends its readings as typed payloads, which stay out of the crew's chat.
//
// The link here is in memory, and loses one frame in five. For a real one, give start
// a transport.Stream or a transport.Datagrams. The node seals what it sends on it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport"
)

const levelType = "example/river-level"

type level struct {
	Place  string
	Metres float64
}

func main() {
	ctx := context.Background()
	root, err := os.MkdirTemp("", "posse")
	check(err)
	defer os.RemoveAll(root)
	network := transport.NewNetwork(transport.NetworkConfig{Loss: 0.2})

	// The gauge founds the crew. Its reading is on its disk before anyone can hear it.
	gaugeDir := filepath.Join(root, "gauge")
	check(node.Init(gaugeDir, "Gauge", ""))
	gauge := start(ctx, gaugeDir, network.Join("upstream"))
	defer gauge.Close()
	data, err := json.Marshal(level{Place: "the ford", Metres: 1.4})
	check(err)
	_, err = gauge.SendPayload(ctx, "", levelType, data) // In place of "", a name seals it to one member.
	check(err)

	// The base joins by invite.
	invite, err := node.ReadInvite(gaugeDir)
	check(err)
	code, err := invite.Code()
	check(err)
	baseDir := filepath.Join(root, "base")
	check(node.Init(baseDir, "Base", code))
	base := start(ctx, baseDir, network.Join("downstream"))
	defer base.Close()

	// A real program would save each p.Cursor, and start from that in place of 0.
	for p, err := range base.FollowPayloads(ctx, levelType, 0) {
		check(err)
		var l level
		check(json.Unmarshal(p.Data, &l))
		fmt.Printf("%s: the river is %.1f m deep at %s\n", p.From, l.Metres, l.Place)
		break // FollowPayloads would wait for the next.
	}

	texts, err := base.Latest(10)
	check(err)
	fmt.Println("texts in the chat:", len(texts))
}

// start runs the member in a directory, with one link and no other.
func start(ctx context.Context, dir string, link transport.Transport) *node.Node {
	n, err := node.Open(node.Config{Dir: dir, NoIP: true, Links: []transport.Transport{link}})
	check(err)
	go func() { check(n.Run(ctx)) }()
	return n
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
