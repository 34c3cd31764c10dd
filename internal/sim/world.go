package sim

import (
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// world is a channel with its stations laid out.
type world struct {
	*channel.Channel
	clock   *channel.Clock
	members []*channel.Station
	places  []channel.Place
}

func (s Scenario) world() world {
	layout := channel.Layout{Places: []channel.Place{{X: 0}, {X: 1}, {X: 3}}, Links: channel.Graph(4, [2]int{0, 1}, [2]int{1, 3}, [2]int{3, 2})}
	if s.Terrain != Chain {
		if layout = channel.Field(s.Members, s.Seed); s.Terrain == Repeaters {
			layout = layout.WithRepeaters()
		}
	}
	clock := new(channel.Clock)
	ch := channel.New(clock, channel.Config{Radio: s.radio(), Links: layout.Links, Loss: s.Loss, Seed: s.Seed})
	for _, station := range ch.Stations()[s.Members:] {
		channel.NewRepeater(station)
	}
	return world{ch, clock, ch.Stations()[:s.Members], layout.Places}
}

func (w world) worstHour() (worst time.Duration) {
	for _, station := range w.members {
		worst = max(worst, station.WorstHour())
	}
	return worst
}
