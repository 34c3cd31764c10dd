//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The roll call of the simulator's field, in the field's time.
const (
	rollCallSize = 24
	rollCallSeed = 1
	answer       = "OK"
	beaconEvery  = time.Minute
	warmUp       = 10 * time.Minute
	answerWithin = 2 * time.Minute
	watchFor     = time.Hour
	lookEvery    = 30 * time.Second
	// window is the span over which freshness is averaged.
	window         = 5 * time.Minute
	looksPerWindow = int(window / lookEvery)
)

// BenchmarkRollCall has each member of a crew of real processes answer "OK", and
// watches the map for an hour. Times are the field's, and pass as much faster as
// [fastLoRa] shortens a full packet: an hour takes under three minutes.
//
//	quiet-fresh-%  freshness in the window before the call
//	worst-fresh-%  freshness in the worst window after it
//	held-%         the share of (answer, other member) held at the end
//	spread-min     until all hold all, if they ever do
func BenchmarkRollCall(b *testing.B) {
	old, now := released(b), current(b)
	b.Run("released", func(b *testing.B) { rollCall(b, old) })
	b.Run("half", func(b *testing.B) { rollCall(b, old, now) })
	b.Run("current", func(b *testing.B) { rollCall(b, now) })
}

// rollCall runs once, whatever b.N is. Members take the programs in turn.
func rollCall(b *testing.B, programs ...program) {
	c := newFieldCrew(b, programs)
	c.introduce(b)
	c.deploy(b)
	time.Sleep(c.scaled(warmUp - window))
	quiet := c.watch(time.Now(), window)

	called := time.Now()
	for i, turn := range rand.New(rand.NewPCG(rollCallSeed, 0)).Perm(rollCallSize) {
		c.sleepUntil(called, answerWithin*time.Duration(i)/rollCallSize)
		c.members[turn].postText(answer)
	}
	looks := c.watch(called, watchFor)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*freshness(quiet), "quiet-fresh-%")
	b.ReportMetric(100*worstFreshness(looks), "worst-fresh-%")
	b.ReportMetric(100*looks[len(looks)-1].held, "held-%")
	if i := slices.IndexFunc(looks, func(l look) bool { return l.held == 1 }); i >= 0 {
		b.ReportMetric(looks[i].at.Minutes(), "spread-min")
	}
	var course []string
	for w := range slices.Chunk(looks, looksPerWindow) {
		course = append(course, fmt.Sprintf("%.0f/%.0f", 100*freshness(w), 100*w[len(w)-1].held))
	}
	b.Log("fresh/held % by window:", course)
}

// fieldCrew is a crew on the simulator's field.
type fieldCrew struct {
	members []*member
	speedUp float64
}

func newFieldCrew(b *testing.B, programs []program) fieldCrew {
	fast, err := meshcore.ParseSettings(fastLoRa)
	require.NoError(b, err)
	members := []*member{programs[0].newMember(b, "m0")}
	for i := 1; i < rollCallSize; i++ {
		members = append(members, members[0].inviteOn(programs[i%len(programs)], fmt.Sprint("m", i)))
	}
	return fieldCrew{members, float64(channel.FieldRadio.Airtime(meshcore.MaxPacket)) / float64(fast.Airtime(meshcore.MaxPacket))}
}

// scaled turns the field's time into ours.
func (c fieldCrew) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) / c.speedUp)
}

func (c fieldCrew) sleepUntil(start time.Time, d time.Duration) {
	time.Sleep(time.Until(start.Add(c.scaled(d))))
}

// introduce has the members meet over IP, since strangers on the air are a load
// of their own. No command shows who holds a profile, so each waits for a later
// text to be delivered.
func (c fieldCrew) introduce(b *testing.B) {
	c.members[0].run()
	first := c.members[0].addr()
	for _, m := range c.members[1:] {
		m.run("--peer", first)
	}
	all := func(holds func(*member) bool) func() bool {
		return func() bool { return !slices.ContainsFunc(c.members, func(m *member) bool { return !holds(m) }) }
	}
	until(b, "all know all", all(func(m *member) bool { return len(m.getPeople()) == rollCallSize }))
	for _, m := range c.members {
		m.postText("Hello")
	}
	until(b, "all know that all hold all", all(func(m *member) bool {
		texts := m.getMessages()
		return len(texts) == rollCallSize && !slices.ContainsFunc(texts, func(msg message) bool { return !msg.Delivered })
	}))
	for _, m := range c.members {
		m.stop()
	}
}

// deploy starts the members on radios alone, each with a receiver that gives a
// fix every second.
func (c fieldCrew) deploy(b *testing.B) {
	const rangeDeg = 0.045 // 5 km
	field := channel.Field(rollCallSize, rollCallSeed)
	sky := newAir(b, air.Config{Loss: channel.FieldLoss, Seed: rollCallSeed}, c.members...)
	for i, m := range c.members {
		for j, other := range c.members {
			sky.SetHeard(m.radio.Station, other.radio.Station, field.Links.Decodes(i, j))
		}
	}
	start := time.Now()
	for i, m := range c.members {
		c.sleepUntil(start, beaconEvery*time.Duration(i)/rollCallSize)
		at := beacons.Position{Lat: bridge.Lat + rangeDeg*field.Places[i].Y, Lon: bridge.Lon + rangeDeg*field.Places[i].X}
		m.run("--gps", latLon(at), "--interval", c.scaled(beaconEvery).String())
	}
}

// look is the crew at one moment. Its shares are of (member, other member).
type look struct {
	at          time.Duration
	fresh, held float64
}

// watch looks at the crew from now until d after start.
func (c fieldCrew) watch(start time.Time, d time.Duration) (looks []look) {
	for tick := time.Tick(c.scaled(lookEvery)); time.Since(start) < c.scaled(d); <-tick {
		fresh, held := c.shares()
		looks = append(looks, look{time.Duration(float64(time.Since(start)) * c.speedUp), fresh, held})
	}
	return looks
}

func (c fieldCrew) shares() (fresh, held float64) {
	const pairs = rollCallSize * (rollCallSize - 1)
	for _, m := range c.members {
		for _, p := range m.getPeople() {
			if p.Name != m.name && time.Since(p.FixTime) <= c.scaled(channel.FieldWindow.FreshFor) {
				fresh++
			}
		}
		for _, msg := range m.getMessages() {
			if msg.From != m.name && msg.Text == answer {
				held++
			}
		}
	}
	return fresh / pairs, held / pairs
}

func freshness(looks []look) (mean float64) {
	for _, l := range looks {
		mean += l.fresh / float64(len(looks))
	}
	return mean
}

// worstFreshness is the least mean of any window.
func worstFreshness(looks []look) float64 {
	worst := 1.0
	for i := 0; i+looksPerWindow <= len(looks); i++ {
		worst = min(worst, freshness(looks[i:i+looksPerWindow]))
	}
	return worst
}
