package node

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so they all run at once unless -parallel says otherwise.
	if err := flag.Set("test.parallel", "32"); err != nil {
		log.Fatal(err)
	}
	// Every test closes its nodes, so this shows that Close leaves no goroutine.
	goleak.VerifyTestMain(m)
}

// timeLimit is when a wait is given up.
const timeLimit = time.Minute

var fastLoRa = meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}

// join makes a member of the crew of the one in another directory, or of a new crew.
func join(t testing.TB, name, otherDir string) (dir string) {
	t.Helper()
	var code string
	if otherDir != "" {
		inv, err := ReadInvite(otherDir)
		require.NoError(t, err)
		code, err = inv.Code()
		require.NoError(t, err)
	}
	dir = t.TempDir()
	require.NoError(t, Init(dir, name, code))
	return dir
}

func open(t testing.TB, cfg Config) *Node {
	t.Helper()
	cfg.Interval, cfg.Logger = time.Second, slog.New(slog.DiscardHandler)
	n, err := Open(cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, n.Close()) })
	return n
}

func start(t testing.TB, cfg Config) *Node {
	t.Helper()
	n, result := open(t, cfg), make(chan error, 1)
	go func() { result <- n.Run(context.Background()) }()
	t.Cleanup(func() {
		require.NoError(t, n.Close())
		require.NoError(t, <-result)
	})
	eventually(t, "the node runs", n.started.Load)
	return n
}

// alone starts the only member of a crew, with no links.
func alone(t testing.TB) *Node { return start(t, Config{Dir: join(t, "Ana", ""), Offline: true}) }

// beside starts a new member that dials n, and waits until each knows the other.
func beside(t testing.TB, n *Node, name string) *Node {
	t.Helper()
	other := start(t, Config{Dir: join(t, name, n.cfg.Dir), Peers: n.Status().Addrs})
	eventually(t, "they meet", func() bool {
		return person(n, other.Status().ID).ID != "" && person(other, n.Status().ID).ID != ""
	})
	return other
}

// radios returns two radios in range of each other.
func radios(t *testing.T) (a, b Radio) {
	sky := air.New(air.Config{RangeM: 1, Instant: true})
	t.Cleanup(sky.Close)
	add := func(name string) Radio {
		r, err := sky.AddRadio(name, air.Place{})
		require.NoError(t, err)
		return Radio{Where: r.Addr(), LoRa: fastLoRa}
	}
	return add("a"), add("b")
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, timeLimit, 20*time.Millisecond, what)
}

func failure[T any](_ T, err error) error { return err }

// person returns the one with a name or ID, or the zero Person.
func person(n *Node, who string) Person {
	people := n.Who()
	if i := slices.IndexFunc(people, func(p Person) bool { return p.Name == who || p.ID == who }); i >= 0 {
		return people[i]
	}
	return Person{}
}

func fixAt(lat float64, at time.Time) beacons.Fix {
	return beacons.Fix{Position: beacons.Position{Lat: lat, Lon: 8.1234567}, Time: at}
}

func messages(t testing.TB, n *Node) (all []Message) {
	for m, err := range n.Messages() {
		require.NoError(t, err)
		all = append(all, m)
	}
	return all
}

func words(messages []Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func send(t testing.TB, n *Node, to string, texts ...string) []string {
	t.Helper()
	ids, err := n.Send(t.Context(), to, texts...)
	require.NoError(t, err)
	return ids
}

// points returns a track as an export would.
func points(t testing.TB, n *Node, name string) (all []Point) {
	tracks, err := n.Tracks(t.Context())
	require.NoError(t, err)
	for _, track := range tracks {
		if track.Name != name {
			continue
		}
		for p, err := range n.Points(t.Context(), track.ID) {
			require.NoError(t, err)
			all = append(all, p)
		}
	}
	return all
}

// now is the time as a beacon holds it.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
