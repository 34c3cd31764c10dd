package client_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// world is a crew and a hub on a virtual clock. Its members hear each other only if gossip is set.
type world struct {
	*testing.T
	clock   *channel.Clock
	members []*host.Host
	hub     *host.Hub
	gossip  bool
	cost    cost
}

// cost is what has crossed the hubs' mail connections.
type cost struct {
	bytes         int
	put, fetched  int // messages
	notes, frames int
}

// perFrame is what a length, a multiplexer's header and a TLS record add to a frame.
const perFrame = 2 + 12 + 22

func (c *cost) count(_ *host.Host, toHub bool, frame []byte) {
	c.bytes, c.frames = c.bytes+len(frame)+perFrame, c.frames+1
	if req, _ := wire.ParseRequest(frame); toHub {
		put, _ := req.(wire.Put)
		for _, it := range put.Items {
			if it.Lane == wire.Notes {
				c.notes++
			} else {
				c.put++
			}
		}
	} else if reply, _ := wire.ParseReply(frame); reply != nil {
		fetched, _ := reply.(wire.Fetched)
		c.fetched += len(fetched.Items)
	}
}

func newWorld(t *testing.T, members int) *world {
	t.Parallel()
	w := &world{T: t, clock: new(channel.Clock)}
	w.members, w.hub = host.Crew(w.clock, members, 1), w.newHub("hub")
	for _, m := range w.members {
		m.Mail, m.Crew.Interval = true, time.Minute
		m.Publish = func(f transport.Frame) {
			if w.gossip {
				w.clock.After(40*time.Millisecond, func() { w.deliver(m, f) })
			}
		}
	}
	return w
}

func (w *world) deliver(from *host.Host, f transport.Frame) {
	for _, to := range w.members {
		if to != from && to.Publish != nil {
			to.Deliver(f)
		}
	}
}

func (w *world) newHub(name transport.PeerID) *host.Hub {
	hub := &host.Hub{Clock: w.clock, Rand: channel.Rand(1, string(name), 0), Name: name, OnFrame: w.cost.count}
	hub.Start()
	return hub
}

func (w *world) run(d time.Duration) { w.clock.RunUntil(w.clock.Now() + d) }

// measure returns what some events cost.
func (w *world) measure(events func()) cost {
	w.cost = cost{}
	events()
	w.Logf("%+v", w.cost)
	return w.cost
}

// up starts the members that are down, and has all of them dial the hub.
func (w *world) up(members ...*host.Host) {
	for _, m := range members {
		if !m.Up() {
			require.NoError(w, m.Start())
			if m.Publish != nil {
				m.Connected()
			}
		}
		if m.Mail {
			m.Dial(w.hub)
		}
	}
}

// visit has a member come for a moment, do some deeds, and be killed a moment later.
func (w *world) visit(m *host.Host, deeds ...func(*crew.Member) error) {
	w.up(m)
	w.run(time.Second)
	w.do(m, deeds...)
	w.run(time.Second)
	m.Crash()
	w.run(10 * time.Second)
}

func (w *world) do(m *host.Host, deeds ...func(*crew.Member) error) {
	for _, deed := range deeds {
		m.Do(func() { require.NoError(w, deed(m.Member)) })
	}
}

func say(to string, texts ...string) func(*crew.Member) error {
	return func(m *crew.Member) error {
		for _, text := range texts {
			if _, err := m.Send(to, text); err != nil {
				return err
			}
		}
		return nil
	}
}

func moveTo(lat float64) func(*crew.Member) error {
	return func(m *crew.Member) error {
		_, err := m.Report(0, beacons.Fix{Position: beacons.Position{Lat: lat, Lon: 8}}, true)
		return err
	}
}

func callForHelp(m *crew.Member) error { return m.RaiseSOS(0, "help") }

func shareWalk(m *crew.Member) error {
	return m.ShareStretch(m.TrackKey(0), host.Epoch, []byte("walk"))
}

// kept counts the items in one of the hub's lanes.
func (w *world) kept(lane wire.Lane) int {
	rows, err := w.hub.Log.List(lane, 0, math.MaxInt)
	require.NoError(w, err)
	return len(rows)
}

// setQuota restarts the hub.
func (w *world) setQuota(quota int64) {
	w.hub.Crash()
	w.hub.Quota = quota
	w.hub.Start()
}

// writeHistory gives a member that has yet to start some texts, a second apart, the last a minute old.
func (w *world) writeHistory(m *host.Host, count int) {
	_, err := m.WriteAlone(count, func(n int) (time.Time, string) {
		return host.Epoch.Add(time.Duration(n-count-60) * time.Second), fmt.Sprint(m.Crew.Name, " ", n)
	})
	require.NoError(w, err)
}

func (w *world) records(m *host.Host) (all []mvds.Record) {
	for r, err := range m.Store.Scan(0) {
		require.NoError(w, err)
		all = append(all, r)
	}
	return all
}

func (w *world) texts(m *host.Host) (all []crew.Text) {
	for _, r := range w.records(m) {
		if t, ok := m.Member.Text(r); ok {
			all = append(all, t)
		}
	}
	return all
}

func (w *world) text(m *host.Host, words string) crew.Text {
	all := w.texts(m)
	i := slices.IndexFunc(all, func(t crew.Text) bool { return t.Text == words })
	require.GreaterOrEqual(w, i, 0, "%s lacks %q", m.Crew.Name, words)
	return all[i]
}

func (w *world) person(m, who *host.Host) crew.Person {
	all := m.Member.People()
	i := slices.IndexFunc(all, func(p crew.Person) bool { return p.Name == who.Crew.Name })
	require.GreaterOrEqual(w, i, 0, "%s does not know %s", m.Crew.Name, who.Crew.Name)
	return all[i]
}

// radio is a modem that one other member hears without fail.
type radio struct {
	clock *channel.Clock
	to    *host.Host
}

func (radio) Idle() bool { return true }

func (r radio) Send(packet []byte, done func()) {
	r.clock.After(channel.FieldRadio.Airtime(len(packet)), func() { r.to.Hear(packet); done() })
}

// behind leaves a member with only a radio, by which it hears a gateway.
func (w *world) behind(gateway, m *host.Host) {
	m.Mail, m.Publish = false, nil
	m.Modem, gateway.Modem = radio{w.clock, gateway}, radio{w.clock, m}
}
