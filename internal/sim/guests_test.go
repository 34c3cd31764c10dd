package sim

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
)

var guestSeeds = flag.Uint64("guest-seeds", 2, "how many fields to try guests on")

// guestTrial is what two hours of guests did to a crew of 12 on the field.
type guestTrial struct {
	freshness float64       // of the members
	text, sos time.Duration // for the first bridge's own to reach all
	guests    int           // on the map of a member who does not bridge
	texts     int           // that it reads
	stored    int           // bytes
}

// withGuests has some members bridge, and gives them all the events of each second.
func withGuests(t *testing.T, seed uint64, bridges int, events func(second int) []bridge.Event) (trial guestTrial) {
	const end = warmUp + 2*time.Hour
	p := fieldWorld(smallCrew, seed, channel.FieldLoss).posse(0)
	tally := channel.NewTally(p.clock, smallCrew, channel.Window{Start: warmUp, End: end, FreshFor: 5 * time.Minute})
	p.score(tally)
	for i, h := range p.hosts {
		score := h.Crew.OnFix
		h.Crew.OnFix = func(id string, fix beacons.Fix) {
			if !strings.Contains(id, "-") {
				score(id, fix)
			}
		}
		if i < bridges {
			h.Crew.Bridges, h.Crew.OnDelivery = []bridge.Medium{{Network: bridge.Meshtastic}}, func(crew.Delivery) {}
		}
	}
	require.NoError(t, p.startAcquainted())
	for at := warmUp; at < end; at += time.Second {
		p.clock.After(at, func() {
			for _, e := range events(int((at - warmUp) / time.Second)) {
				for _, h := range p.hosts[:bridges] {
					h.Do(func() { h.Member.HearGuest(bridge.Meshtastic, e) })
				}
			}
		})
	}
	first, last := p.hosts[0], p.hosts[smallCrew-1]
	reachesAll := func(post func() mvds.ID) time.Duration {
		var id mvds.ID
		first.Do(func() { id = post() })
		took, _ := p.await(20*time.Minute, func() bool {
			return !slices.ContainsFunc(p.hosts, func(h *host.Host) bool { return !h.Member.Holds(id) })
		})
		return took
	}
	p.clock.RunUntil(warmUp + time.Hour)
	trial.text = reachesAll(func() mvds.ID { id, _ := first.Member.Send("", twentyBytes(0)); return id })
	first.Do(func() { require.NoError(t, first.Member.RaiseSOS(0, "")) })
	p.clock.RunUntil(p.clock.Now() + time.Second)
	trial.sos = time.Second + reachesAll(func() mvds.ID { return first.Member.People()[0].SOS.ID })
	p.clock.RunUntil(end)

	trial.freshness, trial.guests = tally.Score().Freshness, len(last.Member.People())-smallCrew
	for r, err := range last.Store.Scan(0) {
		require.NoError(t, err)
		if text, ok := last.Member.Text(r); ok && text.Guest != "" {
			trial.texts++
		}
		trial.stored += len(r.Body)
	}
	t.Logf("%+v", trial)
	return trial
}

func guestAt(n, second int) bridge.Event {
	return bridge.Event{
		From: bridge.Guest{ID: fmt.Sprint(n), Name: fmt.Sprint("Guest ", n)}, OnChannel: true, Key: fmt.Sprint(second),
		Fix: &beacons.Fix{Position: wander(channel.Place{X: float64(second%7) / 3}, float64(second))},
	}
}

// Each reports every five minutes and writes twice, and all three bridges hear all of that.
func TestTwentyGuestsOnThreeBridges(t *testing.T) {
	t.Parallel()
	for seed := range *guestSeeds {
		trial := withGuests(t, seed+1, 3, func(second int) (all []bridge.Event) {
			if second%15 == 0 {
				all = append(all, guestAt(second/15%20, second))
			}
			if n := second / 150; second%150 == 7 && n < 40 {
				all = append(all, bridge.Event{From: guestAt(n%20, 0).From, OnChannel: true, Key: fmt.Sprint(second), Text: twentyBytes(second)})
			}
			return all
		})
		assert.Equal(t, 20, trial.guests)
		assert.Greater(t, trial.texts, 25) // On a field where the first bridge is hard to hear, the others repeat it, and texts wait.
		assert.Greater(t, trial.freshness, 0.85)
	}
}

// Someone with the channel's key sends a position and a full text each second, under 300 names in turn.
func TestAFloodOnTheGuestsChannelIsBounded(t *testing.T) {
	t.Parallel()
	for seed := range *guestSeeds {
		trial := withGuests(t, seed+1, 2, func(second int) []bridge.Event {
			e := guestAt(second%300, second)
			e.Text = strings.Repeat("x", 200)
			return []bridge.Event{e}
		})
		assert.Greater(t, trial.freshness, 0.95)
		assert.Less(t, trial.sos, 2*time.Minute)
		assert.Less(t, trial.text, 10*time.Minute)
		assert.Less(t, trial.stored, 25_000)
	}
}
