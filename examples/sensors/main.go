// Sensors keeps the latest readings of some sensors in step with a base, over a
// link that loses frames, in stores that stay bounded.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

var weather = mvds.GroupID{1}

// judge makes a reading, "#COUNT SENSOR VALUE", a version of its sensor's key. Every node then
// keeps only the newest. A timestamp is in whole seconds, so the sensor counts its readings.
func judge(m mvds.Message) (mvds.Verdict, error) {
	var count uint64
	var sensor string
	if _, err := fmt.Sscanf(string(m.Body), "#%d %s", &count, &sensor); err != nil {
		return mvds.Verdict{}, fmt.Errorf("%q is not a reading: %w", m.Body, err)
	}
	return mvds.Verdict{Key: sensor, Version: count}, nil
}

func main() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	network := transport.NewNetwork(transport.NetworkConfig{MaxFrame: 64, Loss: 0.3})
	start := func(name transport.PeerID, store mvds.Store, peers ...transport.PeerID) *mvds.Node {
		cfg := mvds.Config{Self: name, Groups: []mvds.Group{{ID: weather, Peers: peers}}, Policy: judge, Retry: 20 * time.Millisecond}
		node, err := mvds.Open(cfg, store, network.Join(name))
		check(err)
		go func() { check(node.Run(ctx)) }()
		return node
	}
	readings := &mvds.MemoryStore{} // Package sqlite has one that lasts.
	base := start("base", readings)

	// Sensors are added while the base runs.
	ridge, river := start("ridge", &mvds.MemoryStore{}, "base"), start("river", &mvds.MemoryStore{}, "base")
	check(base.AddPeer(weather, "ridge"))
	check(base.AddPeer(weather, "river"))

	report := func(sensor *mvds.Node, reading string) {
		ids, err := sensor.Send(ctx, weather, []byte(reading))
		check(err)
		check(sensor.Wait(ctx, ids[0], "base"))
	}
	report(river, "#1 river 1.2 m")
	report(ridge, "#1 ridge -3 °C")
	time.Sleep(time.Second) // Pruning goes by timestamps.
	cutoff := time.Now()
	report(ridge, "#2 ridge -5 °C")
	show("the base has", readings)

	// The river has gone quiet. Its last reading goes, and no peer brings it back.
	check(base.Prune(ctx, weather, cutoff))
	show("after pruning", readings)
}

func show(when string, store mvds.Store) {
	for record, err := range store.Scan(0) {
		check(err)
		fmt.Printf("%s: %s\n", when, record.Body)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
