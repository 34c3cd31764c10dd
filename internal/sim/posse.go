package sim

import (
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// rangeM is one radio range on the ground. It matters only to how well positions
// pack into bundles, and a long range packs worse.
const rangeM = 5000

// posse is a crew of real members on a world's stations.
type posse struct {
	world
	hosts   []*host.Host
	beacons *int // how many they have sent
	// followed has the messages whose holders are noted.
	followed map[mvds.ID]*message
}

func (w world) posse(interval time.Duration) posse {
	p := posse{w, host.Crew(w.clock, len(w.members), w.Seed()), new(int), map[mvds.ID]*message{}}
	for i, h := range p.hosts {
		h.Crew.Interval, h.NeverCrashes = interval, true
		h.Radio, h.Modem = w.Radio(), channel.NewModem(w.members[i])
		w.members[i].OnReceive = func(packet []byte, _ float64) { h.Hear(packet) }
		h.OnPull = func(f transport.Frame) {
			if f.Brief {
				*p.beacons++
			}
		}

		// A receiver gives a fix every second, but only the latest can matter.
		last, phase := time.Duration(-1), 1000*channel.Rand(w.Seed(), "walk", i).Float64()
		h.BeforeStep = func() {
			if now := w.clock.Now().Truncate(time.Second); now != last {
				last = now
				fix := beacons.Fix{Position: wander(w.places[i], now.Seconds()+phase), Time: host.Epoch.Add(now)}
				if _, err := h.Member.Report(0, fix, false); err != nil {
					panic(err) // The field is on the globe.
				}
			}
		}
	}
	return p
}

// wander strolls within 45 m of a place.
func wander(place channel.Place, seconds float64) beacons.Position {
	const lat, lon, mPerDegree = 46.5, 8.0, 111_195
	north, east := place.Y*rangeM+30*math.Sin(seconds/31), place.X*rangeM+30*math.Cos(seconds/43)
	return beacons.Position{Lat: lat + north/mPerDegree, Lon: lon + east/mPerDegree/math.Cos(lat*math.Pi/180)}
}

func (p posse) startAcquainted() error {
	if err := host.Acquaint(p.hosts, nil); err != nil {
		return err
	}
	return p.start()
}

func (p posse) start() error {
	for _, h := range p.hosts {
		if err := h.Start(); err != nil {
			return err
		}
	}
	return nil
}

// score reports to a tally. A beacon counts as delivered only if it advanced the
// view, which is stricter than for the rivals.
func (p posse) score(tally *channel.Tally) {
	sources := map[string]int{}
	for i, h := range p.hosts {
		var last beacons.TS
		h.OnUnsaved = func(mvds.Batch) {
			if b := h.Member.LastBeacon(); b.Fix != nil && b.TS != last {
				sources[h.Member.TrackKey(0)], last = i, b.TS
				tally.Made(i, b.Fix.Time.Sub(host.Epoch))
			}
		}
		h.Crew.OnFix = func(id string, fix beacons.Fix) { tally.Delivered(i, sources[id], fix.Time.Sub(host.Epoch)) }
	}
}

// airtimeBeyond returns what p has spent beyond a quiet run of the same length.
// Beacons that were crowded out are not credited as a saving.
func (p posse) airtimeBeyond(quiet posse) time.Duration {
	end := p.clock.Now()
	return p.Airtime(0, end) - quiet.Airtime(0, end)*time.Duration(min(*p.beacons, *quiet.beacons))/time.Duration(*quiet.beacons)
}

// await runs the clock until a condition holds, looking once a second, and
// returns how long that took. It gives up after limit.
func (p posse) await(limit time.Duration, condition func() bool) (took time.Duration, ok bool) {
	start := p.clock.Now()
	for ; !condition(); took = p.clock.Now() - start {
		if took >= limit {
			return took, false
		}
		p.clock.RunUntil(p.clock.Now() + time.Second)
	}
	return took, true
}
