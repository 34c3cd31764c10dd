package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// floodState leaves out the model's maxRecv, which only records its own input.
type floodState struct {
	Clock         []int
	Air           []packetID
	Seen, Relayed [][]beaconID
	View          [][]int
}

// flaw takes one rule out of the real code, from outside.
type flaw int

const (
	flawless    flaw = iota
	noGuard          // the view forgets a source before each beacon
	noSeenTable      // the flood is made anew before each packet
	noHopLimit       // the limit is higher than the model's
)

// crew is a real flood and a real view for each of the model's nodes.
type crew struct {
	translator
	maxHops, beacons int
	flaw             flaw
	members          []*member
	air              []packetID
}

type member struct {
	*radio
	view    beacons.View
	ts      beacons.TS
	relayed []beaconID
}

func walkFlood(g graph[floodState], flaw flaw) (checked int, err error) {
	t := translator{map[packetID][]byte{}, map[string][]packetID{}}
	return g.walk(func() system[floodState] {
		c := &crew{translator: t, maxHops: g.MaxHops, beacons: g.Beacons, flaw: flaw}
		if flaw == noHopLimit {
			c.maxHops = spareHops
		}
		for n := range g.Nodes {
			c.members = append(c.members, &member{radio: newRadio(n, c.maxHops), ts: noTS})
		}
		return c
	})
}

func (c *crew) hear(n int, id packetID) []beacons.Beacon {
	if c.flaw == noSeenTable {
		c.members[n].radio = newRadio(n, c.maxHops)
	}
	return c.members[n].hear(c.packet(id))
}

// step lets a node send all that it will, since the model relays as it receives.
func (c *crew) step(e edge) error {
	source, m := e.args[0], c.members[e.args[0]-1]
	if e.action == "send" {
		m.ts = m.ts.Next(time.Time{})
		m.announce(source, m.ts)
	} else {
		for _, b := range c.hear(source-1, packetID(e.args[1:])) {
			if c.flaw == noGuard {
				m.view.Forget(b.Source)
			}
			m.view.Accept(b)
		}
	}
	for _, packet := range m.rest() {
		for _, p := range c.contents(packet) {
			if !slices.Contains(c.air, p) {
				c.air = append(c.air, p)
			}
			switch id := beaconID(p[:2]); {
			case p[0] == source && p[2] == 0: // A source may say its own beacon twice.
			case slices.Contains(m.relayed, id):
				return fmt.Errorf("node %d relays %v a second time", source, id)
			default:
				m.relayed = append(m.relayed, id)
			}
		}
	}
	return nil
}

func sameSet[T comparable](a, b []T) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(v T) bool { return !slices.Contains(b, v) })
}

func (c *crew) compare(want floodState) error {
	if !sameSet(want.Air, c.air) {
		return differs("air", want.Air, c.air)
	}
	for n, m := range c.members {
		view := make([]int, len(c.members))
		for b := range m.view.All() {
			view[b.Source-1] = idOf(b)[1]
		}
		switch clock := int(m.ts - noTS); {
		case clock != want.Clock[n]:
			return differs("clock", want.Clock[n], clock)
		case !slices.Equal(want.View[n], view):
			return differs("view", want.View[n], view)
		case !sameSet(want.Relayed[n], m.relayed):
			return differs("relayed", want.Relayed[n], m.relayed)
		}
	}
	return nil
}

// probe gives each flood every beacon there can be. It has seen those it drops.
func (c *crew) probe(want floodState) error {
	for n := range c.members {
		var seen []beaconID
		for source := 1; source <= len(c.members); source++ {
			for ts := 1; ts <= c.beacons; ts++ {
				if len(c.hear(n, packetID{source, ts, 0})) == 0 {
					seen = append(seen, beaconID{source, ts})
				}
			}
		}
		if !sameSet(want.Seen[n], seen) {
			return differs("seen", want.Seen[n], seen)
		}
	}
	return nil
}

func TestFloodGraphs(t *testing.T) {
	t.Parallel()
	for name, states := range map[string]int{"n2_s2_h1_b2": 49, "n3_s1_h1_b3": 259, "n3_s1_h2_b3": 156, "n3_s2_h2_b2": 961} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := load[floodState](t, "beacons_"+name)
			require.Len(t, g.States, states)
			checked, err := walkFlood(g, flawless)
			require.NoError(t, err)
			assert.Equal(t, len(g.Edges), checked)
			t.Log(checked, "transitions")
		})
	}
}

func TestFloodCheckHasTeeth(t *testing.T) {
	t.Parallel()
	g := load[floodState](t, "beacons_n3_s1_h1_b3")
	for flaw, want := range map[flaw]string{noGuard: "view differs", noSeenTable: "seen differs", noHopLimit: "air differs"} {
		_, err := walkFlood(g, flaw)
		assert.ErrorContains(t, err, want)
		t.Log(err)
	}
}
