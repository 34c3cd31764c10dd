package rival

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// protocol starts a rival beaconing on the members' stations.
type protocol func(*channel.Channel, []*channel.Station, Beacons)

func meshtastic(ch *channel.Channel, members []*channel.Station, b Beacons) {
	NewMeshtastic(ch, members).Beacon(b)
}

var rivals = map[string]protocol{"meshtastic": meshtastic, "flood": Flood}

func newChannel(links channel.Links, loss float64, seed uint64) *channel.Channel {
	return channel.New(new(channel.Clock), channel.Config{Radio: channel.FieldRadio, Links: links, Loss: loss, Seed: seed})
}

func field(members int, seed uint64) *channel.Channel {
	return newChannel(channel.Field(members, seed).Links, channel.FieldLoss, seed)
}

func chain(stations int) channel.Links {
	var edges [][2]int
	for i := 1; i < stations; i++ {
		edges = append(edges, [2]int{i - 1, i})
	}
	return channel.Graph(stations, edges...)
}

// score runs a rival through the field's window.
func score(p protocol, ch *channel.Channel, members []*channel.Station, interval time.Duration) channel.Score {
	tally := channel.NewTally(ch.Clock(), len(members), channel.FieldWindow)
	p(ch, members, Beacons{Interval: interval, FreshFor: channel.FieldWindow.FreshFor, Made: tally.Made, Delivered: tally.Delivered})
	ch.Clock().RunUntil(channel.FieldWindow.Stop)
	return tally.Score()
}

func TestSeedDecidesTheRun(t *testing.T) {
	t.Parallel()
	for name, p := range rivals {
		run := func(seed uint64) channel.Score {
			ch := field(6, seed)
			return score(p, ch, ch.Stations(), time.Minute)
		}
		first := run(1)
		assert.Equal(t, first, run(1), name)
		assert.NotEqual(t, first, run(2), name)
		assert.InDelta(t, 6*60, first.Beacons, 6, name)
	}
}

func TestBeaconsTravelFourTransmissions(t *testing.T) {
	t.Parallel()
	for name, p := range rivals {
		ch := newChannel(chain(6), 0, 1)
		heardFirst := map[int]bool{}
		p(ch, ch.Stations(), Beacons{
			Interval: 5 * time.Minute,
			FreshFor: 5 * time.Minute,
			Made:     func(int, time.Duration) {},
			Delivered: func(observer, source int, _ time.Duration) {
				if source == 0 {
					heardFirst[observer] = true
				}
			},
		})
		ch.Clock().RunUntil(time.Hour)
		assert.Equal(t, map[int]bool{1: true, 2: true, 3: true, 4: true}, heardFirst, name)
	}
}

func TestOverloadKeepsToTheDutyCycle(t *testing.T) {
	t.Parallel()
	for name, p := range rivals {
		ch := field(3, 1)
		score(p, ch, ch.Stations(), 5*time.Second)
		for _, s := range ch.Stations() {
			assert.LessOrEqual(t, s.WorstHour(), 360*time.Second, name)
			assert.Greater(t, s.WorstHour(), 355*time.Second, name)
		}
	}
}

func TestStockRepeaterCarriesTheFlood(t *testing.T) {
	t.Parallel()
	ch := newChannel(chain(4), 0, 1)
	s := ch.Stations()
	channel.NewRepeater(s[2])
	assert.Greater(t, score(Flood, ch, []*channel.Station{s[0], s[1], s[3]}, time.Minute).Reach, 0.9)
}

func TestFloodBeaconIs37Bytes(t *testing.T) {
	t.Parallel()
	ch := newChannel(chain(2), 0, 1)
	sizes := map[int]bool{}
	ch.Stations()[1].OnReceive = func(data []byte, _ float64) { sizes[len(data)] = true }
	score(Flood, ch, ch.Stations()[:1], time.Hour)
	assert.Equal(t, map[int]bool{37: true}, sizes)
}
