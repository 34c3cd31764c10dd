package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

var settings = meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}

// noTS is the real ts that the model's 0 stands for. Its 2 has wrapped around.
const noTS beacons.TS = math.MaxUint32 - 1

// The model's names for a beacon, and for one on air.
type (
	beaconID = [2]int // source, ts
	packetID = [3]int // source, ts, hops
)

func idOf(b beacons.Beacon) beaconID { return beaconID{int(b.Source), int(b.TS - noTS)} }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// radio is a real flood, with the least of handlers.
type radio struct {
	flood *lora.Flood
	name  transport.PeerID
	now   time.Duration
	out   []transport.Frame
	in    []beacons.Beacon
}

func newRadio(number, maxHops int) *radio {
	r := &radio{name: transport.PeerID([]byte{0, 0, byte(number)}), out: []transport.Frame{{}}}
	r.flood = must(lora.NewFlood(lora.FloodConfig{MaxHops: maxHops, Rand: rand.New(rand.NewPCG(1, uint64(number)))}))
	r.flood.Tune(settings, 1)
	r.rest() // A flood learns its name from that empty hello.
	return r
}

func (r *radio) PeerUp(transport.PeerID) {}

func (r *radio) Pull(transport.Room) (f transport.Frame, ok bool) {
	if ok = len(r.out) > 0; ok {
		f, r.out = r.out[0], r.out[1:]
		f.From = r.name
	}
	return f, ok
}

func (r *radio) Receive(f transport.Frame) {
	if f.Brief {
		r.in = append(r.in, must(beacons.Parse(f.Data)))
	}
}

func (r *radio) announce(source int, ts beacons.TS) {
	b := beacons.Beacon{Source: beacons.Source(source), TS: ts, Fix: &beacons.Fix{Position: beacons.Position{Lat: 46, Lon: 8}, Time: ts.Time()}}
	r.out = append(r.out, transport.Frame{Data: b.Bytes(), Brief: true, Far: true, Priority: transport.Live})
}

// hear returns the beacons that the flood takes as new.
func (r *radio) hear(packets ...[]byte) []beacons.Beacon {
	r.in = nil
	for _, p := range packets {
		r.flood.Hear(r.now, p, r)
	}
	return r.in
}

// rest lets time pass until the flood has sent all that it means to.
func (r *radio) rest() (packets [][]byte) {
	for end := r.now + 10*time.Minute; r.now < end; {
		packet, wake := r.flood.Next(r.now, r)
		if r.now = min(wake, end); packet != nil {
			packets = append(packets, packet)
			r.flood.Sent(r.now)
		}
	}
	return packets
}

// translator turns the model's packets into real ones and back, using nothing
// but spare floods.
type translator struct {
	real  map[packetID][]byte
	model map[string][]packetID
}

// Spare floods have numbers and hop limits beyond any in the graphs.
const spare, spareHops = 100, 5

// packet returns a packet that holds one beacon, relayed a number of times.
func (t translator) packet(id packetID) []byte {
	if t.real[id] == nil {
		r := newRadio(spare+id[2], spareHops)
		if id[2] == 0 {
			r.announce(id[0], noTS+beacons.TS(id[1]))
		} else {
			r.hear(t.packet(packetID{id[0], id[1], id[2] - 1}))
		}
		t.real[id] = r.rest()[0]
	}
	return t.real[id]
}

// contents returns the beacons in a packet. One's hop count is the number of
// hop limits, from 1 up, that are too low for it to be relayed.
func (t translator) contents(packet []byte) []packetID {
	ids, ok := t.model[string(packet)]
	if ok {
		return ids
	}
	for _, b := range newRadio(spare, spareHops).hear(packet) {
		id := idOf(b)
		hops := 0
		for limit := 1; limit <= spareHops; limit++ {
			relay := newRadio(spare, limit)
			relay.hear(packet)
			passed := newRadio(spare+1, spareHops).hear(relay.rest()...)
			if !slices.ContainsFunc(passed, func(b beacons.Beacon) bool { return idOf(b) == id }) {
				hops++
			}
		}
		ids = append(ids, packetID{id[0], id[1], hops})
	}
	t.model[string(packet)] = ids
	return ids
}
